// Short vectors, such as velocities and the offsets between neighbours.
#pragma once

#include "nav/geometry.h"

#include <math.h>

typedef struct {
    float x, y;
} vec;

static inline vec vec_between(nav_point from, nav_point to) {
    return (vec){(float)(to.x - from.x), (float)(to.y - from.y)};
}

static inline vec vec_add(vec a, vec b) {
    return (vec){a.x + b.x, a.y + b.y};
}

static inline vec vec_sub(vec a, vec b) {
    return (vec){a.x - b.x, a.y - b.y};
}

static inline vec vec_scale(vec a, float by) {
    return (vec){a.x * by, a.y * by};
}

static inline float vec_dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y;
}

static inline float vec_length(vec a) {
    return sqrtf(vec_dot(a, a));
}

static inline bool vec_is_zero(vec a) {
    return a.x == 0 && a.y == 0;
}

// A quarter turn clockwise, with y growing downwards.
static inline vec vec_right(vec a) {
    return (vec){-a.y, a.x};
}

static inline vec vec_limit(vec a, float length) {
    float squared = vec_dot(a, a);
    return squared > length * length ? vec_scale(a, length / sqrtf(squared)) : a;
}

// Goes from `from` towards `to`, by at most `most`.
static inline vec vec_approach(vec from, vec to, float most) {
    vec change = vec_sub(to, from);
    return vec_dot(change, change) <= most * most ? to : vec_add(from, vec_limit(change, most));
}

static inline nav_point point_along(nav_point from, nav_point to, double share) {
    return (nav_point){from.x + share * (to.x - from.x), from.y + share * (to.y - from.y)};
}
