// The ground as a surface, where cells have heights.
#pragma once

#include "map/grid.h"

// The height at a point in an open cell, blended between the four nearest cells' centres. A wall,
// or a cell beyond a cliff, takes no part.
float nav_ground_height(map_reader *reader, nav_point point);
