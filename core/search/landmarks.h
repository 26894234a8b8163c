// The landmark heuristic: a lower bound on the cost to a goal, from a bake's table.
#pragma once

#include "search/landmark_table.h"
#include "search/run.h"

// What the view's bake says of the cost between a cell and the goals.
typedef struct {
    const landmark_table *table; // NULL if it says nothing
    landmark_range goal_range;
    // If the table has dead ends: a range that holds the goals' numbers, and the first cell's.
    dead_end goal_numbers, first_number;
} landmark_bound;

// For a search that begins at `first`. `forward` bounds the ways to the goals; otherwise there is
// one goal, and the ways lead from it.
void nav_landmark_bound_init(grid_view *view, const goal_set *goals, nav_cell first, bool forward,
                             landmark_bound *bound);

// In sweep units. It is a lower bound, but not quite consistent.
ALWAYS_INLINE uint64_t landmark_estimate(const landmark_bound *bound,
                                         const landmark_distances *cell) {
    return (uint64_t)landmark_gap(cell, &bound->goal_range) << bound->table->shift;
}

// Whether a dead end begins at this cell that holds neither end of the search.
static inline bool is_dead_end(const landmark_bound *bound, nav_cell cell) {
    if (!bound->table || !bound->table->dead_ends) return false;
    dead_end here = *dead_end_at(bound->table, cell);
    return !(dead_ends_meet(here, bound->goal_numbers) ||
             dead_ends_meet(here, bound->first_number));
}

typedef enum { EITHER_WAY, FORWARD, BACKWARD } search_direction;

// Which way a bake bounds the search better, where both ways find the same costs at the same speed.
search_direction nav_landmarks_direction(grid_view *view, const search_run *run);
