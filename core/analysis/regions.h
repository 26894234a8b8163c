// Regions: the sets of cells that a body can move between. Each chunk is labelled once and by
// itself; a revision joins the labels across the chunks' borders when it is first asked.
#pragma once

#include "moves/grid_task.h"

// Whether the view has its regions, or another task has made them. It does no work.
bool nav_regions_ready(grid_view *view);

// Makes the regions for the search's view.
nav_result nav_regions_step(nav_search *search);

// These need the view's regions. A cell where the body does not stand is in region 0.
uint32_t nav_region_at(grid_view *view, nav_cell cell);
// Stands for the cells that a flood has reached. See reachability.h.
static const uint32_t REGION_REACHED = UINT32_MAX;

// Where moves are one-way: the cells that can be reached from one cell, and those that can reach
// it. Every cell that is in both reaches the same cells.
typedef struct {
    counted head;
    struct {
        uint64_t onward[CHUNK], back[CHUNK];
    } chunks[]; // by `box_index`
} reach_set;

// The regions keep a few of those. Region REGION_KEPT + i stands for the onward cells of set i.
enum { KEPT_REACH_SETS = 8 };
static const uint32_t REGION_KEPT = UINT32_MAX - KEPT_REACH_SETS;
const lazy *nav_kept_reach_sets(const grid_view *view);

// Whether a cell is in a region of any of these kinds.
bool nav_region_holds(grid_view *view, uint32_t region, nav_cell cell);
// The cells of a chunk that are in `region`. False if there are none; `rows` may then be unset.
bool nav_region_cells(grid_view *view, const search_chunk *chunk, uint32_t region,
                      uint64_t rows[CHUNK]);
