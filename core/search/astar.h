// Plain A* over cells, and Dijkstra's algorithm when the trip has no target.
#pragma once

#include "base/heap.h"
#include "search/aim.h"

typedef struct {
    double cost;
    nav_cell cell;
    uint32_t parent;
    bool closed, hopped;
} astar_node;

typedef struct {
    trip *run;
    const aim *target;
    ARRAY(astar_node) nodes;
    heap queue;
    ARRAY(uint32_t) closed; // with no target: the nodes in the order of their costs
} astar;

// The view is fresh or rewound.
void nav_astar_begin(nav_search *search, astar *state, trip *run);
nav_result nav_astar_step(nav_search *search, astar *state);
