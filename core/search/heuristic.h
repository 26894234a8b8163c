// The octile heuristic: a lower bound on the cost to a goal, as on an empty map with the same
// shortcuts. A shortcut is a link that costs less than the walk that it saves, or a small area of
// unusually cheap ground.
#pragma once

#include "search/cheap_ground.h"
#include "search/goals.h"
#include "search/shortcut_bounds.h"
#include "search/units.h"

// Returns a copy of `goals` whose estimate stays a lower bound on a map with links. The search
// begins at `first`, takes links at their end `entry`, and reads `ground` as cheap; that may be
// NULL.
const goal_set *nav_goals_with_shortcuts(grid_view *view, const goal_set *goals, nav_cell first,
                                         int entry, const cheap_ground *ground);

// The least cost, in octile units, of a route from a cell that takes a shortcut.
int32_t nav_shortcut_estimate(const shortcut_bounds *bounds, nav_cell cell);

ALWAYS_INLINE int64_t octile_to_box(box area, nav_cell cell, int64_t straight, int64_t diagonal) {
    int64_t dx = MAX(cell.col, area.x0) - MIN(cell.col, area.x1 - 1);
    int64_t dy = MAX(cell.row, area.y0) - MIN(cell.row, area.y1 - 1);
    return (dx + dy) * straight - MIN(dx, dy) * (2 * straight - diagonal);
}

// The least number of steps to a goal, if `measure` is a layout of hexagons.
int32_t nav_hex_estimate(const goal_set *goals, nav_cell cell);

// A consistent lower bound on the cost to a goal, if no step on usual ground costs less than these.
ALWAYS_INLINE uint64_t octile_estimate(const goal_set *goals, nav_cell cell, int64_t straight,
                                       int64_t diagonal) {
    if (UNLIKELY(goals->floors)) cell = flat_cell(goals->floors, cell);
    int64_t direct = octile_to_box(goals->boxes[0], cell, straight, diagonal);
    if (!UNLIKELY(goals->box_count > 1 || goals->shortcuts || goals->measure))
        return (uint64_t)direct;
    if (goals->measure) return (uint64_t)(nav_hex_estimate(goals, cell) * straight);
    for (int i = 1; i < goals->box_count; i++)
        direct = MIN(direct, octile_to_box(goals->boxes[i], cell, straight, diagonal));
    if (!goals->shortcuts) return (uint64_t)direct;
    int64_t least =
        MIN(direct, nav_shortcut_estimate(goals->shortcuts, cell) * (straight / OCTILE_STRAIGHT));
    return (uint64_t)(least + (direct - least) / 16 * goals->shortcuts->direct_share);
}

// The same as a cost, for the solvers that count in doubles.
static inline double cost_estimate(const grid_view *view, const goal_set *goals, nav_cell cell) {
    const int64_t straight = (int64_t)1 << 40;
    int64_t diagonal = view->body.rule == NAV_DIAGONAL_NEVER
                           ? 2 * straight
                           : (int64_t)(diagonal_length(view->map->layout.kind) * 0x1p40);
    return (double)octile_estimate(goals, cell, straight, diagonal) * 0x1p-40 *
           view->map->stats.min_cost;
}
