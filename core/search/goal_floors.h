// Splits a goal with a range, on a grid with several floors, into a goal for each floor that has
// some of its cells. Those are the cells in range that are on the goal's storey.
#pragma once

#include "analysis/endpoint.h"
#include "moves/storey.h"
#include "nav/eye.h"
#include "search/goals.h"

typedef ARRAY(search_goal) goal_array;

typedef struct {
    cell_set cells;
    box bounds; // of those
} found_cells;

typedef struct {
    endpoint end;
    storey storey;
    double range;
    const nav_eye *eye; // if set, the cells must also see the goal's point
    size_t place;       // the caller may set it, for the parts
    found_cells *found; // for each floor
    size_t next_cell;
    bool is_done; // further steps add nothing
} goal_splitter;

// `end` is where `place` was put. `eye` may be NULL, and has no height.
goal_splitter nav_goal_split_begin(const nav_grid *grid, nav_place place, const endpoint *end,
                                   double range, const nav_eye *eye);

// Appends the goals, each of which has a cell where the body stands. The view is open.
nav_result nav_goal_split_step(nav_search *search, goal_splitter *state, goal_array *parts);

// Whether a stored point sees a goal along the ground. The view is open.
bool nav_sees_across_floors(nav_search *search, const nav_eye *eye, nav_point from,
                            const endpoint *goal);
