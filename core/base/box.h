// Rectangles of cells, the eight directions, and the chunks and tiles that a grid is cut into.
#pragma once

#include "base/bits.h"
#include "nav/geometry.h"

enum {
    CHUNK_SHIFT = 6, // a chunk is the unit of sharing, and its row is one word
    CHUNK = 1 << CHUNK_SHIFT,
    CHUNK_MASK = CHUNK - 1,
    CHUNK_CELLS = CHUNK * CHUNK,
    TILE_SHIFT = 4, // a tile is the unit of sweeping, and its row is one vector
    TILE = 1 << TILE_SHIFT,
    TILE_MASK = TILE - 1,
    TILE_CELLS = TILE * TILE,
    CHUNK_TILES = CHUNK_CELLS / TILE_CELLS,
};

enum { EAST, SOUTH_EAST, SOUTH, SOUTH_WEST, WEST, NORTH_WEST, NORTH, NORTH_EAST, DIRECTIONS };
static const int DX[DIRECTIONS] = {1, 1, 0, -1, -1, -1, 0, 1};
static const int DY[DIRECTIONS] = {0, 1, 1, 1, 0, -1, -1, -1};

// Turns clockwise by eighths.
static inline int turned(int direction, int eighths) {
    return (direction + eighths) & 7;
}

static inline int opposite(int direction) {
    return turned(direction, 4);
}

static inline bool is_diagonal(int direction) {
    return direction & 1;
}

static inline int sign(int value) {
    return (value > 0) - (value < 0);
}

// The direction in which two different cells on a row, column or diagonal lie.
static inline int direction_between(nav_cell from, nav_cell to) {
    static const int8_t by_sign[] = {NORTH_WEST, NORTH,      NORTH_EAST, WEST,      EAST,
                                     EAST,       SOUTH_WEST, SOUTH,      SOUTH_EAST};
    return by_sign[4 + 3 * sign(to.row - from.row) + sign(to.col - from.col)];
}

static inline nav_cell stepped(nav_cell cell, int direction) {
    return (nav_cell){cell.col + DX[direction], cell.row + DY[direction]};
}

static inline bool same_cell(nav_cell a, nav_cell b) {
    return a.col == b.col && a.row == b.row;
}

static inline nav_cell chunk_of(nav_cell cell) {
    return (nav_cell){cell.col >> CHUNK_SHIFT, cell.row >> CHUNK_SHIFT};
}

static inline bool in_same_chunk(nav_cell a, nav_cell b) {
    return !(((a.col ^ b.col) | (a.row ^ b.row)) & ~CHUNK_MASK);
}

// The first cell of the tile that holds a cell.
static inline nav_cell tile_start(nav_cell cell) {
    return (nav_cell){cell.col & ~TILE_MASK, cell.row & ~TILE_MASK};
}

// Which of its chunk's tiles holds a cell.
static inline int tile_number(int x, int y) {
    return (y & CHUNK_MASK) >> TILE_SHIFT << 2 | (x & CHUNK_MASK) >> TILE_SHIFT;
}

static inline int index_in_tile(int x, int y) {
    return (y & TILE_MASK) << TILE_SHIFT | (x & TILE_MASK);
}

// Per-cell arrays of a chunk are stored tile by tile.
static inline int index_in_chunk(int x, int y) {
    return tile_number(x, y) * TILE_CELLS + index_in_tile(x, y);
}

// From (x0, y0) up to but not including (x1, y1).
typedef struct {
    int32_t x0, y0, x1, y1;
} box;

static inline bool box_is_empty(box a) {
    return a.x0 >= a.x1 || a.y0 >= a.y1;
}

static inline bool box_holds(box a, nav_cell cell) {
    return cell.col >= a.x0 && cell.col < a.x1 && cell.row >= a.y0 && cell.row < a.y1;
}

static inline box box_of_cell(nav_cell cell) {
    return (box){cell.col, cell.row, cell.col + 1, cell.row + 1};
}

static inline box box_of_chunk(nav_cell chunk_pos) {
    int32_t x = chunk_pos.col * CHUNK, y = chunk_pos.row * CHUNK;
    return (box){x, y, x + CHUNK, y + CHUNK};
}

static inline box box_overlap(box a, box b) {
    return (box){MAX(a.x0, b.x0), MAX(a.y0, b.y0), MIN(a.x1, b.x1), MIN(a.y1, b.y1)};
}

static inline bool boxes_meet(box a, box b) {
    return !box_is_empty(box_overlap(a, b));
}

static inline box box_union(box a, box b) {
    if (box_is_empty(a)) return b;
    if (box_is_empty(b)) return a;
    return (box){MIN(a.x0, b.x0), MIN(a.y0, b.y0), MAX(a.x1, b.x1), MAX(a.y1, b.y1)};
}

static inline box box_grown(box a, int32_t by) {
    return box_is_empty(a) ? a : (box){a.x0 - by, a.y0 - by, a.x1 + by, a.y1 + by};
}

// The box around the set bits of a row, whose bit 0 is the cell `first`.
static inline box box_of_bits(nav_cell first, uint64_t bits) {
    if (!bits) return (box){0};
    return (box){first.col + lowest_bit(bits), first.row, first.col + highest_bit(bits) + 1,
                 first.row + 1};
}

// The squares of 2^`shift` cells that a box meets, as a box of squares.
static inline box box_coarsened(box a, int shift) {
    if (box_is_empty(a)) return (box){0};
    return (box){a.x0 >> shift, a.y0 >> shift, ((a.x1 - 1) >> shift) + 1,
                 ((a.y1 - 1) >> shift) + 1};
}

static inline box chunks_of(box cells) {
    return box_coarsened(cells, CHUNK_SHIFT);
}

static inline box cells_of_chunks(box chunks) {
    return (box){chunks.x0 * CHUNK, chunks.y0 * CHUNK, chunks.x1 * CHUNK, chunks.y1 * CHUNK};
}

static inline size_t box_area(box a) {
    return box_is_empty(a) ? 0 : (size_t)(a.x1 - a.x0) * (size_t)(a.y1 - a.y0);
}

// A box's cells are numbered row by row.
static inline nav_cell box_cell(box a, size_t index) {
    size_t width = (size_t)(a.x1 - a.x0);
    return (nav_cell){a.x0 + (int32_t)(index % width), a.y0 + (int32_t)(index / width)};
}

static inline size_t box_index(box a, nav_cell cell) {
    return (size_t)(cell.row - a.y0) * (size_t)(a.x1 - a.x0) + (size_t)(cell.col - a.x0);
}

static inline nav_rect rect_of_box(box a) {
    return box_is_empty(a) ? (nav_rect){0} : (nav_rect){a.x0, a.y0, a.x1 - a.x0, a.y1 - a.y0};
}
