// Where a body stands and how it moves, in one chunk and the ring of cells around it. This is the
// only place where walls, bodies and the diagonal rule become moves; every solver reads the result.
#pragma once

#include "moves/body.h"

enum { STENCIL = CHUNK + 2 };

// Bit x + 1 of row y + 1 is the chunk's cell (x, y).
typedef unsigned __int128 wide_row;

// The point of a cell that routes use: 0 for the centre, or 1 + the direction of an edge midpoint
// or corner.
typedef uint8_t route_offset;

// The slow part of a disc's stencil: where it stands, and along which steps it fits. Shut sides are
// not yet taken into account.
typedef struct {
    counted head;
    wide_row stands[STENCIL], off_centre[STENCIL];
    wide_row steps[WEST][STENCIL]; // east, south-east, south and south-west
    route_offset route_offsets[STENCIL][STENCIL];
} disc_layout;

// A disc's layout in an earlier revision of a chunk, or NULL, and the cells that changed since.
typedef struct {
    const disc_layout *layout;
    box changed;
} disc_history;

typedef struct {
    wide_row open[STENCIL], stands[STENCIL];
    wide_row moves[DIRECTIONS][STENCIL]; // the steps that may leave each cell
    bool has_shut_sides;                 // some side of these cells is shut
    disc_layout *disc;                   // the caller's, for a disc wider than a cell; else NULL
    const uint64_t *copies;              // the chunk's rows of copies from other floors, or NULL
} stencil;

static inline nav_point offset_point(nav_cell cell, route_offset where) {
    nav_point centre = centre_of(cell);
    if (!where) return centre;
    return (nav_point){centre.x + 0.5 * DX[where - 1], centre.y + 0.5 * DY[where - 1]};
}

// Lines up with each cell its neighbour `dx` along the row.
static inline wide_row beside(wide_row row, int dx) {
    return dx > 0 ? row >> 1 : dx < 0 ? row << 1 : row;
}

// Fills a stencil, whose `disc` is set, for a body and a chunk. It and the functions below return
// the work units spent.
int64_t nav_stencil_fill(stencil *result, map_reader *reader, const grid_body *body,
                         nav_cell chunk_pos, disc_history before);

// The barriers of a chunk's row and of those on either side.
typedef struct {
    uint64_t words[3];
} wall_row;

ALWAYS_INLINE wall_row read_wall_row(map_reader *reader, barrier kind, nav_cell chunk_pos, int y) {
    int32_t row = chunk_pos.row * CHUNK + y;
    return (wall_row){{read_barriers(reader, kind, chunk_pos.col - 1, row),
                       read_barriers(reader, kind, chunk_pos.col, row),
                       read_barriers(reader, kind, chunk_pos.col + 1, row)}};
}

// The cells that have a wall from `low` to `high` cells east of them. Both are within 62 of zero.
wide_row nav_near_walls(wall_row walls, int low, int high);

// For a disc, these work out its layout within `area`, which counts in the stencil's cells, and
// take the rest as it is. The first sets `stands` from `open`.
int64_t nav_place_disc(stencil *result, map_reader *reader, const grid_body *body,
                       nav_cell chunk_pos, box area);

// The second removes the moves east, south-east, south and south-west along which a disc does not
// fit.
int64_t nav_narrow_disc_moves(stencil *result, map_reader *reader, const grid_body *body,
                              nav_cell chunk_pos, box area);

// Removes the moves that a shut side forbids, and sets `has_shut_sides`.
void nav_remove_shut_moves(stencil *result, map_reader *reader, nav_diagonal rule,
                           nav_cell chunk_pos);

// Removes those of a disc's steps between points off the centres, which may cross other sides.
int64_t nav_remove_shut_disc_moves(stencil *result, map_reader *reader, const grid_body *body,
                                   nav_cell chunk_pos);
