// The check of a shape that a caller passes in.
#pragma once

#include "base/input.h"
#include "map/grid.h"

nav_result nav_check_shape(nav_search *search, const nav_grid *grid, const nav_shape *shape);

// Only profiles that have the grid's heights take shapes with heights.
nav_result nav_check_shape_profile(nav_search *search, const nav_grid *grid, const nav_shape *shape,
                                   const char *profile);
