// Points as vectors. "Left" is the side to which a turn from +x towards +y goes.
#pragma once

#include "nav/geometry.h"

#include <math.h>

static inline nav_point point_minus(nav_point a, nav_point b) {
    return (nav_point){a.x - b.x, a.y - b.y};
}

// The point `distance` times `direction` away from `from`.
static inline nav_point point_moved(nav_point from, nav_point direction, double distance) {
    return (nav_point){from.x + distance * direction.x, from.y + distance * direction.y};
}

// The point `share` of the way from `a` to `b`.
static inline nav_point point_between(nav_point a, nav_point b, double share) {
    return point_moved(a, point_minus(b, a), share);
}

static inline double point_dot(nav_point a, nav_point b) {
    return a.x * b.x + a.y * b.y;
}

// Positive if `b` points to the left of `a`.
static inline double point_cross(nav_point a, nav_point b) {
    return a.x * b.y - a.y * b.x;
}

static inline nav_point point_left(nav_point direction) {
    return (nav_point){-direction.y, direction.x};
}

static inline double point_distance(nav_point a, nav_point b) {
    return sqrt(point_dot(point_minus(a, b), point_minus(a, b)));
}

// A vector of length 1, or zero for zero.
static inline nav_point point_unit(nav_point vector) {
    double length = sqrt(point_dot(vector, vector));
    return length > 0 ? (nav_point){vector.x / length, vector.y / length} : vector;
}
