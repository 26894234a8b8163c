// The tile kernel for AVX2: a row is two registers.
#include "sweep/sweep.h"

#include <immintrin.h>

typedef uint32_t lane;
typedef lane vector __attribute__((vector_size(32)));
enum { VECTOR_LANES = 8 };
#define UNROLL_PASS

ALWAYS_INLINE vector vector_min(vector a, vector b) {
    return (vector)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE unsigned vector_less(vector a, vector b) {
    return (unsigned)_mm256_movemask_ps((__m256)(vector_min(a, b) == b)) ^ 0xff;
}

// For each byte of moves, the top bit in the lanes that are shut.
#define SHUT(bits, i) ((bits) >> (i)&1 ? 0 : 0x80000000)
#define LANE_MASK(b)                                                                               \
    {                                                                                              \
        SHUT(b, 0), SHUT(b, 1), SHUT(b, 2), SHUT(b, 3), SHUT(b, 4), SHUT(b, 5), SHUT(b, 6),        \
            SHUT(b, 7)                                                                             \
    }
#define LANE_MASKS_4(b) LANE_MASK(b), LANE_MASK((b) + 1), LANE_MASK((b) + 2), LANE_MASK((b) + 3)
#define LANE_MASKS_16(b)                                                                           \
    LANE_MASKS_4(b), LANE_MASKS_4((b) + 4), LANE_MASKS_4((b) + 8), LANE_MASKS_4((b) + 12)
#define LANE_MASKS_64(b)                                                                           \
    LANE_MASKS_16(b), LANE_MASKS_16((b) + 16), LANE_MASKS_16((b) + 32), LANE_MASKS_16((b) + 48)
static const vector shut_lanes[256] = {LANE_MASKS_64(0), LANE_MASKS_64(64), LANE_MASKS_64(128),
                                       LANE_MASKS_64(192)};

ALWAYS_INLINE vector vector_mask(vector a, unsigned bits) {
    return a | shut_lanes[bits & 0xff];
}

ALWAYS_INLINE vector vector_min_where(vector a, vector b, unsigned bits) {
    return vector_min(a, vector_mask(b, bits));
}

ALWAYS_INLINE vector vector_where_equal(vector a, vector b, vector yes, vector no) {
    return (vector)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)(a == b));
}

ALWAYS_INLINE vector vector_later(vector a, vector b) {
    return (vector)_mm256_alignr_epi8(_mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x21),
                                      (__m256i)a, 4);
}

ALWAYS_INLINE vector vector_earlier(vector a, vector b) {
    return (vector)_mm256_alignr_epi8((__m256i)b,
                                      _mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x21), 12);
}

ALWAYS_INLINE lane vector_least(vector a) {
    a = vector_min(a, (vector)_mm256_permute2x128_si256((__m256i)a, (__m256i)a, 1));
    a = vector_min(a, (vector)_mm256_shuffle_epi32((__m256i)a, 0x4e));
    return vector_min(a, (vector)_mm256_shuffle_epi32((__m256i)a, 0xb1))[0];
}

ALWAYS_INLINE vector vector_of_shorts(const uint16_t *shorts) {
    return (vector)_mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)shorts));
}

ALWAYS_INLINE vector vector_of_floats(const float *floats) {
    return (vector)_mm256_loadu_ps(floats);
}

ALWAYS_INLINE vector vector_of_bytes(const uint8_t *bytes) {
    return (vector)_mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)bytes)));
}

ALWAYS_INLINE vector vector_weigh(vector costs, float scale) {
    return (vector)_mm256_cvtps_epi32((__m256)costs * scale);
}

ALWAYS_INLINE vector vector_climb(vector from, vector to) {
    return (vector)_mm256_max_ps((__m256)to - (__m256)from, _mm256_setzero_ps());
}

ALWAYS_INLINE void vectors_transpose(vector vectors[VECTOR_LANES]) {
    __m256i pairs[VECTOR_LANES], quads[VECTOR_LANES];
#pragma GCC unroll 4
    for (int i = 0; i < VECTOR_LANES; i += 2) {
        pairs[i] = _mm256_unpacklo_epi32((__m256i)vectors[i], (__m256i)vectors[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_epi32((__m256i)vectors[i], (__m256i)vectors[i + 1]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < VECTOR_LANES; i += 2) {
        int from = i / 4 * 4 + i / 2 % 2;
        quads[i] = _mm256_unpacklo_epi64(pairs[from], pairs[from + 2]);
        quads[i + 1] = _mm256_unpackhi_epi64(pairs[from], pairs[from + 2]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        vectors[i] = (vector)_mm256_permute2x128_si256(quads[i], quads[i + 4], 0x20);
        vectors[i + 4] = (vector)_mm256_permute2x128_si256(quads[i], quads[i + 4], 0x31);
    }
}

#define KERNEL nav_avx2_kernel
#include "sweep/kernel.h"
