// Holds a route that is the cheapest on a baked terrain against the view's own revision. If it can
// still be walked at the map's lowest cost, it is still the cheapest, since nothing got cheaper.
#pragma once

#include "moves/view.h"
#include "search/route.h"

// Appends to `result` the route itself, or one of the same cost that bends round what is in its
// way. False if it finds neither. The route's links are the view's own.
bool nav_verify_route(grid_view *view, const cell_route *route, arena *scratch, cell_route *result);
