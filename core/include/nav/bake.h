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

typedef enum {
    NAV_BAKE_DEFAULT, // quick, but a deep bake that the grid has of the same terrain stays
    NAV_BAKE_QUICK,
    // Also makes tables from which most paths for a point are read with no search. If the terrain
    // does not suit that, the result is a quick bake, and `nav_grid_deep_outcome` says why.
    NAV_BAKE_DEEP,
} nav_bake_level;

typedef struct {
    const uint8_t *data;
    size_t size;
} nav_bytes;

typedef struct {
    nav_bake_level level;
    const nav_grid *const *peers;
    size_t peer_count;
    // What `nav_grid_saved_bake` gave, to spare a deep bake most of its work. It must last until
    // the task ends. A copy that is damaged, or is of other terrain or another release, is ignored.
    nav_bytes saved;
    // In place of that, for a caller with several copies: returns the one with this key, or none.
    nav_bytes (*find_saved)(void *context, uint64_t key);
    void *context;
} nav_bake_def;

// As `nav_bake_begin`, with a level.
nav_result nav_bake_level_begin(nav_search *search, const nav_grid *grid, const nav_bake_def *def);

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

typedef enum {
    NAV_DEEP_NOT_ASKED,
    NAV_DEEP_BUILT,
    NAV_DEEP_MIXED_COSTS, // slopes have a cost, or over a tenth of the cells cost more than the
                          // least
    NAV_DEEP_ONE_WAY,     // some move has no move back; links do not count
    NAV_DEEP_OVER_BUDGET, // of memory or of work, which follows from the number of cells
    NAV_DEEP_TOO_LONG,    // some way costs over 68,000 times the cheapest cell
} nav_deep_outcome;

nav_deep_outcome nav_grid_deep_outcome(const nav_grid *grid);

// What is worth saving of the grid's deep bake, even of one that stopped; empty if none was asked
// for. It lasts as long as the grid. Equal first 8 bytes mean equal copies.
nav_bytes nav_grid_saved_bake(const nav_grid *grid);

// What `find_saved` is asked for when that terrain is baked again; 0 if it is never asked.
uint64_t nav_grid_saved_bake_key(const nav_grid *grid);

// Whether both are baked, and hold the result only once.
bool nav_grids_share_bake(const nav_grid *a, const nav_grid *b);

#ifdef __cplusplus
}
#endif
