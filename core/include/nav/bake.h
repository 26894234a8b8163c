// Baking precomputes for a level what makes paths on it, and on every clone of it, faster.
#pragma once

#include "nav/grid.h"

#ifdef __cplusplus
extern "C" {
#endif

// Bakes the default profile's terrain and links, as they are without obstacles. Later revisions and
// clones share the result. It may change which of several equal paths is found, and `expanded`.
// If the grid or one of `peers` has a bake of the same terrain, that is shared instead.
nav_result nav_bake_begin(nav_search *search, const nav_grid *grid, const nav_grid *const *peers,
                          size_t peer_count);

// Gives the grid the bake of `baked` whatever their terrain, as if it were an edited clone of that.
// So the bake may be outdated at once. The two must have the same size and slope penalty.
nav_result nav_bake_share_begin(nav_search *search, const nav_grid *grid, const nav_grid *baked);

// The same revision, baked. The caller owns one reference.
nav_grid *nav_bake_result(nav_search *search);

typedef enum {
    NAV_BAKE_NONE,
    NAV_BAKE_IN_USE,
    // Since the bake, some way got cheaper, or the diagonal rule or the lowest cost of any cell
    // changed. Searches go without the bake until that is undone or baked in.
    NAV_BAKE_OUTDATED,
} nav_bake_state;

nav_bake_state nav_grid_bake_state(const nav_grid *grid);

// Whether both are baked, and hold the result only once.
bool nav_grids_share_bake(const nav_grid *a, const nav_grid *b);

#ifdef __cplusplus
}
#endif
