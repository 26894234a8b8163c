// The parts of finding a place's floor, which `nav_floor_near` puts together. The grid has several
// floors, and cells are flat.
#pragma once

#include "map/grid.h"

// Two heights are level if they differ by at most half an agent's. NaN is level with nothing.
static inline bool is_level(const floor_layout *floors, float a, float b) {
    return fabs((double)a - b) <= floors->agent_height / 2;
}

typedef struct {
    int floor;    // its home; 0 if there is no ground
    float height; // NaN if there is no ground
} floor_ground;

// The ground in a cell that is nearest to a height, or the highest for NaN.
floor_ground nav_nearest_ground(const nav_grid *grid, nav_cell cell, double height);

// A wall of one storey often has another storey's ground above or below it. So a place counts as in
// a wall if its own cell has no ground within an agent's height of it, and a cell nearby has ground
// that is level with it, unless the place is more likely in the air.
// Then `*beside` becomes the nearest such cell.
bool nav_is_in_storey_wall(const nav_grid *grid, nav_point point, float height, nav_cell *beside);
