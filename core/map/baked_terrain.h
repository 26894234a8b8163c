// Compares a map with the terrain that its bake measured. A bake gives lower bounds on costs, so it
// may be used only while no move is cheaper than it was on that terrain.
#pragma once

#include "map/grid.h"

// The default profile's bake, if its bounds hold on this revision; else NULL.
const bake_handle *nav_bake_in_use(const nav_grid *grid, const profile_map *map);

// How many cells of `area`, within a chunk of a baked map, allow a move that the baked terrain bars
// or makes dearer.
int32_t nav_count_cheaper_cells(const profile_map *map, const map_chunk *chunk, box area);

// Whether a baked map has a link that the baked terrain lacks or makes dearer.
bool nav_has_cheaper_link(const profile_map *map);

// Whether the bake was made for terrain like the grid's: in all but its chunks, and in one chunk.
bool nav_bake_fits_rules(const bake_handle *bake, const nav_grid *grid);
bool nav_bake_fits_chunk(const bake_handle *bake, const nav_grid *grid, nav_cell chunk_pos);
