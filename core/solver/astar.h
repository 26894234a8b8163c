// Plain A* over cells, and Dijkstra's algorithm when the run has no goals.
#pragma once

#include "base/heap.h"
#include "search/run.h"

typedef struct {
    double cost;
    nav_cell cell;
    uint32_t parent;
    bool closed, took_link;
} astar_node;

typedef struct {
    search_run *run;
    const goal_set *goals;
    ARRAY(astar_node) nodes;
    heap queue;
    ARRAY(uint32_t) closed; // with no goals: the nodes in the order of their costs
} astar;

// The view is fresh or rewound.
void nav_astar_begin(nav_search *search, astar *state, search_run *run);
nav_result nav_astar_step(nav_search *search, astar *state);
