// Following profiles. A follower is the default map with a few chunks of its own laid over it:
//  - those where its terrain or its cells differ, or where other cells got dearer;
//  - those within FOLLOWER_HALO cells of a wall that differs, since bodies move differently there.
// Everything else is read from the default map, so an edit elsewhere does no work for it.
//
// A search reads a follower as an ordinary `profile_map`, which borrows all that it points to and
// is filled in when a revision is first asked for it.
#pragma once

#include "map/chunk.h"

// A follower's profile index is this plus its place in the list. It holds for one revision only.
enum { FIRST_FOLLOWER = NAV_MAX_PROFILES };

// The reach of the middle body cache. A body that reaches further uses `wide_masks`.
enum { FOLLOWER_HALO = 8 };

typedef struct {
    counted head;
    const area_costs *costs;
    tree own_chunks;
    box extent; // in chunks; it holds all of `own_chunks`
    // The last edit up to `known_until` that made it cheaper. It has felt all later edits as the
    // default map did.
    uint64_t last_cheaper_edit, known_until;
    size_t bytes;                // of its own chunks, beyond what they share with the default map
    int64_t extra_cheaper_cells; // than the bake, beyond those of the default map
} follower;

typedef struct {
    counted head;
    int count;
    const follower *items[]; // in order of name
} follower_list;

// What searches derive for one follower.
typedef struct {
    lazy regions;    // a body cache
    lazy wide_masks; // a body cache for each chunk, for the bodies that reach past the halo
} follower_cache;

// Revisions share these while no wall, link or follower changes.
typedef struct {
    counted head;
    int count;
    follower_cache items[];
} follower_caches;

// A grid's followers. Zeroed, there are none.
typedef struct {
    const follower_list *list;
    const follower_caches *caches;
    struct follower_maps *maps; // this revision's own
} follower_set;

static inline int follower_count(const follower_set *set) {
    return set->list ? set->list->count : 0;
}

static inline const char *follower_name(const follower *item) {
    return item->costs->record.id;
}

// NULL if it has none there. `chunk_pos` is on the grid.
static inline const map_chunk *follower_own_chunk(const follower *item, nav_cell chunk_pos) {
    return box_holds(item->extent, chunk_pos)
               ? tree_get(&item->own_chunks, chunk_pos.col, chunk_pos.row)
               : NULL;
}

// The place in the list of the follower with this name, or -1.
int nav_followers_find(const follower_set *set, const char *name);

// Those that return a bool or a pointer fail if memory runs out.

bool nav_followers_copy(nav_memory *memory, follower_set *copy, const follower_set *source);
// Leaves the set empty.
void nav_followers_clear(follower_set *set);

// These change a set whose grid no search has read yet. After a put or a removal, the caches must
// be renewed.
// Adds a follower with no chunks, or gives new costs to the one with that name.
bool nav_followers_put(nav_memory *memory, follower_set *set, const area_costs *costs, int depth);
bool nav_followers_remove(nav_memory *memory, follower_set *set, int index);
// The follower at `index`, unshared.
follower *nav_followers_own(nav_memory *memory, follower_set *set, int index);
bool nav_followers_renew_caches(nav_memory *memory, follower_set *set);
