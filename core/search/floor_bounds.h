// A lower bound on the cost to a goal on another floor. As seen from above such a goal may be
// close, but a route must go by way of the crossings between floors.
#pragma once

#include "search/heuristic.h"

// For each floor its exits: the stored areas of its goals, and where a route may leave it.
typedef struct {
    const floor_layout *floors;
    shortcut_bounds exits[];
} floor_bounds;

// NULL where they would not pay for themselves, as when a goal is on the floor of `first`.
const floor_bounds *nav_floor_bounds(grid_view *view, const goal_set *goals, nav_cell first);

// In octile units.
static inline int32_t floor_estimate(const floor_bounds *bounds, nav_cell cell) {
    return nav_shortcut_estimate(&bounds->exits[floor_of(bounds->floors, cell)], cell);
}
