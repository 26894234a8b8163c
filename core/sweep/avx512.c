// The tile kernel for AVX-512: a row is one register, and moves are mask registers.
#include "sweep/sweep.h"

#include <immintrin.h>

typedef uint32_t lane;
typedef lane vector __attribute__((vector_size(64)));
enum { VECTOR_LANES = 16 };
#define UNROLL_PASS _Pragma("GCC unroll 15")

ALWAYS_INLINE vector vector_min(vector a, vector b) {
    return (vector)_mm512_min_epu32((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE unsigned vector_less(vector a, vector b) {
    return _mm512_cmplt_epu32_mask((__m512i)a, (__m512i)b);
}

ALWAYS_INLINE vector vector_mask(vector a, unsigned bits) {
    return (vector)_mm512_mask_mov_epi32(_mm512_set1_epi32(INT32_MIN), (__mmask16)bits, (__m512i)a);
}

ALWAYS_INLINE vector vector_min_where(vector a, vector b, unsigned bits) {
    return (vector)_mm512_mask_min_epu32((__m512i)a, (__mmask16)bits, (__m512i)a, (__m512i)b);
}

ALWAYS_INLINE vector vector_where_equal(vector a, vector b, vector yes, vector no) {
    return (vector)_mm512_mask_mov_epi32(
        (__m512i)no, _mm512_cmpeq_epi32_mask((__m512i)a, (__m512i)b), (__m512i)yes);
}

ALWAYS_INLINE vector vector_later(vector a, vector b) {
    return (vector)_mm512_alignr_epi32((__m512i)b, (__m512i)a, 1);
}

ALWAYS_INLINE vector vector_earlier(vector a, vector b) {
    return (vector)_mm512_alignr_epi32((__m512i)b, (__m512i)a, 15);
}

ALWAYS_INLINE lane vector_least(vector a) {
    return _mm512_reduce_min_epu32((__m512i)a);
}

ALWAYS_INLINE vector vector_of_shorts(const uint16_t *shorts) {
    return (vector)_mm512_cvtepu16_epi32(_mm256_loadu_si256((const void *)shorts));
}

ALWAYS_INLINE vector vector_of_floats(const float *floats) {
    return (vector)_mm512_loadu_ps(floats);
}

ALWAYS_INLINE vector vector_of_bytes(const uint8_t *bytes) {
    return (vector)_mm512_cvtepi32_ps(_mm512_cvtepu8_epi32(_mm_loadu_si128((const void *)bytes)));
}

ALWAYS_INLINE vector vector_weigh(vector costs, float scale) {
    return (vector)_mm512_cvtps_epi32((__m512)costs * scale);
}

ALWAYS_INLINE vector vector_climb(vector from, vector to) {
    return (vector)_mm512_max_ps((__m512)to - (__m512)from, _mm512_setzero_ps());
}

// Interleaving the two halves of the rows four times over is a transposition.
ALWAYS_INLINE void vectors_transpose(vector vectors[VECTOR_LANES]) {
    const __m512i low = _mm512_setr_epi32(0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
    const __m512i high = _mm512_add_epi32(low, _mm512_set1_epi32(8));
#pragma GCC unroll 4
    for (int round = 0; round < 4; round++) {
        vector mixed[VECTOR_LANES];
#pragma GCC unroll 16
        for (int i = 0; i < VECTOR_LANES; i++)
            mixed[i] = (vector)_mm512_permutex2var_epi32(
                (__m512i)vectors[i / 2], i % 2 ? high : low, (__m512i)vectors[i / 2 + 8]);
#pragma GCC unroll 16
        for (int i = 0; i < VECTOR_LANES; i++) vectors[i] = mixed[i];
    }
}

#define KERNEL nav_avx512_kernel
#include "sweep/kernel.h"
