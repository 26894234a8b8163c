// What a route over cells measures and costs.
#pragma once

#include "moves/view.h"
#include "nav/path.h"
#include "search/route.h"

#include <stdlib.h>

static inline int steps_between(nav_cell from, nav_cell to) {
    return MAX(abs(to.col - from.col), abs(to.row - from.row));
}

// In cells. A link counts as the crow flies.
double nav_route_length(const profile_map *map, const cell_route *route);

// With the query's cost of turns. It first cuts off the steps that would take the route over the
// query's `max_cost`, and says so.
double nav_route_cost(grid_view *view, cell_route *route, const nav_path_query *query,
                      bool *trimmed);
