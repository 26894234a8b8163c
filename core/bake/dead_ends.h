// Finds the dead ends of a narrow map for its bake.
#pragma once

#include "analysis/articulation.h"
#include "search/landmark_table.h"

typedef struct {
    articulation_search walk;
    size_t cleared, next_root;
} dead_end_finder;

// The view is a point's, on the table's terrain. `roots` has an open cell of each tile with one.
nav_result nav_dead_ends_step(nav_search *search, dead_end_finder *state, landmark_table *table,
                              const nav_cell *roots, size_t root_count);
