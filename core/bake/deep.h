// Adds hub labels to a quick bake, or takes them from a saved copy.
#pragma once

#include "bake/labelling.h"

typedef struct deep_bake deep_bake;

struct deep_bake {
    nav_result (*next)(nav_search *search, deep_bake *state);
    size_t done; // of what the current stage goes through
    hub_labels *labels;
    nav_bake_def def; // for its saved copy
    size_t cheapest_cells;
    subgoal_graph graph;
    labelling labelling;
    uint64_t checksum;
};

// `state` is zeroed.
nav_result nav_deep_begin(nav_search *search, deep_bake *state, const bake_handle *quick,
                          const nav_bake_def *def);

// The view is a point's, on the terrain of the quick bake. With NAV_OK, `labels` is the result.
nav_result nav_deep_step(nav_search *search, deep_bake *state);

// `state` may be zeroed.
void nav_deep_clean_up(deep_bake *state);
