// A watched path is filed under each square of 8x8 cells that it depends on, with a mask of those
// cells. Each square also keeps the union of its masks, so an edit that touches no path reads one
// word.
#pragma once

#include "nav/watch.h"
#include "search/task.h"

enum { PATCH_SHIFT = 3, PATCH = 1 << PATCH_SHIFT, CHUNK_PATCHES = CHUNK_CELLS / (PATCH * PATCH) };

typedef struct footprint {
    nav_cell first; // of the square
    uint64_t cells; // a byte for each row
    const nav_watch *watch;
    struct footprint *next, **link;
} footprint;

struct nav_watch {
    record record;
    nav_body body; // without its profile
    int profile;
    size_t point_count, print_count;
    nav_point *points; // in cell units
    footprint prints[];
};

typedef struct {
    counted head;
    size_t count;
    uint64_t covered[CHUNK_PATCHES]; // may hold cells that are no longer watched
    footprint *prints[CHUNK_PATCHES];
} watched_chunk;

struct nav_watches {
    nav_memory *memory;
    registry by_key;
    tree chunks;
};

static inline int patch_number(int x, int y) {
    return (y & CHUNK_MASK) / PATCH * PATCH + (x & CHUNK_MASK) / PATCH;
}
