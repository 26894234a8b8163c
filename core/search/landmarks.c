// The range of the goals' distances to each landmark bounds the cost from any cell to the nearest
// goal.
#include "search/landmarks.h"

#include "search/units.h"

enum { MAX_GOAL_CELLS = 4096 };

static void widen(landmark_range *range, const landmark_distances *cell) {
    for (int i = 0; i < LANDMARKS; i++) {
        range->low.to[i] = (uint16_t)MIN(range->low.to[i], cell->to[i]);
        range->high.to[i] = (uint16_t)MAX(range->high.to[i], cell->to[i]);
    }
}

static void add_goal(landmark_bound *bound, const landmark_table *table, nav_cell cell) {
    bool is_first = bound->goal_range.low.to[0] > bound->goal_range.high.to[0];
    widen(&bound->goal_range, landmark_distances_at(table, cell));
    if (!table->dead_ends) return;
    int own = dead_end_at(table, cell)->number;
    dead_end held = is_first ? (dead_end){(uint16_t)own, 0} : bound->goal_numbers;
    int low = MIN(own, (int)held.number), high = MAX(own, held.number + held.more);
    bound->goal_numbers = (dead_end){(uint16_t)low, (uint16_t)(high - low)};
}

// False if there are too many cells to look at, or none.
static bool find_range(grid_view *view, const goal_set *goals, const landmark_table *table,
                       landmark_bound *bound) {
    landmark_range *range = &bound->goal_range;
    size_t cells = 0;
    for (size_t i = 0; i < goals->count; i++) cells += box_area(goals->items[i].area);
    if (cells > MAX_GOAL_CELLS) return false;
    memset(&range->low, 0xff, sizeof range->low);
    memset(&range->high, 0, sizeof range->high);
    for (size_t i = 0; i < goals->count; i++) {
        box area = goals->items[i].area;
        for (nav_cell cell = {0, area.y0}; cell.row < area.y1; cell.row++)
            for (cell.col = area.x0; cell.col < area.x1; cell.col++)
                if (view_stands(view, cell)) add_goal(bound, table, cell);
    }
    *view->spent += 10 * (int64_t)cells;
    return range->low.to[0] <= range->high.to[0];
}

// What a way from the start, or to any cell, may cost less than its reverse, in landmark distances.
static int reversal_margin(const landmark_table *table, const goal_set *goals, bool forward) {
    const profile_map *terrain = &table->handle.terrain->default_map;
    nav_cell start = goals->items[0].cell;
    float dearest =
        forward ? terrain->stats.max_cost
                : cells_cost(map_chunk_at(terrain, chunk_of(start))->cells, start.col, start.row);
    if (dearest == terrain->stats.min_cost) return 0;
    double excess = 1.001 * dearest * sweep_unit(terrain) - SWEEP_STRAIGHT;
    return (int)MIN(((uint64_t)excess >> table->shift) + 1, (uint64_t)UINT16_MAX);
}

static const landmark_table *table_of(const grid_view *view) {
    return landmark_table_of(nav_bake_in_use(view->grid, view->map));
}

// A landmark beyond the goal makes every detour look dearer. One behind the start bounds the search
// as well, but gives all the cells that lie further from it the same total.
search_direction nav_landmarks_direction(grid_view *view, const search_run *run) {
    const landmark_table *table = table_of(view);
    const profile_map *map = view->map;
    if (!table || !may_run_backward(run) || !has_one_cost(map) || map->links || is_directed(map) ||
        !is_reversible(&table->handle.terrain->default_map))
        return EITHER_WAY;
    const landmark_distances *from = landmark_distances_at(table, run->start),
                             *to = landmark_distances_at(table, run->goals->items[0].cell);
    int falling = 0, rising = 0;
    for (int i = 0; i < LANDMARKS; i++) {
        falling = MAX(falling, from->to[i] - to->to[i]);
        rising = MAX(rising, to->to[i] - from->to[i]);
    }
    return falling >= rising ? FORWARD : BACKWARD;
}

// The table holds distances to the landmarks, so it bounds the routes along which those fall. A
// route along which they rise is bounded through its reverse, if it has one.
void nav_landmark_bound_init(grid_view *view, const goal_set *goals, nav_cell first, bool forward,
                             landmark_bound *bound) {
    const landmark_table *table = table_of(view);
    landmark_range *range = &bound->goal_range;
    bound->table = table && find_range(view, goals, table, bound) ? table : NULL;
    if (!bound->table) return;
    if (table->dead_ends) bound->first_number = (dead_end){dead_end_at(table, first)->number, 0};
    int falling = 1; // allows for the rounding of distances to 16 bits
    int rising = is_reversible(&table->handle.terrain->default_map)
                     ? 1 + reversal_margin(table, goals, forward)
                     : UINT16_MAX;
    for (int i = 0; i < LANDMARKS; i++) {
        range->low.to[i] = (uint16_t)MAX(range->low.to[i] - (forward ? rising : falling), 0);
        range->high.to[i] =
            (uint16_t)MIN(range->high.to[i] + (forward ? falling : rising), UINT16_MAX);
    }
}
