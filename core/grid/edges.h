// What lies between cells: the exits that were shut, and the cliffs that follow from heights.
#pragma once

#include "grid/grid.h"

// These change a site that is not shared. They return false if memory runs out.
bool nav_site_set_exits(nav_memory *memory, site *own, int y, uint64_t mask, unsigned sides);
bool nav_site_set_heights(nav_memory *memory, site *own, int y, uint64_t mask,
                          const float heights[CHUNK], double min_height);

// Works out `edges` and `max_climb` from the exits and heights in and around a site.
bool nav_site_find_edges(const nav_grid *grid, const surface *map, site *own);

// The cells of a row whose sides differ between two sites, and those of them that gained a way out.
uint64_t nav_edges_differing(const site *before, const site *after, int y, uint64_t *opened);
uint64_t nav_heights_differing(const site *before, const site *after, int y);
