// Watched paths: a spatial index that finds the paths which an edit blocked or made dearer.
#pragma once

#include "nav/grid.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct nav_watch nav_watch;
typedef struct nav_watches nav_watches;

typedef struct {
    const char *key;
    nav_body body;
    const nav_point *points; // a path as NAV_OUTPUT_POINTS gives it; at least one
    size_t point_count;
    // If not NULL, `nav_stale` lists this in place of the key. It must outlive the watch.
    const char *label;
    const float *heights; // for each point, as a place's; may be NULL
} nav_watch_def;

// Copies a path and works out the cells that it depends on. This is the slow half of watching, and
// needs no index.
nav_result nav_watch_begin(nav_search *search, const nav_grid *grid, const nav_watch_def *def);
// The caller owns the result.
nav_watch *nav_watch_result(nav_search *search);
// For a watch that is in no index. `watch` may be NULL.
void nav_watch_destroy(nav_watch *watch);

// The watches of one grid. One thread at a time may use it. NULL if memory runs out.
nav_watches *nav_watches_create(nav_memory *memory);
void nav_watches_destroy(nav_watches *watches);

// Takes `watch` over, replacing any with the same key. If memory runs out, it returns false,
// destroys `watch` and changes nothing.
bool nav_watches_add(nav_watches *watches, nav_watch *watch);
// Returns whether the key was watched.
bool nav_watches_remove(nav_watches *watches, const char *key);
bool nav_watches_has(const nav_watches *watches, const char *key);
size_t nav_watches_count(const nav_watches *watches);

typedef struct {
    const char *const *keys; // sorted; they point into the search
    size_t count;
} nav_stale;

// Finds the watches that the edit from `before` to `after` made stale. It removes none, and
// `watches` must not change until the task has finished.
nav_result nav_stale_begin(nav_search *search, const nav_watches *watches, const nav_grid *before,
                           const nav_grid *after);
const nav_stale *nav_stale_result(const nav_search *search);

#ifdef __cplusplus
}
#endif
