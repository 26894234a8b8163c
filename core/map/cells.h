// The costs of one chunk, in the smallest form that holds them.
#pragma once

#include "base/box.h"
#include "base/tree.h"

// Totals over the cells of a chunk, a branch of the chunk tree or a whole map.
typedef struct {
    uint32_t walkable;
    uint32_t corners;         // convex wall corners, which measure clutter
    uint32_t squares;         // of 2x2 open cells, which measure room
    float min_cost, max_cost; // INFINITY and 0 if nothing is open
    float max_climb;          // between neighbours that no cliff parts
    bool has_shut_sides;      // some side of a cell cannot be crossed
    bool one_way;             // some side can be crossed in one direction only
    size_t bytes;
} cell_stats;

typedef enum { CELLS_ONE_COST, CELLS_BYTES, CELLS_FLOATS } cells_form;

typedef struct {
    counted head;
    cell_stats stats; // with CELLS_ONE_COST, `max_cost` is the cost even while it is being painted
    cells_form form;
    uint64_t open[CHUNK];
    _Alignas(float) uint8_t costs[]; // by `index_in_chunk`; 0 on walls
} cell_block;

extern const cell_block nav_wall_cells, nav_plain_cells;

static inline const float *cells_floats(const cell_block *block) {
    return (const float *)(const void *)block->costs;
}

// The cost of a cell that is open, by `index_in_chunk`.
static inline float cells_open_cost(const cell_block *block, int index) {
    if (block->form == CELLS_ONE_COST) return block->stats.max_cost;
    return block->form == CELLS_BYTES ? (float)block->costs[index] : cells_floats(block)[index];
}

static inline bool cells_is_open(const cell_block *block, int x, int y) {
    return has_bit(block->open[y & CHUNK_MASK], x & CHUNK_MASK);
}

static inline float cells_cost(const cell_block *block, int x, int y) {
    return cells_is_open(block, x, y) ? cells_open_cost(block, index_in_chunk(x, y)) : 0;
}

// The least and the greatest cost of the open cells of a tile.
typedef struct {
    float least, most;
} cost_range;

// The bytes of `costs` that hold the cells. Unless those are none, the tiles' ranges follow them.
static inline size_t cost_bytes(cells_form form) {
    return CHUNK_CELLS * (form == CELLS_FLOATS ? sizeof(float) : form == CELLS_BYTES);
}

// Of a sealed block, by `tile_number`. For a tile with no open cell both costs are 0, or that of a
// block of one cost.
static inline cost_range tile_cost_range(const cell_block *block, int tile) {
    if (block->form == CELLS_ONE_COST)
        return (cost_range){block->stats.max_cost, block->stats.max_cost};
    return ((const cost_range *)(const void *)(block->costs + cost_bytes(block->form)))[tile];
}

// Gives `cost` to the cells `mask` of a row, first copying the block if it is shared or too narrow
// for that cost. False if memory runs out.
bool nav_cells_paint(nav_memory *memory, const cell_block **block, int y, uint64_t mask,
                     float cost);

// The same with a cost for each cell of the row.
bool nav_cells_write(nav_memory *memory, const cell_block **block, int y, uint64_t mask,
                     const float costs[CHUNK]);

// The same with the costs of another block.
bool nav_cells_copy(nav_memory *memory, const cell_block **block, int y, uint64_t mask,
                    const cell_block *source);

// Ends the painting: takes the statistics, and shrinks or shares the block if it can.
void nav_cells_seal(nav_memory *memory, const cell_block **block);

// Which of the cells `mask` of a row, open in both blocks, cost more in `high` than in `low`.
uint64_t nav_cells_dearer(const cell_block *high, const cell_block *low, int y, uint64_t mask);

// The cells of a row whose costs differ.
uint64_t nav_cells_differing(const cell_block *a, const cell_block *b, int y);
