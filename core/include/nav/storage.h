// What a program needs to save grids and to load them again.
#pragma once

#include "nav/edit.h"

#ifdef __cplusplus
extern "C" {
#endif

// Writes the values of `area`, row by row, as `nav_layer_begin` would. The layer is one that edits
// write: NAV_LAYER_TERRAIN, NAV_LAYER_EXITS, NAV_LAYER_AREA or NAV_LAYER_HEIGHT. `profile` is an
// index of `nav_grid_profile`. Cells off the grid are walls with no floor and every exit.
void nav_grid_read_cells(const nav_grid *grid, nav_layer layer, size_t profile, nav_rect area,
                         void *values);

// Whether two grids store such an area alike. It is much quicker than reading both, but may say no
// for equal values. With NULL, `a` is what lies off a grid.
bool nav_grids_store_alike(const nav_grid *a, const nav_grid *b, nav_layer layer, size_t profile,
                           nav_rect area);

// The terrain that the grid's bake measured, as a grid with no obstacles that lives as long as the
// bake. NULL if there is no bake, or if baking `grid` itself would give the same one.
const nav_grid *nav_grid_other_baked_terrain(const nav_grid *grid);

// Blocks of cells, found by what they hold. Grids that are loaded one by one share their equal
// blocks through it, as clones do. One thread at a time may use it.
typedef struct nav_cell_pool nav_cell_pool;

// NULL if memory runs out.
nav_cell_pool *nav_cell_pool_create(nav_memory *memory);
// Frees the blocks that no grid uses any more.
void nav_cell_pool_trim(nav_cell_pool *pool);
// The grids keep their blocks. `pool` may be NULL.
void nav_cell_pool_destroy(nav_cell_pool *pool);

// Makes a loaded grid as small as it can be. `grid` is a `nav_grid_renumber` of the result of one
// edit of `before`; that result is used no more, and no other thread has either yet. This drops
// what the edit noted for checks and watches, and shares blocks through `pool` unless that is NULL.
// Returns false if memory runs out, which leaves the grid sound.
bool nav_grid_compact(nav_grid *grid, const nav_grid *before, nav_cell_pool *pool);

#ifdef __cplusplus
}
#endif
