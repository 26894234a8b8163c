// Jump point search's pruning rules (Harabor and Grastien, 2011), stated over moves rather than
// walls, so that they hold for every body and corner rule. After a step into a cell, a turn is
// needed unless the cell before has a shorter way to the same place, or an equal one that takes its
// diagonal first. A copy from another floor counts as a turn too, since a scan must go on at its
// home.
#include "moves/move_masks.h"

#include <string.h>

enum { HERE = DIRECTIONS };

// The cells of row `y` whose neighbour towards `place` may move in `direction`.
ALWAYS_INLINE uint64_t moves_at(const stencil *source, int y, int place, int direction) {
    int dx = place == HERE ? 0 : DX[place], dy = place == HERE ? 0 : DY[place];
    return (uint64_t)(source->moves[direction][y + 1 + dy] >> (1 + dx));
}

ALWAYS_INLINE uint64_t copies_at(const stencil *source, int y) {
    return source->copies ? source->copies[y] : 0;
}

// `side` is -1 for left and 1 for right.
ALWAYS_INLINE uint64_t straight_turns(const stencil *source, int y, int ahead, int side) {
    int behind = opposite(ahead), slant = turned(ahead, side), across = turned(ahead, 2 * side);
    uint64_t slanted = moves_at(source, y, behind, slant);
    return (moves_at(source, y, HERE, across) & ~slanted) |
           (moves_at(source, y, HERE, slant) & ~(slanted & moves_at(source, y, across, ahead))) |
           (moves_at(source, y, HERE, turned(ahead, 3 * side)) &
            ~moves_at(source, y, behind, across));
}

ALWAYS_INLINE uint64_t diagonal_turns(const stencil *source, int y, int ahead, int side) {
    int straight = turned(ahead, side), back = turned(ahead, 3 * side);
    uint64_t once = moves_at(source, y, opposite(ahead), straight);
    uint64_t twice = once & moves_at(source, y, back, straight);
    return (moves_at(source, y, HERE, back) & ~once) |
           (moves_at(source, y, HERE, turned(ahead, 2 * side)) & ~twice);
}

ALWAYS_INLINE void fill_straight(jump_table *table, const stencil *source, int ahead) {
    uint64_t moves[CHUNK], turns[CHUNK], left[CHUNK], right[CHUNK];
    for (int y = 0; y < CHUNK; y++) {
        uint64_t entered = moves_at(source, y, opposite(ahead), ahead);
        moves[y] = moves_at(source, y, HERE, ahead);
        left[y] = entered & (straight_turns(source, y, ahead, -1) | copies_at(source, y));
        right[y] = entered & straight_turns(source, y, ahead, 1);
        turns[y] = left[y] | right[y];
    }
    nav_transpose_bits(DX[ahead] ? moves : left);
    nav_transpose_bits(DX[ahead] ? turns : right);
    scan_outcome next = {0, ALL_BITS};
    for (int i = 0; i < CHUNK; i++) {
        int line = DX[ahead] + DY[ahead] > 0 ? CHUNK_MASK - i : i;
        table->straight[ahead / 2][i] = (jump_line){left[i], right[i]};
        table->from[ahead / 2][line] = next &= moves[line];
        next |= (scan_outcome){turns[line], 0};
    }
    table->entering[ahead / 2] = next;
}

ALWAYS_INLINE void fill_diagonal(uint64_t turns[CHUNK], const stencil *source, int ahead) {
    for (int y = 0; y < CHUNK; y++)
        turns[y] = moves_at(source, y, opposite(ahead), ahead) &
                   (diagonal_turns(source, y, ahead, -1) | diagonal_turns(source, y, ahead, 1) |
                    copies_at(source, y));
}

const jump_table *nav_jumps_create(nav_memory *memory, const stencil *source) {
    uint64_t turns[4][CHUNK];
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) fill_diagonal(turns[i], source, 2 * i + 1);
    bool any = memcmp(turns, nav_no_turns, sizeof turns) != 0; // never under the default rule
    jump_table *table = counted_create(memory, sizeof *table + (any ? sizeof turns : 0), nav_free);
    if (!table) return NULL;
    table->turns = any ? memcpy(table + 1, turns, sizeof turns) : (const void *)nav_no_turns;
#pragma GCC unroll 4
    for (int i = 0; i < 4; i++) fill_straight(table, source, 2 * i);
    return table;
}
