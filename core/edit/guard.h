// Decides whether a guard holds on the search's view, from its regions.
#pragma once

#include "search/task.h"

typedef struct {
    nav_edit_verdict verdict;
    uint32_t *cut_off; // has room for every `from`
    size_t cut_off_count;
    uint32_t *regions; // has room for every `to`
} guard_check;

// Checks the guard, resolves its body and makes room for the answer.
nav_result nav_guard_begin(nav_search *search, guard_check *state, const nav_guard *guard,
                           body *walker);

// May be run again on another view.
nav_result nav_guard_step(nav_search *search, guard_check *state, const nav_guard *guard);
