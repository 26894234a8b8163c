// A path as straight legs between points, and what walking it costs.
#pragma once

#include "base/vector.h"
#include "moves/grid_task.h"

typedef ARRAY(nav_point) polyline;

// Appends a point, unless the line already ends there.
static inline void polyline_add(nav_search *search, polyline *line, nav_point point) {
    if (!line->count || !same_point(line->items[line->count - 1], point))
        ARRAY_PUSH(&search->scratch, line, point);
}

static inline void polyline_swap(polyline *a, polyline *b) {
    polyline swapped = *a;
    *a = *b;
    *b = swapped;
}

// What the rises along a leg add to its cost.
double nav_leg_climb_cost(map_reader *reader, nav_point from, nav_point to);

// Each cell's cost times the length of the leg within it, and the cost of its rises.
double nav_leg_cost(nav_search *search, nav_point from, nav_point to);
