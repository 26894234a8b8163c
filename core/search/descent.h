// A depth-first walk over a body's moves, which finds the cells that are the only way to others
// (Hopcroft and Tarjan, 1973). The moves must have their reverses, and links are not taken.
#pragma once

#include "search/task.h"

typedef struct {
    nav_cell cell;
    uint32_t order; // from 1, as the cells were entered
    uint32_t low;   // the least order that it, or a cell below it, has a move to
    int next_direction;
} descent_frame;

typedef struct {
    uint32_t *orders; // zeroed, for every cell of the grid, row by row
    bool takes_diagonals;
    uint32_t count; // of the cells entered
    ARRAY(descent_frame) stack;
} descent;

// Puts a cell on the stack, unless it has been there. The body stands on it.
void nav_descent_enter(nav_search *search, descent *walk, nav_cell cell);

// Goes down from the top of the stack until that cell has no new neighbour, and returns it; or NULL
// if the budget runs out. The cells below it are those entered since.
descent_frame *nav_descent_bottom(nav_search *search, descent *walk);

// Takes that cell off. Returns the one above, if every way to it and those below leads through
// that.
const descent_frame *nav_descent_leave(descent *walk);
