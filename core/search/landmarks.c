// Aiming by a bake: the range of the goals' bearings bounds the way from any cell to the nearest.
#include "search/aim.h"

enum { MAX_GOAL_CELLS = 4096 };

static void widen(bearing_range *range, const bearings *cell) {
    for (int i = 0; i < LANDMARKS; i++) {
        range->low.to[i] = (uint16_t)MIN(range->low.to[i], cell->to[i]);
        range->high.to[i] = (uint16_t)MAX(range->high.to[i], cell->to[i]);
    }
}

// False if there are too many cells to look at.
static bool find_range(view *scene, const aim *target, const bake_table *table,
                       bearing_range *range) {
    size_t cells = 0;
    for (size_t i = 0; i < target->goal_count; i++) cells += box_area(target->goals[i].area);
    if (cells > MAX_GOAL_CELLS) return false;
    memset(&range->low, 0xff, sizeof range->low);
    memset(&range->high, 0, sizeof range->high);
    for (size_t i = 0; i < target->goal_count; i++) {
        box area = target->goals[i].area;
        for (nav_cell cell = {0, area.y0}; cell.row < area.y1; cell.row++)
            for (cell.col = area.x0; cell.col < area.x1; cell.col++)
                if (view_stands(scene, cell)) widen(range, bearings_at(table, cell));
    }
    *scene->spent += 10 * (int64_t)cells;
    return true;
}

// Bearings are distances to the landmarks. Unless moves are the same both ways, they bound only the
// ways on which a bearing falls.
void nav_aim_over_landmarks(view *scene, const aim *target, bool forward, landmark_bound *bound) {
    const bake_table *table = scene->walker.profile ? NULL : nav_table_in_use(scene->grid);
    bearing_range *range = &bound->goals;
    bound->table = table && find_range(scene, target, table, range) ? table : NULL;
    if (!bound->table) return;
    bool two_way = is_two_way(&table->terrain->ground);
    // The margin of 1 is for what the shift dropped.
    for (int i = 0; i < LANDMARKS; i++) {
        uint16_t low = range->low.to[i], high = range->high.to[i];
        range->low.to[i] = (uint16_t)(two_way || !forward ? low - (low > 0) : 0);
        range->high.to[i] =
            (uint16_t)(two_way || forward ? high + (high < UINT16_MAX) : UINT16_MAX);
    }
}
