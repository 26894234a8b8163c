// Vector operations on a single lane, whose type the including file defines.
#pragma once

#include "sweep/sweep.h"

typedef lane vector;
enum { VECTOR_LANES = 1 };
#define UNROLL_PASS

ALWAYS_INLINE vector vector_min(vector a, vector b) {
    return a < b ? a : b;
}

ALWAYS_INLINE unsigned vector_less(vector a, vector b) {
    return a < b;
}

ALWAYS_INLINE vector vector_mask(vector a, unsigned bits) {
    return a | (lane)~bits << (8 * sizeof(lane) - 1);
}

ALWAYS_INLINE vector vector_min_where(vector a, vector b, unsigned bits) {
    return vector_min(a, vector_mask(b, bits));
}

ALWAYS_INLINE vector vector_where_equal(vector a, vector b, vector yes, vector no) {
    return a == b ? yes : no;
}

ALWAYS_INLINE vector vector_later(vector a, vector b) {
    (void)a;
    return b;
}

ALWAYS_INLINE vector vector_earlier(vector a, vector b) {
    (void)b;
    return a;
}

ALWAYS_INLINE lane vector_least(vector a) {
    return a;
}

ALWAYS_INLINE vector vector_of_shorts(const uint16_t *shorts) {
    return *shorts;
}

ALWAYS_INLINE vector vector_of_floats(const float *floats) {
    uint32_t bits;
    memcpy(&bits, floats, sizeof bits);
    return bits;
}

ALWAYS_INLINE vector vector_of_bytes(const uint8_t *bytes) {
    return vector_of_floats(&(float){*bytes});
}

ALWAYS_INLINE float float_of(vector bits) {
    float value;
    memcpy(&value, &(uint32_t){(uint32_t)bits}, sizeof value);
    return value;
}

ALWAYS_INLINE vector vector_weigh(vector costs, float scale) {
    return (lane)weigh(float_of(costs), scale);
}

ALWAYS_INLINE vector vector_climb(vector from, vector to) {
    float climb = float_of(to) - float_of(from);
    return vector_of_floats(&(float){climb > 0 ? climb : 0});
}

ALWAYS_INLINE void vectors_transpose(const vector vectors[VECTOR_LANES]) {
    (void)vectors;
}
