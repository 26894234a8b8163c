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
// The cells of a chunk that are in `region`. False if there are none; `rows` may then be unset.
bool nav_region_cells(grid_view *view, const search_chunk *chunk, uint32_t region,
                      uint64_t rows[CHUNK]);
