#include "search/goals.h"

#include "analysis/nearest.h"

search_goal nav_goal_create(const profile_map *map, nav_point point, const nav_cell *cell,
                            double range) {
    search_goal goal = {.point = point,
                        .has_cell = cell,
                        .range = range,
                        .floors = map->floors,
                        .layout = &map->layout};
    if (cell) goal.area = box_of_cell(goal.cell = *cell);
    if (range > 0)
        goal.area = box_union(goal.area,
                              box_overlap(nav_box_within(goal.layout, point, range), map->bounds));
    return goal;
}

uint64_t nav_goal_row(const search_goal *goal, int32_t chunk_col, int32_t row) {
    uint64_t found = goal->range > 0
                         ? nav_cells_within(goal->layout, goal->point, goal->range, chunk_col, row)
                         : 0;
    if (found && goal->only) found &= cell_set_row(goal->only, chunk_col, row);
    if (found && goal->except) found &= ~cell_set_row(goal->except, chunk_col, row);
    if (goal->has_cell && goal->cell.row == row && chunk_of(goal->cell).col == chunk_col)
        found |= bit(goal->cell.col & CHUNK_MASK);
    return found;
}

bool nav_goal_holds(const search_goal *goal, nav_cell cell) {
    return has_bit(nav_goal_row(goal, chunk_of(cell).col, cell.row), cell.col & CHUNK_MASK);
}

bool nav_goal_row_has_stand(const search_goal *goal, grid_view *view, int32_t row) {
    for (int32_t col = goal->area.x0 & ~CHUNK_MASK; col < goal->area.x1; col += CHUNK) {
        uint64_t cells = nav_goal_row(goal, col >> CHUNK_SHIFT, row);
        *view->spent += 20;
        if (cells && cells & view_masks(view, (nav_cell){col, row})->stands[row & CHUNK_MASK])
            return true;
    }
    return false;
}

typedef struct {
    const search_goal *goal;
    double distance; // squared, from the start
} ranked_goal;

// Puts a goal in its place among the nearest so far. Returns the one that this leaves out, or NULL.
static const search_goal *rank_goal(ranked_goal nearest[MAX_LONE_GOALS], ranked_goal added) {
    ranked_goal last = nearest[MAX_LONE_GOALS - 1];
    if (last.goal && last.distance <= added.distance) return added.goal;
    int place = MAX_LONE_GOALS - 1;
    for (; place && (!nearest[place - 1].goal || nearest[place - 1].distance > added.distance);
         place--)
        nearest[place] = nearest[place - 1];
    nearest[place] = added;
    return last.goal;
}

static int octant_of(nav_point point, nav_point centre) {
    double dx = point.x - centre.x, dy = point.y - centre.y;
    return (dx < 0) | (dy < 0) << 1 | (fabs(dx) < fabs(dy)) << 2;
}

// With many goals, the one fallback is the goal nearest to the start.
static void gather_all(goal_set *goals, nav_cell start) {
    ranked_goal nearest[MAX_LONE_GOALS] = {0};
    box octants[DIRECTIONS] = {0};
    nav_point centre = nav_cell_centre(goals->items->layout->kind, flat_cell(goals->floors, start));
    for (const search_goal *goal = goals->items; goal < goals->items + goals->count; goal++) {
        if (box_is_empty(goal->area)) continue;
        nav_point point = nav_goal_flat_point(goal);
        const search_goal *far =
            rank_goal(nearest, (ranked_goal){goal, squared_length(goal->layout, point, centre)});
        if (!far) continue;
        box *shared = &octants[octant_of(nav_goal_flat_point(far), centre)];
        *shared = box_union(*shared, flat_box(goals->floors, far->area));
    }
    goals->box_count = goals->fallback_count = 0;
    for (int i = 0; i < MAX_LONE_GOALS && nearest[i].goal; i++) {
        if (!i) goals->fallbacks[goals->fallback_count++] = nav_goal_flat_point(nearest[i].goal);
        goals->boxes[goals->box_count++] = flat_box(goals->floors, nearest[i].goal->area);
    }
    for (int i = 0; i < DIRECTIONS; i++)
        if (!box_is_empty(octants[i])) goals->boxes[goals->box_count++] = octants[i];
}

void nav_goal_set_init(goal_set *goals, const search_goal *goal_list, size_t count,
                       nav_cell start) {
    goals->items = goal_list;
    goals->count = count;
    goals->floors = count ? goal_list->floors : NULL;
    goals->measure = count ? goal_list->layout->kind : NAV_LAYOUT_SQUARE;
    goals->box_count = goals->fallback_count = 0;
    goals->shortcuts = NULL;
    for (size_t i = 0; i < count; i++) {
        if (box_is_empty(goal_list[i].area)) continue;
        if (goals->box_count == MAX_LONE_GOALS) {
            gather_all(goals, start);
            return;
        }
        goals->boxes[goals->box_count++] = flat_box(goals->floors, goal_list[i].area);
        goals->fallbacks[goals->fallback_count++] = nav_goal_flat_point(&goal_list[i]);
    }
}

void nav_mark_goal_cells(const goal_set *goals, grid_view *view, search_chunk *chunk) {
    uint64_t *rows = NULL;
    if (chunk->masks == &nav_closed_masks) return;
    for (const search_goal *goal = goals->items; goal < goals->items + goals->count; goal++) {
        box area = box_overlap(goal->area, box_of_chunk(chunk->pos));
        if (box_is_empty(area)) continue;
        if (!rows && !(rows = arena_take_zeroed(&view->scratch, CHUNK * sizeof *rows))) return;
        for (int32_t row = area.y0; row < area.y1; row++)
            rows[row & CHUNK_MASK] |=
                nav_goal_row(goal, chunk->pos.col, row) & chunk->masks->stands[row & CHUNK_MASK];
        *view->spent += 10 * (area.y1 - area.y0);
    }
    *view->spent += 2 * (int64_t)goals->count;
    chunk->goal_cells = rows;
}

double nav_goal_distance(const goal_set *goals, nav_cell cell) {
    cell = flat_cell(goals->floors, cell);
    const cell_layout *layout = goals->items->layout;
    nav_point centre = nav_cell_centre(layout->kind, cell);
    double least = INFINITY;
    for (int i = 0; i < goals->fallback_count; i++)
        least = MIN(least, squared_length(layout, goals->fallbacks[i], centre));
    return least;
}
