// How an edit changed one chunk.
#pragma once

#include "map/grid.h"

typedef struct {
    box cells, walls; // around the cells that changed at all, and those that opened or closed
    bool cheaper, dearer, reshaped;
    uint64_t increased[CHUNK], sloped[CHUNK];
} difference;

// Compares the chunks within `own->dirty`. `found` starts zeroed.
void nav_compare_chunks(const profile_map *map, const map_chunk *old, const map_chunk *own,
                        difference *found);

// Notes in `own` what got dearer, and forgets the edits up to `horizon`. False if memory runs out.
bool nav_log_difference(const nav_grid *grid, map_chunk *own, const difference *found,
                        uint64_t horizon);
