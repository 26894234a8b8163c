// Reads a route out of a finished sweep.
#pragma once

#include "search/route.h"
#include "sweep/sweep.h"

typedef struct {
    const tile_sweep *sweep;
    cell_route *route;
    nav_cell at; // how far the walk has come
    int heading; // of its last step
} sweep_trace;

// `end` is a cell that the sweep has reached. The route between it and the sweep's seed goes into
// `route`, in the direction in which a body walks it.
void nav_trace_begin(nav_search *search, sweep_trace *state, const tile_sweep *sweep, nav_cell end,
                     cell_route *route);
nav_result nav_trace_step(nav_search *search, sweep_trace *state);
