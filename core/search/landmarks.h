// The landmark heuristic: a lower bound on the cost to a goal, from a bake's table.
#pragma once

#include "search/landmark_table.h"
#include "search/run.h"

// What the view's bake says of the cost between a cell and the goals.
typedef struct {
    const landmark_table *table; // NULL if it says nothing
    landmark_range goal_range;
    dead_end numbers; // a range that holds those of the goals, if the table has dead ends
} landmark_bound;

// `forward` bounds the ways to the goals; otherwise there is one goal, and the ways lead from it.
void nav_landmark_bound_init(grid_view *view, const goal_set *goals, bool forward,
                             landmark_bound *bound);

// In sweep units. It is a lower bound, but not quite consistent.
ALWAYS_INLINE uint64_t landmark_estimate(const landmark_bound *bound,
                                         const landmark_distances *cell) {
    return (uint64_t)landmark_gap(cell, &bound->goal_range) << bound->table->shift;
}

typedef enum { EITHER_WAY, FORWARD, BACKWARD } search_direction;

// Which way a bake bounds the search better, where both ways find the same costs at the same speed.
search_direction nav_landmarks_direction(grid_view *view, const search_run *run);
