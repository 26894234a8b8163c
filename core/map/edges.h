// What lies between cells: the exits that were shut, and the cliffs that follow from heights.
#pragma once

#include "map/grid.h"

// These change a chunk that is not shared. They return false if memory runs out.
bool nav_chunk_set_exits(nav_memory *memory, map_chunk *chunk, int y, uint64_t mask,
                         unsigned sides);
bool nav_chunk_set_heights(nav_memory *memory, map_chunk *chunk, int y, uint64_t mask,
                           const float heights[CHUNK], double min_height);

// Works out `edges` and `max_climb` from the exits and heights in and around a chunk.
bool nav_chunk_find_edges(const nav_grid *grid, const profile_map *map, map_chunk *chunk);

// The cells of a row whose sides differ between two chunks, and those of them that gained a way
// out.
uint64_t nav_edges_differing(const map_chunk *before, const map_chunk *after, int y,
                             uint64_t *opened);
uint64_t nav_heights_differing(const map_chunk *before, const map_chunk *after, int y);

// Closes the cells within `dirty` whose ground is steeper than the relief allows, and opens the
// other dry ones.
bool nav_chunk_find_steep_ground(const nav_grid *grid, const profile_map *map, map_chunk *chunk);
