// Vector operations on a single lane, whose type the including file defines.
#pragma once

#include "sweep/sweep.h"

typedef lane part;
enum { PART_LANES = 1 };
#define UNROLL_PASS

ALWAYS_INLINE part part_min(part a, part b) {
    return a < b ? a : b;
}

ALWAYS_INLINE unsigned part_less(part a, part b) {
    return a < b;
}

ALWAYS_INLINE part part_gate(part a, unsigned bits) {
    return a | (lane)~bits << (8 * sizeof(lane) - 1);
}

ALWAYS_INLINE part part_where_equal(part a, part b, part yes, part no) {
    return a == b ? yes : no;
}

ALWAYS_INLINE part part_later(part a, part b) {
    (void)a;
    return b;
}

ALWAYS_INLINE part part_earlier(part a, part b) {
    (void)b;
    return a;
}

ALWAYS_INLINE lane part_least(part a) {
    return a;
}

ALWAYS_INLINE part part_of_floats(const float *floats) {
    uint32_t bits;
    memcpy(&bits, floats, sizeof bits);
    return bits;
}

ALWAYS_INLINE part part_of_bytes(const uint8_t *bytes) {
    return part_of_floats(&(float){*bytes});
}

ALWAYS_INLINE float float_of(part bits) {
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

ALWAYS_INLINE part part_weigh(part costs, float scale) {
    return (lane)weigh(float_of(costs), scale);
}

ALWAYS_INLINE part part_climb(part from, part to) {
    float climb = float_of(to) - float_of(from);
    return part_of_floats(&(float){climb > 0 ? climb : 0});
}

ALWAYS_INLINE void parts_transpose(const part parts[PART_LANES]) {
    (void)parts;
}
