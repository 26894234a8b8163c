#include "moves/stencil.h"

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
ALWAYS_INLINE void close_under(stencil *result, map_reader *reader, barrier kind, int size,
                               nav_cell chunk_pos) {
    int cols = size - (kind == BARRIER_EAST), rows = size - (kind == BARRIER_SOUTH);
    wide_row blocked[STENCIL + NAV_MAX_BODY_CELLS];
    for (int y = 0; y < STENCIL + rows - 1; y++)
        blocked[y] = nav_near_walls(read_wall_row(reader, kind, chunk_pos, y - 1), 0, cols - 1);
    for (int y = 0; y < STENCIL; y++)
        for (int below = 0; below < rows; below++) result->open[y] &= ~blocked[y + below];
}

// A square moves like a point among the cells where it fits.
static void find_open(stencil *result, map_reader *reader, int size, nav_cell chunk_pos) {
    for (int y = 0; y < STENCIL; y++) result->open[y] = WHOLE_ROW;
    close_under(result, reader, BARRIER_WALL, size, chunk_pos);
    for (barrier kind = BARRIER_EAST; size > 1 && kind < barrier_kinds(reader->map); kind++)
        close_under(result, reader, kind, size, chunk_pos);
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

// Leaves the diagonals that lead to a neighbouring hexagon. Those repeat every two cells.
static void keep_hexagon_moves(stencil *result, nav_layout layout) {
    const wide_row odd_cols = WHOLE_ROW / 3; // the stencil begins with an odd column
    for (int direction = SOUTH_EAST; direction < WEST; direction += 2)
        for (int y = 0; y < STENCIL; y++)
            result->moves[direction][y] &=
                (has_step(layout, (nav_cell){1, y - 1}, direction) ? odd_cols : 0) |
                (has_step(layout, (nav_cell){0, y - 1}, direction) ? ~odd_cols : 0);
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

// Starts a disc's layout from what is known, and returns the part of the stencil that is left to
// do.
static box recall_layout(disc_layout *layout, const grid_body *body, nav_cell chunk_pos,
                         disc_history before) {
    const size_t skipped = offsetof(disc_layout, stands), size = sizeof *layout - skipped;
    box whole = {0, 0, STENCIL, STENCIL}, area = box_grown(before.changed, body->reach);
    if (!before.layout) {
        memset((char *)layout + skipped, 0, size);
        return whole;
    }
    memcpy((char *)layout + skipped, (const char *)before.layout + skipped, size);
    int32_t x = chunk_pos.col * CHUNK - 1, y = chunk_pos.row * CHUNK - 1;
    area = box_overlap(whole, (box){area.x0 - x, area.y0 - y, area.x1 - x, area.y1 - y});
    return box_is_empty(area) ? (box){0} : area;
}

int64_t nav_stencil_fill(stencil *result, map_reader *reader, const grid_body *body,
                         nav_cell chunk_pos, disc_history before) {
    const grid_body typical = nav_body_for_moves(body);
    body = &typical;
    int64_t work = 1500 + 100 * body->size;
    result->copies = copies_in(reader->map->floors, chunk_pos);
    find_open(result, reader, body->size, chunk_pos);
    box area = result->disc ? recall_layout(result->disc, body, chunk_pos, before) : (box){0};
    if (result->disc) work += nav_place_disc(result, reader, body, chunk_pos, area);
    find_forward_moves(result, body->rule);
    if (has_hexagons(reader->map)) keep_hexagon_moves(result, reader->map->layout.kind);
    if (result->disc) work += nav_narrow_disc_moves(result, reader, body, chunk_pos, area);
    mirror_moves(result);
    result->has_shut_sides = false;
    if (!reader->map->stats.has_shut_sides) return work;
    nav_remove_shut_moves(result, reader, body->rule, chunk_pos);
    if (result->disc) work += nav_remove_shut_disc_moves(result, reader, body, chunk_pos);
    return work + 5000;
}
