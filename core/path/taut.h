// Pulls a path tight round the corners that it passes, like a string held at both ends.
#pragma once

#include "path/corners.h"

// A place where the string bends: round a circle about a corner, or at a loose point.
typedef struct {
    nav_point centre; // flat
    nav_cell ground;  // a stored cell at the centre, which tells its floor
    double radius;
    double side; // 1 if the corner is to the left of the path, -1 to the right, 0 for a loose point
} pivot;

// Zeroed, or after an earlier use, it is ready to begin.
typedef struct {
    const grid_body *body;
    float ground_cost;
    ARRAY(pivot) behind; // from the start on; the path is taut round all but the last
    ARRAY(pivot) ahead;  // from the end back
    corner_list corners;
    int64_t pulls_left; // rounding could make two pivots replace each other for ever
} taut_string;

// The body can walk the `count` points, at least two, and they lie on ground of `ground_cost`.
void nav_taut_begin(nav_search *search, taut_string *state, const grid_body *body,
                    float ground_cost, const nav_point *points, size_t count);

// With NAV_OK, the taut path's points between its ends have been appended to `result`. The caller
// must check it: in rare places, such as among one-way sides, a leg may not be clear.
nav_result nav_taut_step(nav_search *search, taut_string *state, polyline *result);
