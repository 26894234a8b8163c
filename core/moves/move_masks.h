// One body's moves in one chunk, with the tables that the solvers and the regions derive from them.
// All are made on first use and never change.
#pragma once

#include "moves/stencil.h"

typedef const uint64_t (*move_planes)[CHUNK]; // by direction, then by row

typedef struct {
    counted head;
    uint64_t stands[CHUNK];
    uint64_t moves[DIRECTIONS][CHUNK];
    move_planes entries; // the directions that each cell may be entered from; NULL if as `moves`
    const disc_layout *disc; // NULL for other bodies, and on open ground
    lazy jumps, labels, directions;
    lazy tiled[2]; // of `moves` and of `entries`
} move_masks;

extern const move_masks nav_closed_masks;

// A lane is one row or column, in one direction of travel. These are the cells where an optimal
// path may have to turn left or right.
typedef struct {
    uint64_t left, right;
} jump_line;

// How a straight scan along each lane ends, as a bit for each lane: it finds a jump point in this
// chunk, or it leaves the chunk. With neither bit, it hits a wall.
enum { TURNING, LEAVING };
typedef uint64_t scan_outcome __attribute__((vector_size(16)));

// These are by direction / 2.
typedef struct {
    counted head;
    const uint64_t (*turns)[CHUNK]; // by row, for the diagonals: any turn at all
    scan_outcome entering[4];       // from the line before the chunk
    scan_outcome from[4][CHUNK];    // by column (east, west) or row
    jump_line straight[4][CHUNK];   // by lane
} jump_table;

// The moves of one tile, together in the cache: north and south row by row, and the others column
// by column.
typedef struct {
    uint16_t straight[4][TILE], diagonal[4][TILE]; // by direction / 2
} tile_moves;

typedef struct {
    counted head;
    tile_moves tiles[CHUNK_TILES];
} tiled_moves;

// The moves cell by cell, with a bit for each direction.
typedef struct {
    counted head;
    uint8_t rows[CHUNK][CHUNK];
} direction_table;

// Moves that leave the chunk from one piece of it.
typedef struct {
    int8_t x, y;    // the first cell that they enter, relative to the chunk
    uint8_t count;  // how many such cells follow one another
    bool southward; // or else eastward
    uint16_t label;
} border_crossing;

// The connected pieces of a chunk. A run is a stretch of a row that moves join.
typedef struct {
    counted head;
    uint16_t count;
    uint16_t border_count; // the labels below this touch the chunk's border
    uint16_t crossing_count;
    const border_crossing *crossings; // eastward and southward; a move counts both ways here
    uint64_t run_starts[CHUNK];
    uint16_t first_run[CHUNK];
    uint16_t run_labels[]; // absent if `count` is 1
} label_table;

static inline uint16_t label_at(const label_table *labels, int x, int y) {
    if (labels->count <= 1) return 0;
    y &= CHUNK_MASK;
    int runs = count_bits(labels->run_starts[y] << (CHUNK_MASK - (x & CHUNK_MASK)));
    return labels->run_labels[labels->first_run[y] + runs - 1];
}

static inline bool masks_stands(const move_masks *masks, nav_cell cell) {
    return has_bit(masks->stands[cell.row & CHUNK_MASK], cell.col & CHUNK_MASK);
}

static inline move_planes masks_planes(const move_masks *masks, bool backward) {
    return backward && masks->entries ? masks->entries : masks->moves;
}

static inline bool masks_allows(const move_masks *masks, nav_cell cell, int direction) {
    return has_bit(masks->moves[direction][cell.row & CHUNK_MASK], cell.col & CHUNK_MASK);
}

static inline route_offset masks_offset(const move_masks *masks, nav_cell cell) {
    int x = (cell.col & CHUNK_MASK) + 1, y = (cell.row & CHUNK_MASK) + 1;
    return masks->disc ? masks->disc->route_offsets[y][x] : 0;
}

static inline nav_point masks_point(const move_masks *masks, nav_cell cell) {
    return offset_point(cell, masks_offset(masks, cell));
}

// These return a new reference, which may be to a constant, or NULL if memory runs out.
const move_masks *nav_masks_create(nav_memory *memory, const stencil *source, nav_diagonal rule);
const jump_table *nav_jumps_create(nav_memory *memory, const stencil *source);
const tiled_moves *nav_tiled_moves_create(nav_memory *memory, move_planes moves);
const direction_table *nav_directions_create(nav_memory *memory, move_planes moves);
const label_table *nav_labels_create(nav_memory *memory, const move_masks *masks);

// Writes one row of a `direction_table`.
void nav_list_directions(move_planes moves, int y, uint8_t row[CHUNK]);

// No cell, on any diagonal.
extern const uint64_t nav_no_turns[4][CHUNK];
