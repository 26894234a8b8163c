#include "body/stencil.h"

#include <string.h>

static const wide_row WHOLE_ROW = ((wide_row)1 << STENCIL) - 1;

static wide_row stencil_part(wall_row walls, int offset) {
    int first = CHUNK - 1 + offset; // the bit of the stencil's first column
    wide_row low = (wide_row)walls.words[1] << 64 | walls.words[0];
    return (low >> first | (wide_row)walls.words[2] << (128 - first)) & WHOLE_ROW;
}

wide_row nav_near_walls(wall_row walls, int low, int high) {
    for (int covered = 1, by; covered <= high - low; covered += by) {
        by = MIN(covered, high - low + 1 - covered);
        walls.words[0] |= walls.words[0] >> by | walls.words[1] << (64 - by);
        walls.words[1] |= walls.words[1] >> by | walls.words[2] << (64 - by);
        walls.words[2] |= walls.words[2] >> by;
    }
    return stencil_part(walls, low);
}

// Closes the cells where a square would hold a barrier. Its own east and south sides may lie on
// one.
ALWAYS_INLINE void close_under(stencil *result, reader *cursor, barrier kind, int size,
                               nav_cell chunk) {
    int cols = size - (kind == BARRIER_EAST), rows = size - (kind == BARRIER_SOUTH);
    wide_row blocked[STENCIL + NAV_MAX_BODY_CELLS];
    for (int y = 0; y < STENCIL + rows - 1; y++)
        blocked[y] = nav_near_walls(read_wall_row(cursor, kind, chunk, y - 1), 0, cols - 1);
    for (int y = 0; y < STENCIL; y++)
        for (int below = 0; below < rows; below++) result->open[y] &= ~blocked[y + below];
}

// A square moves like a point among the cells where it fits.
static void find_open(stencil *result, reader *cursor, int size, nav_cell chunk) {
    for (int y = 0; y < STENCIL; y++) result->open[y] = WHOLE_ROW;
    close_under(result, cursor, BARRIER_WALL, size, chunk);
    for (barrier kind = BARRIER_EAST; size > 1 && kind < barrier_kinds(cursor->map); kind++)
        close_under(result, cursor, kind, size, chunk);
    memcpy(result->stands, result->open, sizeof result->stands);
}

static wide_row corner_allows(nav_diagonal rule, wide_row one_side, wide_row other_side) {
    if (rule == NAV_DIAGONAL_NO_CORNER_CUTTING) return one_side & other_side;
    if (rule == NAV_DIAGONAL_ONE_CORNER) return one_side | other_side;
    return rule == NAV_DIAGONAL_ALWAYS ? WHOLE_ROW : 0;
}

static void find_forward_moves(stencil *result, nav_diagonal rule) {
    for (int y = 0; y < STENCIL; y++) {
        wide_row here = result->stands[y], open = result->open[y];
        wide_row below = y + 1 < STENCIL ? result->stands[y + 1] : 0;
        wide_row open_below = y + 1 < STENCIL ? result->open[y + 1] : 0;
        result->moves[EAST][y] = here & here >> 1;
        result->moves[SOUTH_EAST][y] =
            here & below >> 1 & corner_allows(rule, open >> 1, open_below);
        result->moves[SOUTH][y] = here & below;
        result->moves[SOUTH_WEST][y] =
            here & below << 1 & corner_allows(rule, open << 1, open_below);
    }
}

static void mirror_moves(stencil *result) {
#pragma GCC unroll 4
    for (int direction = WEST; direction < DIRECTIONS; direction++)
        for (int y = 0; y < STENCIL; y++) {
            int there = y + DY[direction];
            result->moves[direction][y] =
                there < 0 ? 0 : beside(result->moves[opposite(direction)][there], DX[direction]);
        }
}

int64_t nav_stencil_fill(stencil *result, reader *cursor, const body *walker, nav_cell chunk) {
    int64_t work = 1500 + 100 * walker->size;
    find_open(result, cursor, walker->size, chunk);
    memset(result->off_centre, 0, sizeof result->off_centre);
    if (walker->kind == BODY_DISC) work += nav_place_disc(result, cursor, walker, chunk);
    find_forward_moves(result, walker->rule);
    if (walker->kind == BODY_DISC) work += nav_narrow_disc_moves(result, cursor, walker, chunk);
    mirror_moves(result);
    result->fenced = false;
    if (!surface_census(cursor->map)->fenced) return work;
    nav_fence_moves(result, cursor, walker->rule, chunk);
    if (walker->kind == BODY_DISC) work += nav_fence_disc_moves(result, cursor, walker, chunk);
    return work + 5000;
}
