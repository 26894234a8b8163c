// A field's direction bytes, and how they turn into vectors. It is all inline, so a client that
// holds a copy of a field gets the daemon's answers without linking the library.
#pragma once

#include "nav/geometry.h"

#include <math.h>

// 0 is east, 1 south-east, and so on to 7, north-east. South is +row.
enum { NAV_DIRECTION_COUNT = 8, NAV_TAKE_LINK = 8, NAV_NO_DIRECTION = 255 };

// A unit vector, or zero for a byte that is no compass direction.
static inline nav_point nav_direction_vector(uint8_t direction) {
#define NAV_SLANT 0.70710678118654752440
    static const nav_point vectors[] = {{1, 0},  {NAV_SLANT, NAV_SLANT},   //
                                        {0, 1},  {-NAV_SLANT, NAV_SLANT},  //
                                        {-1, 0}, {-NAV_SLANT, -NAV_SLANT}, //
                                        {0, -1}, {NAV_SLANT, -NAV_SLANT},  //
                                        {0, 0}};
#undef NAV_SLANT
    return vectors[direction < 8 ? direction : 8];
}

// Turns a coordinate into cells from the origin. A value that only rounding keeps off a cell's edge
// or centre lands on it, so that 0.3 is the edge of cell 3 when cells are 0.1 wide.
static inline double nav_to_cells(double value, double origin, double cell_size) {
    double cells = (value - origin) / cell_size;
    if (!(fabs(cells) < 1e15)) return cells < 0 ? -1e15 : 1e15;
    double nearest = floor(2 * cells + 0.5) / 2;
    double noise = 1e-15 * (fabs(value) + fabs(origin)) / cell_size;
    return fabs(cells - nearest) <= noise ? nearest : cells;
}

// Makes the neighbours behind the middle cell's shut steps, a bit for each direction, count as
// walls.
static inline void nav_steer_shut_off(uint8_t around[9], uint8_t steps) {
    static const uint8_t places[NAV_DIRECTION_COUNT] = {5, 8, 7, 6, 3, 0, 1, 2};
    for (int direction = 0; steps >> direction; direction++)
        if (steps >> direction & 1) around[places[direction]] = NAV_NO_DIRECTION;
}

// Whether `vector` leads from the middle of `around` towards cells that all have a direction.
static inline bool nav_steer_is_safe(const uint8_t around[9], nav_point vector) {
    int dx = (vector.x > 0) - (vector.x < 0), dy = (vector.y > 0) - (vector.y < 0);
    return around[4 + dx] != NAV_NO_DIRECTION && around[4 + 3 * dy] != NAV_NO_DIRECTION &&
           around[4 + 3 * dy + dx] != NAV_NO_DIRECTION;
}

// Blends the directions of the four cells nearest to a point. `around` holds the 3x3 cells about
// the point's own, row by row; `x` and `y`, from 0 to 1, say where in that cell it is.
//
// A cell counts if it is within 90 degrees of the own cell's direction, so the two sides of a
// watershed do not cancel. A blend that would lead towards a wall gives way to the own direction.
static inline nav_point nav_steer(const uint8_t around[9], double x, double y) {
    nav_point own = nav_direction_vector(around[4]), sum = {0, 0};
    if (around[4] >= NAV_DIRECTION_COUNT) return own;
    double across = fabs(x - 0.5), down = fabs(y - 0.5);
    for (int i = 0; i < 4; i++) {
        int dx = i & 1 ? (x < 0.5 ? -1 : 1) : 0, dy = i & 2 ? (y < 0.5 ? -1 : 1) : 0;
        uint8_t direction = around[4 + 3 * dy + dx];
        if (((direction - around[4] + 2) & 7) > 4) continue;
        double weight = (dx ? across : 1 - across) * (dy ? down : 1 - down);
        sum.x += weight * nav_direction_vector(direction).x;
        sum.y += weight * nav_direction_vector(direction).y;
    }
    if (!nav_steer_is_safe(around, sum)) return own;
    double length = sqrt(sum.x * sum.x + sum.y * sum.y);
    sum.x /= length;
    sum.y /= length;
    return sum;
}

// The way to go in an any-angle field, from a point `at` within the middle cell of `around` to that
// cell's `aim`. Both are in cells from its low corner.
//
// A line that would pass the cell's nearest corner closer than `clearance` is turned aside, if a
// wall lies beyond that corner.
static inline nav_point nav_steer_to_aim(const uint8_t around[9], nav_point at, nav_point aim,
                                         double clearance) {
    if (around[4] >= NAV_DIRECTION_COUNT) return nav_direction_vector(around[4]);
    nav_point way = {aim.x - at.x, aim.y - at.y};
    double length = sqrt(way.x * way.x + way.y * way.y);
    if (length == 0) return nav_direction_vector(around[4]);
    way.x /= length;
    way.y /= length;
    int dx = at.x < 0.5 ? -1 : 1, dy = at.y < 0.5 ? -1 : 1;
    if (around[4 + 3 * dy + dx] != NAV_NO_DIRECTION || (floor(aim.x) == dx && floor(aim.y) == dy))
        return way;
    double x = (dx > 0) - at.x, y = (dy > 0) - at.y, squared = x * x + y * y;
    double side = way.x * (y + 0.5 * dy) > way.y * (x + 0.5 * dx) ? 1 : -1;
    if (way.x * x + way.y * y <= 0 || side * (way.x * y - way.y * x) >= clearance) return way;
    double aside = fmin(clearance, sqrt(squared)), along = sqrt(fmax(squared - aside * aside, 0));
    way.x = (along * x + side * aside * y) / squared;
    way.y = (along * y - side * aside * x) / squared;
    return way;
}
