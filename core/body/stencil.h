// Where a body stands and how it moves, in one chunk and the ring of cells around it. This is the
// only place where walls, bodies and the diagonal rule become moves; every kernel reads the result.
#pragma once

#include "body/body.h"

enum { STENCIL = CHUNK + 2 };

// Bit x + 1 of row y + 1 is the chunk's cell (x, y).
typedef unsigned __int128 wide_row;

// The point of a cell that routes use: 0 for the centre, or 1 + the direction of an edge midpoint
// or corner.
typedef uint8_t stance;

typedef struct {
    wide_row open[STENCIL], stands[STENCIL];
    wide_row moves[DIRECTIONS][STENCIL]; // the steps that may leave each cell
    wide_row off_centre[STENCIL];
    stance stances[STENCIL][STENCIL]; // only where `off_centre` is set
    bool fenced;                      // some side of these cells is shut
} stencil;

static inline nav_point stance_point(nav_cell cell, stance where) {
    nav_point centre = centre_of(cell);
    if (!where) return centre;
    return (nav_point){centre.x + 0.5 * DX[where - 1], centre.y + 0.5 * DY[where - 1]};
}

// Lines up with each cell its neighbour `dx` along the row.
static inline wide_row beside(wide_row row, int dx) {
    return dx > 0 ? row >> 1 : dx < 0 ? row << 1 : row;
}

// Returns the work that it took.
int64_t nav_stencil_fill(stencil *result, reader *cursor, const body *walker, nav_cell chunk);

// The barriers of a chunk's row and of those on either side.
typedef struct {
    uint64_t words[3];
} wall_row;

ALWAYS_INLINE wall_row read_wall_row(reader *cursor, barrier kind, nav_cell chunk, int y) {
    int32_t row = chunk.row * CHUNK + y;
    return (wall_row){{read_barriers(cursor, kind, chunk.col - 1, row),
                       read_barriers(cursor, kind, chunk.col, row),
                       read_barriers(cursor, kind, chunk.col + 1, row)}};
}

// The cells that have a wall from `low` to `high` cells east of them. Both are within 62 of zero.
wide_row nav_near_walls(wall_row walls, int low, int high);

// For a disc: sets `stands`, `off_centre` and `stances` from `open`.
int64_t nav_place_disc(stencil *result, reader *cursor, const body *walker, nav_cell chunk);

// Takes the moves east, south-east, south and south-west along which it does not fit.
int64_t nav_narrow_disc_moves(stencil *result, reader *cursor, const body *walker, nav_cell chunk);

// Takes the moves that a shut side forbids, and sets `fenced`.
void nav_fence_moves(stencil *result, reader *cursor, nav_diagonal rule, nav_cell chunk);

// Does so for a disc's steps that are off the centres, and so may cross other sides.
int64_t nav_fence_disc_moves(stencil *result, reader *cursor, const body *walker, nav_cell chunk);
