// What a body can reach when moves are not all two-way. Regions then only say what it cannot reach,
// so this floods the move bits, a row at a time. The result lies in the view's chunks.
#pragma once

#include "analysis/regions.h"

// Zeroed, it floods forward from nothing. Only one may run until the view is rewound.
typedef struct {
    bool backward; // finds the cells that can reach the seeds
    bool seeded;
    ARRAY(search_chunk *) pending;
    // For `nav_reach_from`.
    size_t flooded;    // visits to chunks
    reach_set *making; // the view keeps it
    size_t moved;      // chunks whose cells have gone into that
    uint32_t region;   // 0 until it is known
} reachability;

void nav_reach_seed(grid_view *view, reachability *state, nav_cell cell);
nav_result nav_reach_step(nav_search *search, reachability *state);

static inline bool is_reached(grid_view *view, nav_cell cell) {
    const search_chunk *chunk = view_chunk(view, chunk_of(cell));
    return chunk->reached && has_bit(chunk->reached[cell.row & CHUNK_MASK], cell.col & CHUNK_MASK);
}

// The region of the cells that can be reached from `start`, if a kept flood says; else 0. The view
// has its regions.
uint32_t nav_kept_reach(grid_view *view, nav_cell start);

// Gives a number that `nav_region_cells` takes for the cells that can be reached from `start`, on
// any map. Once it has returned NAV_OK it does so at once. A long flood is kept for other tasks.
nav_result nav_reach_from(nav_search *search, reachability *state, nav_cell start,
                          uint32_t *region);
