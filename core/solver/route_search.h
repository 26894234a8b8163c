// Finds a route with the solver that suits it, and gives up early when the regions show that no
// goal can be reached.
#pragma once

#include "analysis/nearest.h"
#include "analysis/reachability.h"
#include "solver/solver.h"

// Zeroed, or after an earlier run, it is ready to begin.
typedef struct {
    search_run run;
    bool unreachable; // then `run` holds nothing
    bool finished;
    const solver *solver; // that is running, or NULL
    size_t next_row;      // in the table of solvers
    void *solver_state;
    size_t solver_state_size;
    enum { ASK_REGIONS, ASK_FLOOD, ASK_NOTHING } question; // the next, or the one being asked
    bool is_asking;
    reachability flood;
    uint32_t region;  // that the question has found; else 0
    size_t next_goal; // to look for in it
    nearest_search finder;
    bool finding;
} route_search;

// `run` has its start, goals and budgets. At least one goal is on the grid.
void nav_route_search_begin(route_search *state, search_run run);
nav_result nav_route_search_step(nav_search *search, route_search *state);
