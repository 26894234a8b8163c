// A solver is one way to find the cheapest route. To add one, write a file that defines a `solver`,
// declare it here, and give it a row in the table in route_search.c.
#pragma once

#include "search/run.h"

typedef struct {
    // Whether to try this solver. The choice must follow from the grid and the query, never from
    // timing or from what is cached.
    bool (*suits)(const grid_view *view, const search_run *run);
    size_t state_size;
    // Sets up `state`, which is uninitialised. No other solver has marked the view's chunks.
    void (*begin)(nav_search *search, void *state, search_run *run);
    // Goes on until the budget runs out, or sets `run->end` and `run->route` and returns NAV_OK. A
    // solver that has marked chunks rewinds the view before it ends with RUN_DECLINED. It is NULL
    // if `begin` does all that.
    nav_result (*step)(nav_search *search, void *state);
} solver;

extern const solver nav_astar_solver, nav_corridor_solver, nav_direct_solver, nav_hub_solver,
    nav_jps_solver, nav_sweep_solver, nav_turns_solver;
