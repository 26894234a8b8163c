// What a route over cells measures and costs.
#pragma once

#include "moves/view.h"
#include "nav/path.h"
#include "search/route.h"

// The heading of the step from `at` on the leg that ends at `end`, or -1 for a link.
static inline int heading_towards(const profile_map *map, nav_cell at, const waypoint *end) {
    return end->via ? -1 : heading_of(map->layout.kind, at, direction_between(at, end->cell));
}

// In cells. A link counts as the crow flies.
double nav_route_length(const profile_map *map, const cell_route *route);

// With the query's cost of turns. It first cuts off the steps that would take the route over the
// query's `max_cost`, and says so.
double nav_route_cost(grid_view *view, cell_route *route, const nav_path_query *query,
                      bool *trimmed);
