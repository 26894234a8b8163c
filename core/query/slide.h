// A move that goes on along the walls that it meets.
#pragma once

#include "moves/view.h"

static const double MOST_OVERLAP = 0.25; // of a body that may still leave a wall, in cells

// Sets `*end` to where the body ends, and returns whether it went all the way with no contact.
// Every part of the move passes a cast, except a first small push out of a wall. The points are
// flat. `*floor` is that of the start, and gets that of the end.
bool nav_slide_move(grid_view *view, nav_point from, nav_point to, nav_point *end, int *floor);

// The same on hexagons, which `nav_slide_move` calls for them.
bool nav_hex_slide(grid_view *view, nav_point from, nav_point to, nav_point *end);
