// The cells at which a search may end.
#pragma once

#include "analysis/cell_set.h"
#include "moves/grid_task.h"

typedef struct {
    nav_point point;
    nav_cell cell;
    bool has_cell; // `cell` is a goal
    double range;  // if above 0, so is every cell whose centre is this close to `point`
    box area;      // holds all of them; on the grid
    const floor_layout *floors; // of the map
    const cell_layout *layout;
    const cell_set *only, *except; // if set, they narrow the cells in range
    size_t place; // of a path on several floors: which of its places this is a part of
} search_goal;

// So many goals have a box of their own. The others share one for each direction from the start.
enum { MAX_LONE_GOALS = 8, MAX_GOAL_BOXES = MAX_LONE_GOALS + DIRECTIONS };

typedef struct {
    const search_goal *items;
    size_t count;
    // A change of floor covers no ground, so estimates are made between flat positions.
    const floor_layout *floors;
    box boxes[MAX_GOAL_BOXES]; // together they hold every goal
    int box_count;
    nav_layout measure; // the layout in which estimates count steps
    // A search whose budget runs out returns the route that ends nearest to one of these.
    nav_point fallbacks[MAX_LONE_GOALS];
    int fallback_count;
    const struct shortcut_bounds *shortcuts; // may be NULL; see heuristic.h
} goal_set;

search_goal nav_goal_create(const profile_map *map, nav_point point, const nav_cell *cell,
                            double range);

// `point` may be off the grid, so it is the area that tells the goal's floor.
static inline nav_point nav_goal_flat_point(const search_goal *goal) {
    nav_cell offset = floor_offset(goal->floors, floor_of_box(goal->floors, goal->area));
    return (nav_point){goal->point.x - offset.col, goal->point.y - offset.row};
}

// The goal's cells in a row, within one column of chunks, whether the body stands there or not.
uint64_t nav_goal_row(const search_goal *goal, int32_t chunk_col, int32_t row);
bool nav_goal_holds(const search_goal *goal, nav_cell cell);

// Whether the body stands on any of the goal's cells in a row.
bool nav_goal_row_has_stand(const search_goal *goal, grid_view *view, int32_t row);

// Goals with an empty area are left out. If that is all of them, `box_count` is 0.
void nav_goal_set_init(goal_set *goals, const search_goal *goal_list, size_t count, nav_cell start);

// Sets `chunk->goal_cells` to the goals in that chunk on which the body can stand.
void nav_mark_goal_cells(const goal_set *goals, grid_view *view, search_chunk *chunk);

// The chunk that holds a cell, with its goal cells marked. `goals` may be NULL.
static inline search_chunk *chunk_with_goals(grid_view *view, const goal_set *goals,
                                             nav_cell cell) {
    search_chunk *chunk = view_chunk(view, chunk_of(cell));
    if (goals && !chunk->prepared) nav_mark_goal_cells(goals, view, chunk);
    chunk->prepared = true;
    return chunk;
}

// The squared distance from a cell to the nearest of `fallbacks`.
double nav_goal_distance(const goal_set *goals, nav_cell cell);

static inline bool is_goal(const search_chunk *chunk, nav_cell cell) {
    return chunk->goal_cells &&
           has_bit(chunk->goal_cells[cell.row & CHUNK_MASK], cell.col & CHUNK_MASK);
}
