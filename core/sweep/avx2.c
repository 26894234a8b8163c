// The tile kernel for AVX2: a row is two registers.
#include "sweep/sweep.h"

#include <immintrin.h>

typedef uint32_t lane;
typedef lane part __attribute__((vector_size(32)));
enum { PART_LANES = 8 };
#define UNROLL_PASS

ALWAYS_INLINE part part_min(part a, part b) {
    return (part)_mm256_min_epu32((__m256i)a, (__m256i)b);
}

ALWAYS_INLINE unsigned part_less(part a, part b) {
    return (unsigned)_mm256_movemask_ps((__m256)(part_min(a, b) == b)) ^ 0xff;
}

// For each byte of moves, the top bit in the lanes that are shut.
#define SHUT(bits, i) ((bits) >> (i)&1 ? 0 : 0x80000000)
#define GATE(b)                                                                                    \
    {                                                                                              \
        SHUT(b, 0), SHUT(b, 1), SHUT(b, 2), SHUT(b, 3), SHUT(b, 4), SHUT(b, 5), SHUT(b, 6),        \
            SHUT(b, 7)                                                                             \
    }
#define GATES_4(b) GATE(b), GATE((b) + 1), GATE((b) + 2), GATE((b) + 3)
#define GATES_16(b) GATES_4(b), GATES_4((b) + 4), GATES_4((b) + 8), GATES_4((b) + 12)
#define GATES_64(b) GATES_16(b), GATES_16((b) + 16), GATES_16((b) + 32), GATES_16((b) + 48)
static const part shut_lanes[256] = {GATES_64(0), GATES_64(64), GATES_64(128), GATES_64(192)};

ALWAYS_INLINE part part_gate(part a, unsigned bits) {
    return a | shut_lanes[bits & 0xff];
}

ALWAYS_INLINE part part_where_equal(part a, part b, part yes, part no) {
    return (part)_mm256_blendv_ps((__m256)no, (__m256)yes, (__m256)(a == b));
}

ALWAYS_INLINE part part_later(part a, part b) {
    return (part)_mm256_alignr_epi8(_mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x21),
                                    (__m256i)a, 4);
}

ALWAYS_INLINE part part_earlier(part a, part b) {
    return (part)_mm256_alignr_epi8((__m256i)b,
                                    _mm256_permute2x128_si256((__m256i)a, (__m256i)b, 0x21), 12);
}

ALWAYS_INLINE lane part_least(part a) {
    a = part_min(a, (part)_mm256_permute2x128_si256((__m256i)a, (__m256i)a, 1));
    a = part_min(a, (part)_mm256_shuffle_epi32((__m256i)a, 0x4e));
    return part_min(a, (part)_mm256_shuffle_epi32((__m256i)a, 0xb1))[0];
}

ALWAYS_INLINE part part_of_floats(const float *floats) {
    return (part)_mm256_loadu_ps(floats);
}

ALWAYS_INLINE part part_of_bytes(const uint8_t *bytes) {
    return (part)_mm256_cvtepi32_ps(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)bytes)));
}

ALWAYS_INLINE part part_weigh(part costs, float scale) {
    return (part)_mm256_cvtps_epi32((__m256)costs * scale);
}

ALWAYS_INLINE part part_climb(part from, part to) {
    return (part)_mm256_max_ps((__m256)to - (__m256)from, _mm256_setzero_ps());
}

ALWAYS_INLINE void parts_transpose(part parts[PART_LANES]) {
    __m256i pairs[PART_LANES], quads[PART_LANES];
#pragma GCC unroll 4
    for (int i = 0; i < PART_LANES; i += 2) {
        pairs[i] = _mm256_unpacklo_epi32((__m256i)parts[i], (__m256i)parts[i + 1]);
        pairs[i + 1] = _mm256_unpackhi_epi32((__m256i)parts[i], (__m256i)parts[i + 1]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < PART_LANES; i += 2) {
        int from = i / 4 * 4 + i / 2 % 2;
        quads[i] = _mm256_unpacklo_epi64(pairs[from], pairs[from + 2]);
        quads[i + 1] = _mm256_unpackhi_epi64(pairs[from], pairs[from + 2]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) {
        parts[i] = (part)_mm256_permute2x128_si256(quads[i], quads[i + 4], 0x20);
        parts[i + 4] = (part)_mm256_permute2x128_si256(quads[i], quads[i + 4], 0x31);
    }
}

#define KERNEL nav_avx2_kernel
#include "sweep/kernel.h"
