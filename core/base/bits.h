// Rows of cells as bits: bit 0 is the westmost cell.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifndef ALWAYS_INLINE // the build relaxes it where inlining would take the sanitizers minutes
#define ALWAYS_INLINE static inline __attribute__((always_inline))
#endif
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

// These evaluate each argument once, and may be nested.
#define MIN(a, b) PICK(a, <, b, __COUNTER__)
#define MAX(a, b) PICK(a, >, b, __COUNTER__)
#define PICK(a, beats, b, id) PICK_AS(a, beats, b, id)
#define PICK_AS(a, beats, b, id)                                                                   \
    ({                                                                                             \
        __auto_type left_##id = (a);                                                               \
        __auto_type right_##id = (b);                                                              \
        left_##id beats right_##id ? left_##id : right_##id;                                       \
    })

static const uint64_t ALL_BITS = UINT64_MAX;

static inline uint64_t bit(int index) {
    return (uint64_t)1 << index;
}

static inline bool has_bit(uint64_t bits, int index) {
    return bits >> index & 1;
}

// Bits `from` to `to` - 1, as far as they lie in a word.
static inline uint64_t bit_span(int from, int to) {
    if (from < 0) from = 0;
    if (to > 64) to = 64;
    return from < to ? ALL_BITS >> (64 - (to - from)) << from : 0;
}

static inline int lowest_bit(uint64_t bits) {
    return __builtin_ctzll(bits);
}

static inline int highest_bit(uint64_t bits) {
    return 63 - __builtin_clzll(bits);
}

static inline int count_bits(uint64_t bits) {
    return __builtin_popcountll(bits);
}

// Removes the lowest bit and returns its index.
static inline int take_bit(uint64_t *bits) {
    int index = lowest_bit(*bits);
    *bits &= *bits - 1;
    return index;
}

ALWAYS_INLINE void prefetch(const void *bytes, size_t size) {
    for (size_t i = 0; i < size; i += 64) __builtin_prefetch((const char *)bytes + i);
}

// Turns the rows of a 64x64 matrix into its columns.
void nav_transpose_bits(uint64_t rows[64]);

// Does so within each of its 16x16 blocks, which stay where they are.
void nav_transpose_blocks(uint64_t rows[64]);

// The finaliser of SplitMix64 (Steele, Lea and Flood, 2014).
static inline uint64_t mix_bits(uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

static inline uint64_t hash_text(const char *text) {
    uint64_t hash = 0;
    for (; *text; text++) hash = (hash ^ (uint8_t)*text) * 0x100000001b3;
    return mix_bits(hash);
}
