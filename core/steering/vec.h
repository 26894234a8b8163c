// Short vectors, such as velocities and the offsets between neighbours.
#pragma once

#include "base/vector.h"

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

// Positive if `b` points to the right of `a`.
static inline float vec_cross(vec a, vec b) {
    return a.x * b.y - a.y * b.x;
}

// Zero stays zero.
static inline vec vec_unit(vec a) {
    return vec_scale(a, 1 / (vec_length(a) + 1e-20f));
}

// The direction that grazes a circle about `centre`, to the right of it if `side` is 1 and to the
// left if -1. From inside the circle, it is the direction that goes round the centre.
static inline vec vec_tangent(vec centre, float radius, float side) {
    float squared = vec_dot(centre, centre);
    float ahead = squared > radius * radius ? sqrtf(squared - radius * radius) : 0;
    return vec_unit(vec_add(vec_scale(centre, ahead), vec_scale(vec_right(centre), side * radius)));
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

static inline bool is_near_point(nav_point a, nav_point b, double distance) {
    return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y) <= distance * distance;
}

static inline nav_point point_plus(nav_point from, vec way, float times) {
    return (nav_point){from.x + (double)way.x * times, from.y + (double)way.y * times};
}
