// Turns a route over cells into the answer to a path query.
#pragma once

#include "analysis/endpoint.h"
#include "nav/path.h"
#include "path/finish.h"
#include "path/smooth.h"
#include "search/route.h"

typedef struct {
    const nav_path_query *query;
    const cell_route *route;
    const endpoint *start;
    const endpoint *end; // where the last cell's route point leads on to, if anywhere
    nav_path *path;
    smoothing smoothing;
    finishing finishing;
    // The part of the route between two links that is being turned into points.
    size_t first, last; // its waypoints
    enum { PART_UNTRACED, PART_TRACED, PART_SMOOTHED } stage;
    const directed_link *entry; // that leads to the part
    polyline corners;
    polyline points;
    ARRAY(nav_path_link) links;
} path_output;

// Fills in the path's points or cells, and its length. The route is not empty.
nav_result nav_output_step(nav_search *search, path_output *state);
