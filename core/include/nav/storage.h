// What a program needs to save grids and to load them again.
#pragma once

#include "nav/edit.h"

#ifdef __cplusplus
extern "C" {
#endif

// Writes the values of `area`, row by row, as `nav_layer_begin` would. The layer is one that edits
// write: NAV_LAYER_TERRAIN, NAV_LAYER_EXITS or NAV_LAYER_HEIGHT. `profile` is an index of
// `nav_grid_profile`. Cells off the grid are walls with no floor and every exit.
void nav_grid_read_cells(const nav_grid *grid, nav_layer layer, size_t profile, nav_rect area,
                         void *values);

// Whether two grids store such an area alike. It is much quicker than reading both, but may say no
// for equal values.
bool nav_grids_store_alike(const nav_grid *a, const nav_grid *b, nav_layer layer, size_t profile,
                           nav_rect area);

#ifdef __cplusplus
}
#endif
