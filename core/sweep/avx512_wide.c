// The tile kernel for AVX-512 with 64-bit lanes: a row is two registers.
#include "sweep/sweep.h"

#include <immintrin.h>

typedef uint64_t lane;
typedef lane vector __attribute__((vector_size(64)));
enum { VECTOR_LANES = 8 };
#define UNROLL_PASS

ALWAYS_INLINE vector vector_min(vector a, vector b) {
    return (vector)_mm512_min_epu64((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE unsigned vector_less(vector a, vector b) {
    return _mm512_cmplt_epu64_mask((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE vector vector_mask(vector a, unsigned bits) {
    return (vector)_mm512_mask_mov_epi64(_mm512_set1_epi64(INT64_MIN), (__mmask8)bits, (__m512i)a);
}

ALWAYS_INLINE vector vector_min_where(vector a, vector b, unsigned bits) {
    return (vector)_mm512_mask_min_epu64((__m512i)a, (__mmask8)bits, (__m512i)a, (__m512i)b);
}

ALWAYS_INLINE vector vector_where_equal(vector a, vector b, vector yes, vector no) {
    return (vector)_mm512_mask_mov_epi64(
        (__m512i)no, _mm512_cmpeq_epi64_mask((__m512i)a, (__m512i)b), (__m512i)yes);
}

ALWAYS_INLINE vector vector_later(vector a, vector b) {
    return (vector)_mm512_alignr_epi64((__m512i)b, (__m512i)a, 1);
}

ALWAYS_INLINE vector vector_earlier(vector a, vector b) {
    return (vector)_mm512_alignr_epi64((__m512i)b, (__m512i)a, 7);
}

ALWAYS_INLINE lane vector_least(vector a) {
    return _mm512_reduce_min_epu64((__m512i)a);
}

ALWAYS_INLINE vector widened(__m256 floats) {
    return (vector)_mm512_cvtepu32_epi64((__m256i)floats);
}

ALWAYS_INLINE __m256 floats_of(vector bits) {
    return (__m256)_mm512_cvtepi64_epi32((__m512i)bits);
}

ALWAYS_INLINE vector vector_of_shorts(const uint16_t *shorts) {
    return (vector)_mm512_cvtepu16_epi64(_mm_loadu_si128((const void *)shorts));
}

ALWAYS_INLINE vector vector_of_floats(const float *floats) {
    return widened(_mm256_loadu_ps(floats));
}

ALWAYS_INLINE vector vector_of_bytes(const uint8_t *bytes) {
    return widened(_mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)bytes))));
}

// Adding 2^52 rounds a double to a whole number, which its low bits then hold.
ALWAYS_INLINE vector vector_weigh(vector costs, float scale) {
    const __m512d rounder = _mm512_set1_pd(0x1p52);
    return (vector)(_mm512_cvtps_pd(floats_of(costs) * scale) + rounder) - (vector)rounder;
}

ALWAYS_INLINE vector vector_climb(vector from, vector to) {
    return widened(_mm256_max_ps(floats_of(to) - floats_of(from), _mm256_setzero_ps()));
}

// Interleaving the two halves of the rows three times over is a transposition.
ALWAYS_INLINE void vectors_transpose(vector vectors[VECTOR_LANES]) {
    const __m512i low = _mm512_setr_epi64(0, 8, 1, 9, 2, 10, 3, 11);
    const __m512i high = _mm512_add_epi64(low, _mm512_set1_epi64(4));
#pragma GCC unroll 3
    for (int round = 0; round < 3; round++) {
        vector mixed[VECTOR_LANES];
#pragma GCC unroll 8
        for (int i = 0; i < VECTOR_LANES; i++)
            mixed[i] = (vector)_mm512_permutex2var_epi64(
                (__m512i)vectors[i / 2], i % 2 ? high : low, (__m512i)vectors[i / 2 + 4]);
#pragma GCC unroll 8
        for (int i = 0; i < VECTOR_LANES; i++) vectors[i] = mixed[i];
    }
}

#define KERNEL nav_avx512_wide_kernel
#include "sweep/kernel.h"
