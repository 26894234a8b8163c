// A set of cells within a box, as rows of bits for each chunk that holds any.
#pragma once

#include "base/arena.h"
#include "base/box.h"

// Zeroed, it is empty and can hold nothing.
typedef struct {
    box chunks;
    uint64_t **rows; // by `box_index` in `chunks`; NULL for a chunk with none
} cell_set;

// Makes an empty set that can hold the cells of `area`. False if memory runs out.
static inline bool cell_set_init(cell_set *set, arena *memory, box area) {
    *set = (cell_set){0};
    if (box_is_empty(area)) return true;
    set->rows = arena_take_zeroed(memory, box_area(chunks_of(area)) * sizeof *set->rows);
    if (set->rows) set->chunks = chunks_of(area);
    return set->rows;
}

// The rows of a chunk of the set, to write to. NULL if memory runs out.
static inline uint64_t *cell_set_rows(cell_set *set, arena *memory, nav_cell chunk_pos) {
    uint64_t **rows = &set->rows[box_index(set->chunks, chunk_pos)];
    if (UNLIKELY(!*rows)) *rows = arena_take_zeroed(memory, CHUNK * sizeof **rows);
    return *rows;
}

static inline void cell_set_add(cell_set *set, arena *memory, nav_cell cell) {
    uint64_t *rows = cell_set_rows(set, memory, chunk_of(cell));
    if (rows) rows[cell.row & CHUNK_MASK] |= bit(cell.col & CHUNK_MASK);
}

// The cells of a row, within one column of chunks.
static inline uint64_t cell_set_row(const cell_set *set, int32_t chunk_col, int32_t row) {
    nav_cell chunk_pos = {chunk_col, row >> CHUNK_SHIFT};
    const uint64_t *rows =
        box_holds(set->chunks, chunk_pos) ? set->rows[box_index(set->chunks, chunk_pos)] : NULL;
    return rows ? rows[row & CHUNK_MASK] : 0;
}

static inline bool cell_set_has(const cell_set *set, nav_cell cell) {
    return has_bit(cell_set_row(set, cell.col >> CHUNK_SHIFT, cell.row), cell.col & CHUNK_MASK);
}
