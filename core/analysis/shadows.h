// Shadow casting: one pass outwards from a point, which finds the cells that no wall or shut side
// hides from it.
#pragma once

#include "analysis/cell_set.h"
#include "moves/sight_line.h"

// The directions between two slopes, which are sideways over forwards.
typedef struct {
    double low, high;
} slope_span;

typedef ARRAY(slope_span) span_list;

typedef struct {
    sight_rules *rules;
    nav_point eye;
    double range;
    box area;      // on the grid; it holds all in range
    double margin; // slopes nearer to each other than this may be equal
    bool marks_walls;
    cell_set lit;      // open cells whose centre is in sight or may be, and walls that light meets
    cell_set doubtful; // those of the open ones that only a line can decide
    int heading;       // of the quarter in hand: EAST, SOUTH, WEST or NORTH
    int32_t depth;     // lines of cells done in it
    span_list spans, next_spans, shadows;
} shadow_cast;

// The members up to `marks_walls` are set, and `eye` is on the grid.
nav_result nav_shadows_begin(nav_search *search, shadow_cast *cast);
nav_result nav_shadows_step(nav_search *search, shadow_cast *cast);
