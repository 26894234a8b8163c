// What a range takes in on a grid with several floors. It passes through walls, as on any grid, but
// not through a floor. It keeps to a *storey*: the ground that is level with its centre, and the
// ground to which a straight line from there is led by ramps and stairs.
#pragma once

#include "map/floor_of_place.h"

// The centre of a range.
typedef struct {
    const nav_grid *grid;
    nav_point point; // flat
    float height;    // NaN if it is not known, which stands for the highest ground
} storey;

// `height` is a place's. The centre is put on the place's ground. It keeps `height` if the place is
// in a wall, or lies under some ground and an agent's height or more from any, as inside a large
// block. On a grid of one floor the result is zeroed.
storey nav_storey_at(const nav_grid *grid, nav_point flat, float height);

// By how much two heights are further apart than level ones may be, in cells.
static inline double rise_between(const nav_grid *grid, float a, float b) {
    double rise = fabs((double)a - b) - grid_floors(grid)->agent_height / 2;
    return rise > 0 ? rise / grid->def.cell_size : 0;
}

// The height at which the line from the centre reaches a flat point, or NaN if that is too far for
// a line to be followed. Adds its work to `*spent`.
float nav_storey_height(const storey *own, nav_point flat, int64_t *spent);

// Whether ground of some height at a flat point is on the storey.
bool nav_storey_holds(const storey *own, nav_point flat, float height, int64_t *spent);
