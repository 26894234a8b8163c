// Gives each subgoal its label, and gives up if that takes too much memory or work.
#pragma once

#include "bake/hub_order.h"
#include "nav/bake.h"

typedef struct {
    pruned_search searcher; // its states hold the labels
    hub_order order;
    size_t max_entries;
    int64_t max_work;
    size_t cleared, entry_count;
    uint32_t hub_count;
    bool is_adding_hub;
    nav_deep_outcome outcome;
} labelling;

// `state` is zeroed but for its limits. False if memory runs out.
bool nav_labelling_begin(nav_search *search, labelling *state, const subgoal_graph *graph);

// With NAV_OK, `outcome` says how it ended.
nav_result nav_labelling_step(nav_search *search, labelling *state);

// Frees the labels. `state` may be zeroed.
void nav_labelling_clean_up(labelling *state);
