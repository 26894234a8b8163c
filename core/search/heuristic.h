// The octile heuristic: a lower bound on the cost to a goal, as on an empty map with the same
// links.
#pragma once

#include "search/goals.h"

// The start of a link that may be a short cut, and a lower bound on the cost from there to a goal.
typedef struct link_bound {
    box area;
    int64_t remainder;
} link_bound;

// Returns a copy of `goals` with the link bounds that keep its estimate a lower bound on a map with
// links, for a search that takes links at their end `entry` and whose cheapest steps have these
// weights.
const goal_set *nav_goals_with_link_bounds(grid_view *view, const goal_set *goals, int entry,
                                           int64_t straight, int64_t diagonal);

ALWAYS_INLINE int64_t octile_to_box(box area, nav_cell cell, int64_t straight, int64_t diagonal) {
    int64_t dx = MAX(cell.col, area.x0) - MIN(cell.col, area.x1 - 1);
    int64_t dy = MAX(cell.row, area.y0) - MIN(cell.row, area.y1 - 1);
    return (dx + dy) * straight - MIN(dx, dy) * (2 * straight - diagonal);
}

// A consistent lower bound on the cost to a goal, if no step costs less than these.
ALWAYS_INLINE uint64_t octile_estimate(const goal_set *goals, nav_cell cell, int64_t straight,
                                       int64_t diagonal) {
    int64_t least = octile_to_box(goals->boxes[0], cell, straight, diagonal);
    if (!UNLIKELY(goals->box_count + goals->link_bound_count > 1)) return (uint64_t)least;
    for (int i = 1; i < goals->box_count; i++)
        least = MIN(least, octile_to_box(goals->boxes[i], cell, straight, diagonal));
    for (int i = 0; i < goals->link_bound_count; i++)
        least = MIN(least, octile_to_box(goals->link_bounds[i].area, cell, straight, diagonal) +
                               goals->link_bounds[i].remainder);
    return (uint64_t)least;
}
