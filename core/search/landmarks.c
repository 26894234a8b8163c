// Aiming by a bake: the range of the goals' bearings bounds the way from any cell to the nearest.
#include "sweep/sweep.h"

enum { MAX_GOAL_CELLS = 4096 };

static void widen(bearing_range *range, const bearings *cell) {
    for (int i = 0; i < LANDMARKS; i++) {
        range->low.to[i] = (uint16_t)MIN(range->low.to[i], cell->to[i]);
        range->high.to[i] = (uint16_t)MAX(range->high.to[i], cell->to[i]);
    }
}

static void add_goal(landmark_bound *bound, const bake_table *table, nav_cell cell) {
    bool is_first = bound->goals.low.to[0] > bound->goals.high.to[0];
    widen(&bound->goals, bearings_at(table, cell));
    if (!table->pockets) return;
    int own = pocket_at(table, cell)->number;
    pocket held = is_first ? (pocket){(uint16_t)own, 0} : bound->numbers;
    int low = MIN(own, (int)held.number), high = MAX(own, held.number + held.more);
    bound->numbers = (pocket){(uint16_t)low, (uint16_t)(high - low)};
}

// False if there are too many cells to look at, or none.
static bool find_range(view *scene, const aim *target, const bake_table *table,
                       landmark_bound *bound) {
    bearing_range *range = &bound->goals;
    size_t cells = 0;
    for (size_t i = 0; i < target->goal_count; i++) cells += box_area(target->goals[i].area);
    if (cells > MAX_GOAL_CELLS) return false;
    memset(&range->low, 0xff, sizeof range->low);
    memset(&range->high, 0, sizeof range->high);
    for (size_t i = 0; i < target->goal_count; i++) {
        box area = target->goals[i].area;
        for (nav_cell cell = {0, area.y0}; cell.row < area.y1; cell.row++)
            for (cell.col = area.x0; cell.col < area.x1; cell.col++)
                if (view_stands(scene, cell)) add_goal(bound, table, cell);
    }
    *scene->spent += 10 * (int64_t)cells;
    return range->low.to[0] <= range->high.to[0];
}

// What a way from the start, or to any cell, may cost less than its reverse, in bearings.
static int reversal_margin(const bake_table *table, const aim *target, bool forward) {
    const surface *terrain = &table->terrain->ground;
    nav_cell start = target->goals[0].cell;
    float dearest =
        forward ? terrain->totals.max_cost
                : cells_cost(site_at(terrain, chunk_of(start))->cells, start.col, start.row);
    if (dearest == terrain->totals.min_cost) return 0;
    double excess = 1.001 * dearest * sweep_unit(terrain) - SWEEP_STRAIGHT;
    return (int)MIN(((uint64_t)excess >> table->shift) + 1, (uint64_t)UINT16_MAX);
}

static const bake_table *table_of(const view *scene) {
    return scene->walker.profile ? NULL : nav_table_in_use(scene->grid);
}

// A landmark beyond the goal makes every detour look dearer. One behind the start bounds the trip
// as well, but gives all the cells that lie further from it the same total.
search_way nav_landmarks_way(view *scene, const trip *run) {
    const bake_table *table = table_of(scene);
    const surface *map = scene->map;
    if (!table || !may_run_backward(run) || !has_one_cost(map) || map->hops || is_directed(map) ||
        !is_reversible(&table->terrain->ground))
        return EITHER_WAY;
    const bearings *from = bearings_at(table, run->start),
                   *to = bearings_at(table, run->target->goals[0].cell);
    int falling = 0, rising = 0;
    for (int i = 0; i < LANDMARKS; i++) {
        falling = MAX(falling, from->to[i] - to->to[i]);
        rising = MAX(rising, to->to[i] - from->to[i]);
    }
    return falling >= rising ? FORWARD : BACKWARD;
}

// Bearings are distances to the landmarks, so they bound the ways on which they fall. Those on
// which they rise are bounded through their reverses, if they have any.
void nav_aim_over_landmarks(view *scene, const aim *target, bool forward, landmark_bound *bound) {
    const bake_table *table = table_of(scene);
    bearing_range *range = &bound->goals;
    bound->table = table && find_range(scene, target, table, bound) ? table : NULL;
    if (!bound->table) return;
    int falling = 1; // for what the shift dropped
    int rising = is_reversible(&table->terrain->ground)
                     ? 1 + reversal_margin(table, target, forward)
                     : UINT16_MAX;
    for (int i = 0; i < LANDMARKS; i++) {
        range->low.to[i] = (uint16_t)MAX(range->low.to[i] - (forward ? rising : falling), 0);
        range->high.to[i] =
            (uint16_t)MIN(range->high.to[i] + (forward ? falling : rising), UINT16_MAX);
    }
}
