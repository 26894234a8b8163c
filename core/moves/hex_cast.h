// The part of cast.h that is for hexagons. Callers use cast.h, which passes these maps on to here.
#pragma once

#include "moves/cast.h"

// As `nav_cast`, for a segment near the grid.
double nav_hex_cast(map_reader *reader, const grid_body *body, nav_point from, nav_point to);

double nav_hex_squared_clearance(map_reader *reader, nav_point point, double limit);

bool nav_hex_walk_next(cell_walk *walk);
