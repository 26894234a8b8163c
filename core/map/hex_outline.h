// The part of outline.h that is for rectangles, circles and polygons on hexagons.
#pragma once

#include "map/outline.h"

// Holds every hexagon that meets a rectangle in cell units, and some that do not.
box nav_hexagons_near(nav_point low, nav_point high);

// Those of the `wanted` cells that are covered, in the row of a chunk that starts at `first`.
uint64_t nav_hexagons_covered(const outline *shape, nav_cell first, uint64_t wanted);

// Whether any cell of `area` is covered.
bool nav_hexagons_any(const outline *shape, box area);
