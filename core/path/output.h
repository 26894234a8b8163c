// Turns a route over cells into the answer to a path query.
#pragma once

#include "analysis/endpoint.h"
#include "nav/path.h"
#include "path/smooth.h"
#include "search/run.h"

typedef struct {
    const nav_path_query *query;
    const cell_route *route;
    const endpoint *start;
    const endpoint *end; // where the last cell's route point leads on to, if anywhere
    nav_path *path;
    smoothing smoothing;
    size_t first,
        last;    // the waypoints of the stretch between links that is being turned into points
    bool traced; // `corners` holds that stretch
    polyline corners;
    polyline points;
    ARRAY(nav_path_link) links;
} path_output;

// The cost of a route. It first cuts off the steps that would take it over `max_cost`, and says so.
double nav_route_cost(grid_view *view, cell_route *route, double max_cost, bool *trimmed);

// Fills in the path's points or cells, and its length. The route is not empty.
nav_result nav_output_step(nav_search *search, path_output *state);
