// The subgoals of a baked terrain, and the legs that lead to them.
//
// A leg takes its diagonal steps first and then goes straight on; with no diagonals, it goes along
// the row first. A subgoal is a cell where a cheapest route may have to turn in any other way, or
// the end of a link. So some cheapest route between any two cells is a chain of legs and links that
// meet at subgoals (Uras, Koenig and Hernandez, "Subgoal Graphs for Optimal Pathfinding in
// Eight-Neighbor Grids", 2013).
#pragma once

#include "base/arena.h"
#include "base/box.h"
#include "search/units.h"

// Each cell has a jump for each direction: how many steps lead to the next cell of interest or to
// the last one before a wall, up to JUMP_STEPS. Of interest are subgoals and, along the first part
// of a leg, the cells from which the second part reaches one. JUMP_FINDS says that there is such a
// cell ahead.
//
// A finished bake passes over the subgoals that give a route from that direction no reason to turn
// and have nothing of interest beyond them. Along a slanted wall that is nearly all of them.
enum { JUMP_STEPS = 0x7f, JUMP_FINDS = 0x80 };

// Which of 64 cells are subgoals. Subgoals are numbered in the order of their cells.
typedef struct {
    uint64_t cells;
    uint32_t first_number;
} subgoal_word;

// Cells are indexed as by `box_index`.
typedef struct {
    box bounds;
    bool has_diagonals;
    uint8_t (*jumps)[DIRECTIONS];
    subgoal_word *words;
} subgoal_grid;

// A leg or link that ends at a subgoal. Its weight is in the units of units.h.
typedef struct {
    uint32_t subgoal, weight;
} subgoal_edge;

typedef ARRAY(subgoal_edge) subgoal_edges;

static inline bool is_subgoal(const subgoal_grid *grid, size_t index) {
    return has_bit(grid->words[index / 64].cells, (int)(index % 64));
}

static inline uint32_t subgoal_number(const subgoal_grid *grid, size_t index) {
    const subgoal_word *word = &grid->words[index / 64];
    return word->first_number + (uint32_t)count_bits(word->cells & (bit((int)(index % 64)) - 1));
}

// What one step adds to a cell's index.
static inline size_t index_step(const subgoal_grid *grid, int direction) {
    return (size_t)(DY[direction] * (grid->bounds.x1 - grid->bounds.x0) + DX[direction]);
}

// Whether a leg may begin in this direction and then turn.
static inline bool is_first_part(const subgoal_grid *grid, int direction) {
    return grid->has_diagonals ? is_diagonal(direction) : !DY[direction];
}

// How many eighths a leg turns by, to either side.
static inline int leg_turn(const subgoal_grid *grid) {
    return grid->has_diagonals ? 1 : 2;
}

// Where the leg between two cells turns.
static inline nav_cell leg_corner(const subgoal_grid *grid, nav_cell from, nav_cell to) {
    if (!grid->has_diagonals) return (nav_cell){to.col, from.row};
    int dx = to.col - from.col, dy = to.row - from.row;
    int slant = MIN(__builtin_abs(dx), __builtin_abs(dy));
    return (nav_cell){from.col + (dx < 0 ? -slant : slant), from.row + (dy < 0 ? -slant : slant)};
}

// Appends the legs from a cell that end at the first subgoal of interest on their way.
void nav_subgoal_legs(const subgoal_grid *grid, nav_cell from, arena *scratch, subgoal_edges *legs);

bool nav_subgoal_leg_is_open(const subgoal_grid *grid, nav_cell from, nav_cell to);
