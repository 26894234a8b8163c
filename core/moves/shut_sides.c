// A cell's side is shut by its exits or by a cliff. This file finds the moves that shut sides
// forbid, and where they stop a line. Both follow one rule, so every step of a route passes a cast.
#include "moves/cast.h"
#include "moves/stencil.h"

// Whether a diagonal may be taken, from whether each way round by two straight steps is free and
// whether the cell on that way is open.
#define MAY_SLANT(rule, free_a, free_b, open_a, open_b)                                            \
    ((rule) == NAV_DIAGONAL_ALWAYS       ? (free_a) | (free_b)                                     \
     : (rule) == NAV_DIAGONAL_ONE_CORNER ? ((free_a) & (open_a)) | ((free_b) & (open_b))           \
                                         : (free_a) & (free_b))

static bool gather_free(map_reader *reader, nav_cell chunk_pos,
                        wide_row free[DIRECTIONS][STENCIL]) {
    wide_row any = 0;
    for (int y = 0; y < STENCIL; y++) {
        int32_t row = chunk_pos.row * CHUNK + y - 1;
        const edge_block *edges[3];
        for (int i = 0; i < 3; i++)
            edges[i] =
                read_chunk(reader, (nav_cell){chunk_pos.col + i - 1, row >> CHUNK_SHIFT})->edges;
        for (int direction = 0; direction < DIRECTIONS; direction++) {
            wall_row shut;
            for (int i = 0; i < 3; i++) shut.words[i] = edges[i]->shut[direction][row & CHUNK_MASK];
            free[direction][y] = ~nav_near_walls(shut, 0, 0);
            any |= ~free[direction][y];
        }
    }
    return any;
}

static wide_row toward(const wide_row rows[STENCIL], int y, int direction) {
    y += DY[direction];
    return y >= 0 && y < STENCIL ? beside(rows[y], DX[direction]) : 0;
}

void nav_remove_shut_moves(stencil *result, map_reader *reader, nav_diagonal rule,
                           nav_cell chunk_pos) {
    wide_row free[DIRECTIONS][STENCIL];
    result->has_shut_sides = gather_free(reader, chunk_pos, free);
    for (int direction = 0; direction < DIRECTIONS && result->has_shut_sides; direction++) {
        int a = turned(direction, -1), b = turned(direction, 1);
        for (int y = 0; y < STENCIL; y++) {
            result->moves[direction][y] &= free[direction][y];
            if (is_diagonal(direction))
                result->moves[direction][y] &= MAY_SLANT(
                    rule, free[a][y] & toward(free[b], y, a), free[b][y] & toward(free[a], y, b),
                    toward(result->open, y, a), toward(result->open, y, b));
        }
    }
}

bool nav_is_side_shut(map_reader *reader, nav_cell cell, int direction, bool ignores_cliffs) {
    const map_chunk *chunk = read_chunk(reader, chunk_of(cell));
    if (ignores_cliffs && (!chunk->exits || is_diagonal(direction))) return false;
    const uint64_t *rows =
        ignores_cliffs ? chunk->exits->shut[direction / 2] : chunk->edges->shut[direction];
    return has_bit(rows[cell.row & CHUNK_MASK], cell.col & CHUNK_MASK);
}

ALWAYS_INLINE bool may_pass(map_reader *reader, nav_diagonal rule, nav_cell from, nav_cell to,
                            bool ignores_cliffs) {
    if (same_cell(from, to)) return true;
    int direction = direction_between(from, to), a = turned(direction, -1),
        b = turned(direction, 1);
    if (nav_is_side_shut(reader, from, direction, ignores_cliffs)) return false;
    if (!is_diagonal(direction)) return true;
    int free_a = !nav_is_side_shut(reader, from, a, ignores_cliffs) &&
                 !nav_is_side_shut(reader, stepped(from, a), b, ignores_cliffs);
    int free_b = !nav_is_side_shut(reader, from, b, ignores_cliffs) &&
                 !nav_is_side_shut(reader, stepped(from, b), a, ignores_cliffs);
    int open_a = read_cost(reader, stepped(from, a)) > 0,
        open_b = read_cost(reader, stepped(from, b)) > 0;
    // With no shut side about, only walls could bar the step, and the cast tests those.
    return (free_a && free_b) || MAY_SLANT(rule, free_a, free_b, open_a, open_b);
}

ALWAYS_INLINE double exit_share(map_reader *reader, nav_diagonal rule, nav_point from, nav_point to,
                                bool ignores_cliffs) {
    cell_walk walk = nav_walk_begin(from, to);
    nav_cell last = walk.cell;
    for (; nav_walk_next(&walk); last = walk.cell)
        if (!may_pass(reader, rule, last, walk.cell, ignores_cliffs)) return walk.entered;
    return may_pass(reader, rule, last, cell_holding(to), ignores_cliffs) ? INFINITY : 1;
}

double nav_exit_share(map_reader *reader, nav_diagonal rule, nav_point from, nav_point to) {
    return exit_share(reader, rule, from, to, false);
}

double nav_exit_share_over_cliffs(map_reader *reader, nav_diagonal rule, nav_point from,
                                  nav_point to) {
    return exit_share(reader, rule, from, to, true);
}
