// Finds the cells whose loss would part a source from every sink, in one depth-first pass.
#pragma once

#include "analysis/articulation.h"

// The values of `mask`, which has a byte for every cell of the grid, row by row.
enum { CUT_NONE = 0, CUT_SPARE = 1, CUT_SOURCE = 2, CUT_SINK = 3 };

typedef struct {
    uint8_t *mask;
    const nav_cell *sinks;
    size_t sink_count, next_sink;
    articulation_search walk;
    uint32_t last_source; // the highest order among the sources that the walk has left
} cut_finder;

// `mask` has CUT_SPARE on open cells, and the sources and sinks marked. Each spare cell that is
// needed becomes CUT_NONE. The view's body takes up one cell.
nav_result nav_cuts_step(nav_search *search, cut_finder *state);
