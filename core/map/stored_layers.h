// What the readers of a chunk's stored layers share.
#pragma once

#include "map/chunk.h"

// The sides by which a cell may be left, as they were set.
static inline uint8_t chunk_exits(const map_chunk *chunk, nav_cell cell) {
    unsigned sides = NAV_EXIT_ALL;
    for (int side = 0; chunk->exits && side < 4; side++)
        sides ^= (unsigned)has_bit(chunk->exits->shut[side][cell.row & CHUNK_MASK],
                                   cell.col & CHUNK_MASK)
                 << side;
    return (uint8_t)sides;
}

// Whether two sealed blocks hold the same costs in the same form.
bool nav_cells_equal(const cell_block *a, const cell_block *b);
