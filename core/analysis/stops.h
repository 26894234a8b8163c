// Where a turn-based move may not end, and where it must.
#pragma once

#include "analysis/cell_set.h"
#include "moves/body.h"
#include "nav/query.h"

// The sets hold the cells where a body stands. A square counts if any of its cells does.
typedef struct {
    cell_set no_stop, must_stop;
} stop_cells;

// Zeroed, it is at the start.
typedef struct {
    stop_cells cells;
    size_t next_shape, next_chunk; // through both lists
    outline outline;
} stop_builder;

static inline bool has_stops(const nav_stops *given) {
    return given->no_stop_count || given->must_stop_count;
}

nav_result nav_check_stops(nav_search *search, const nav_stops *given);
nav_result nav_stops_step(nav_search *search, stop_builder *builder, const nav_stops *given,
                          const grid_body *body);

// `stops` may be NULL in both.
static inline bool may_stop(const stop_cells *stops, nav_cell cell) {
    return !stops || !cell_set_has(&stops->no_stop, cell);
}

static inline bool may_go_on(const stop_cells *stops, nav_cell start, nav_cell cell) {
    return !stops || !cell_set_has(&stops->must_stop, cell) || same_cell(start, cell);
}
