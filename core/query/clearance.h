// The distance from each cell of a window to the nearest wall, wherever on the map that is.
#pragma once

#include "moves/grid_task.h"

// For the columns of one chunk, the rows of the nearest walls above and below the current row.
typedef struct {
    int32_t above[CHUNK], below[CHUNK]; // a wall in the row itself is below
    int32_t nearest_above, nearest_below;
} column_walls;

typedef struct {
    box window;
    box band; // holds the nearest wall of every cell of the window, in whole columns of chunks
    float *values;
    column_walls *columns;
    int32_t row;                   // the current one
    int32_t next_chunk, next_cell; // of that row: to find the walls of, and to look for thin ones
    bool is_measured;              // that row, apart from thin walls
    int32_t *outer;                // the columns on one side of the window that count
    // The lower envelope of a row's parabolas.
    double *heights, *starts;
    int32_t *apexes, count;
} clearance_transform;

// `window` lies within the map of the search's view.
void nav_clearance_begin(nav_search *search, clearance_transform *state, box window, float *values);
nav_result nav_clearance_step(nav_search *search, clearance_transform *state);
