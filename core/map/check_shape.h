// The check of a shape that a caller passes in.
#pragma once

#include "base/input.h"
#include "map/grid.h"

nav_result nav_check_shape(nav_search *search, const nav_grid *grid, const nav_shape *shape);
