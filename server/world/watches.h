// A grid's watched paths. Core's index knows each by a tag that is never used again, not by the
// caller's key, so that many can be added before any is replaced: all of them, or none.
#pragma once

#include <nav/watch.h>
#include <stdatomic.h>

#include "base/list.h"
#include "base/table.h"

typedef struct watch {
    table_item by_key;
    struct watch *next_stale; // for the edit whose turn it is
    nav_watch *path;          // until it is put in a set; NULL to leave the key unwatched
    char tag[17];
    char key[];
} watch;

typedef struct watch_set {
    // The loop's.
    size_t users; // its grid, and the calls that watch a path
    list queue;   // of calls' tickets, in the order of the grid's queue

    atomic_uint_fast64_t last_tag;

    // These belong to the first call in `queue`, on whichever thread it is.
    nav_watches *index;
    table by_key;
} watch_set;

// It has one user. Returns NULL when out of memory.
watch_set *watch_set_create(nav_memory *memory);
void watch_set_destroy(watch_set *set);

// Any thread may make a watch, whose `path` it then makes under the watch's `tag`. Returns NULL
// when out of memory.
watch *watch_create(watch_set *set, nav_memory *memory, const char *key);
// For one that is in no set. It may be NULL.
void watch_destroy(watch *w);

// At most how many keys would be watched after watch_set_put.
size_t watch_set_count_with(const watch_set *set, watch *const *watches, size_t count);

// Takes over the watches that are not NULL, in order, and sets them to NULL. When out of memory it
// returns false and leaves the set as it was.
bool watch_set_put(watch_set *set, watch **watches, size_t count);

// Returns whether the key was watched.
bool watch_set_remove(watch_set *set, const char *key);

// NULL if the key is not watched.
watch *watch_set_find(const watch_set *set, const char *key);
