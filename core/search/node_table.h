// Finds a cell's search node, for the solvers that keep one for each cell that they reach.
#pragma once

#include "moves/view.h"

// The node numbers of one chunk. Only those of the cells in `seen` are set.
typedef struct node_table {
    uint64_t seen[CHUNK];
    uint32_t numbers[CHUNK_CELLS];
} node_table;

// The place of a cell's node number, or NULL if memory runs out. `known` says if it is set.
static inline uint32_t *node_slot(grid_view *view, search_chunk *chunk, int x, int y, bool *known) {
    if (UNLIKELY(!chunk->nodes)) {
        if (!(chunk->nodes = arena_take(&view->scratch, sizeof(node_table)))) return NULL;
        memset(chunk->nodes->seen, 0, sizeof chunk->nodes->seen);
    }
    *known = has_bit(chunk->nodes->seen[y], x);
    return &chunk->nodes->numbers[y * CHUNK + x];
}
