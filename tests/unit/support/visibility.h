// The true shortest lines for a point, by Dijkstra's algorithm over every pair of wall corners.
#pragma once

#include "oracle.h"

typedef struct {
    const oracle *truth;
    int count;
    nav_point *points; // the goal, then a point just off each convex corner
    double *lengths;   // from each to the goal
} visibility;

// The map has neither shut sides nor links, and cuts no corners.
visibility visibility_to(const oracle *truth, nav_point goal);

// The length of the shortest line to the goal. `first` may be NULL, and gets its first turn or end.
double shortest_line(const visibility *graph, nav_point from, nav_point *first);
