// Finds the pockets of a narrow map for its bake.
#pragma once

#include "bake/table.h"
#include "search/descent.h"

typedef struct {
    descent walk;
    size_t cleared, next_root;
} pocket_finder;

// The view is a point's, on the table's terrain. `roots` has an open cell of each tile with one.
nav_result nav_pockets_step(nav_search *search, pocket_finder *state, bake_table *table,
                            const nav_cell *roots, size_t root_count);
