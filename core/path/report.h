// Turns a route over cells into the answer to a path query.
#pragma once

#include "nav/path.h"
#include "path/smooth.h"
#include "search/aim.h"
#include "search/anchor.h"

typedef struct {
    const nav_path_query *query;
    const route *way;
    const anchor *start;
    const anchor *end; // where the last cell's route point leads on to, if anywhere
    nav_path *path;
    smoother puller;
    size_t first,
        last;    // the waypoints of the stretch between hops that is being turned into points
    bool traced; // `corners` holds that stretch
    ARRAY(nav_point) corners;
    ARRAY(nav_point) points;
    ARRAY(nav_path_link) links;
} report;

// The cost of a route. It first cuts off the steps that would take it over `max_cost`, and says so.
double nav_route_cost(view *scene, route *way, double max_cost, bool *trimmed);

// Fills in the path's points or cells, and its length. The route is not empty.
nav_result nav_report_step(nav_search *search, report *state);
