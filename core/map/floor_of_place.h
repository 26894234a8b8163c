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

// Moves a point in a storey's wall onto the nearest ground beside it, and leaves any other point as
// it is. Whatever walks from such a point must start there, since the floor that holds that ground
// may hold another storey's in the wall's cell.
nav_point nav_leave_storey_wall(const nav_grid *grid, nav_point point, float height);
