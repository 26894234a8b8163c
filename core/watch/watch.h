// A watched path is indexed under each block of 8x8 cells that it depends on, with a mask of those
// cells. Each block also keeps the union of its masks, so an edit that touches no path reads one
// word.
#pragma once

#include "moves/grid_task.h"
#include "nav/watch.h"

enum { BLOCK_SHIFT = 3, BLOCK = 1 << BLOCK_SHIFT, CHUNK_BLOCKS = CHUNK_CELLS / (BLOCK * BLOCK) };

typedef struct footprint {
    nav_cell first; // of the block
    uint64_t cells; // a byte for each row
    const nav_watch *watch;
    struct footprint *next, **link;
} footprint;

struct nav_watch {
    record record;
    const char *label; // its key, unless it was given another
    nav_body body;     // the name of its profile lies after the points
    size_t point_count, footprint_count;
    nav_point *points; // in cell units
    footprint footprints[];
};

typedef struct {
    counted head;
    size_t count;
    uint64_t covered[CHUNK_BLOCKS]; // may hold cells that are no longer watched
    footprint *footprints[CHUNK_BLOCKS];
} watched_chunk;

struct nav_watches {
    nav_memory *memory;
    registry by_key;
    tree chunks;
};

static inline int block_number(int x, int y) {
    return (y & CHUNK_MASK) / BLOCK * BLOCK + (x & CHUNK_MASK) / BLOCK;
}
