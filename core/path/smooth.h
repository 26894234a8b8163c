// String pulling with exact casts.
#pragma once

#include "moves/grid_task.h"

// Zeroed, it is ready.
typedef struct {
    size_t kept, next;
    ARRAY(float) crossed;
} smoothing;

// Whether the body may go straight from the first of three points to the last.
bool nav_may_cut_corner(nav_search *search, smoothing *state, const nav_point points[3]);

// Removes points, in place, until no corner may be cut.
nav_result nav_smooth_step(nav_search *search, smoothing *state, nav_point *points, size_t *count);
