// Decides whether a guard holds on the search's view, from its regions.
#pragma once

#include "analysis/reachability.h"

typedef struct {
    nav_edit_verdict verdict;
    uint32_t *cut_off; // has room for every `from`
    size_t cut_off_count;
    uint32_t *regions;     // has room for every `to`
    reachability to_goals; // used instead of regions where moves are directed
} guard_check;

// Checks the guard's places and makes room for the answer.
nav_result nav_guard_begin(nav_search *search, guard_check *state, const nav_guard *guard);

// Checks its body and opens the view for it.
nav_result nav_guard_open(nav_search *search, const nav_grid *grid, const nav_guard *guard);

// May be run again on another view.
nav_result nav_guard_step(nav_search *search, guard_check *state, const nav_guard *guard);
