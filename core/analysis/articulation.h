// A depth-first walk over a body's moves, which finds articulation points: the cells that are the
// only way to others (Hopcroft and Tarjan, 1973). The moves must have their reverses, and links are
// not taken.
#pragma once

#include "moves/grid_task.h"

typedef struct {
    nav_cell cell;
    uint32_t order; // from 1, as the cells were entered
    uint32_t low;   // the least order that it, or a cell below it, has a move to
    int next_direction;
} dfs_frame;

typedef struct {
    uint32_t *orders; // zeroed, for every cell of the grid, row by row
    bool takes_diagonals;
    uint32_t count; // of the cells entered
    ARRAY(dfs_frame) stack;
} articulation_search;

// Puts a cell on the stack, unless it has been there. The body stands on it.
void nav_articulation_push(nav_search *search, articulation_search *walk, nav_cell cell);

// Goes down from the top of the stack until that cell has no new neighbour, and returns it; or NULL
// if the budget runs out. The cells below it are those entered since.
dfs_frame *nav_articulation_descend(nav_search *search, articulation_search *walk);

// Takes the top cell off the stack. Returns its parent if every way to that cell and those below it
// leads through the parent; else NULL.
const dfs_frame *nav_articulation_pop(articulation_search *walk);
