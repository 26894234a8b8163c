// The tile kernel for AVX2 with 64-bit lanes: a row is four registers.
#include "sweep/sweep.h"

#include <immintrin.h>

typedef uint64_t lane;
typedef lane vector __attribute__((vector_size(32)));
enum { VECTOR_LANES = 4 };
#define UNROLL_PASS

ALWAYS_INLINE vector vector_select(vector condition, vector yes, vector no) {
    return (vector)_mm256_blendv_pd((__m256d)no, (__m256d)yes, (__m256d)condition);
}

ALWAYS_INLINE vector vector_min(vector a, vector b) {
    return vector_select((vector)(a < b), a, b);
}

ALWAYS_INLINE unsigned vector_less(vector a, vector b) {
    return (unsigned)_mm256_movemask_pd((__m256d)(a < b));
}

ALWAYS_INLINE vector vector_mask(vector a, unsigned bits) {
    vector shut = ~((vector){0} + bits) >> (vector){0, 1, 2, 3};
    return a | shut << 63;
}

ALWAYS_INLINE vector vector_min_where(vector a, vector b, unsigned bits) {
    return vector_min(a, vector_mask(b, bits));
}

ALWAYS_INLINE vector vector_where_equal(vector a, vector b, vector yes, vector no) {
    return vector_select((vector)(a == b), yes, no);
}

ALWAYS_INLINE vector middle_of(vector a, vector b) {
    return (vector)_mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x21);
}

ALWAYS_INLINE vector vector_later(vector a, vector b) {
    return (vector)_mm256_alignr_epi8((__m256i)middle_of(a, b), (__m256i)a, 8);
}

ALWAYS_INLINE vector vector_earlier(vector a, vector b) {
    return (vector)_mm256_alignr_epi8((__m256i)b, (__m256i)middle_of(a, b), 8);
}

ALWAYS_INLINE lane vector_least(vector a) {
    a = vector_min(a, middle_of(a, a));
    return MIN(a[0], a[1]);
}

ALWAYS_INLINE vector widened(__m128 floats) {
    return (vector)_mm256_cvtepu32_epi64((__m128i)floats);
}

ALWAYS_INLINE __m128 floats_of(vector bits) {
    return _mm_shuffle_ps(_mm256_castps256_ps128((__m256)bits),
                          _mm256_extractf128_ps((__m256)bits, 1), 0x88);
}

ALWAYS_INLINE vector vector_of_shorts(const uint16_t *shorts) {
    return (vector)_mm256_cvtepu16_epi64(_mm_loadl_epi64((const void *)shorts));
}

ALWAYS_INLINE vector vector_of_floats(const float *floats) {
    return widened(_mm_loadu_ps(floats));
}

ALWAYS_INLINE vector vector_of_bytes(const uint8_t *bytes) {
    int32_t four;
    memcpy(&four, bytes, sizeof four);
    return widened(_mm_cvtepi32_ps(_mm_cvtepu8_epi32(_mm_cvtsi32_si128(four))));
}

// Adding 2^52 rounds a double to a whole number, which its low bits then hold.
ALWAYS_INLINE vector vector_weigh(vector costs, float scale) {
    const __m256d rounder = _mm256_set1_pd(0x1p52);
    return (vector)(_mm256_cvtps_pd(floats_of(costs) * scale) + rounder) - (vector)rounder;
}

ALWAYS_INLINE vector vector_climb(vector from, vector to) {
    return widened(_mm_max_ps(floats_of(to) - floats_of(from), _mm_setzero_ps()));
}

ALWAYS_INLINE void vectors_transpose(vector vectors[VECTOR_LANES]) {
    __m256i pairs[VECTOR_LANES];
#pragma GCC unroll 2
    for (int i = 0; i < VECTOR_LANES; i += 2) {
        pairs[i] = _mm256_unpacklo_epi64((__m256i)vectors[i], (__m256i)vectors[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_epi64((__m256i)vectors[i], (__m256i)vectors[i + 1]);
    }
#pragma GCC unroll 2
    for (int i = 0; i < 2; i++) {
        vectors[i] = (vector)_mm256_permute2x128_si256(pairs[i], pairs[i + 2], 0x20);
        vectors[i + 2] = (vector)_mm256_permute2x128_si256(pairs[i], pairs[i + 2], 0x31);
    }
}

#define KERNEL nav_avx2_wide_kernel
#include "sweep/kernel.h"
