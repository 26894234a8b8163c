// A lower bound on the cost to a goal on another floor. As seen from above such a goal may be
// close, but a route must go by way of the crossings between floors.
#pragma once

#include "search/goals.h"

// A stored area, and a lower bound in octile units on the cost from there to a goal.
typedef struct {
    box area;
    int32_t remainder;
} floor_exit;

// For each floor, its goals and the places where a route may leave it.
typedef struct {
    const floor_layout *floors;
    floor_exit *exits; // floor by floor
    int *firsts;       // for each floor its first exit, and then how many there are
} floor_bounds;

// NULL where they would not pay for themselves, as when a goal is on the floor of `first`.
const floor_bounds *nav_floor_bounds(grid_view *view, const goal_set *goals, nav_cell first);

// In octile units.
int32_t nav_floor_estimate(const floor_bounds *bounds, nav_cell cell);
