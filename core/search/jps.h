// Jump point search, for grids of one cost.
#pragma once

#include "search/aim.h"

enum { JPS_BUCKETS = 1024 };

typedef struct jump_node {
    uint64_t cost;
    plot *part;
    uint32_t parent;
    uint32_t next;     // in its bucket
    uint32_t estimate; // of the cost from here
    uint8_t x, y;      // in `part`
    uint8_t onward;    // a bit for each direction to look in; 0 once a better node replaced it
    bool hopped;       // from its parent
} jump_node;

typedef struct {
    trip *run;
    view *scene;
    const aim *target;
    landmark_bound bound;
    pocket first; // the number of the cell that it sets out from, if the bake has pockets
    ARRAY(jump_node) nodes;
    uint32_t filed; // the nodes before this have been queued
    uint64_t best;  // the cost of the best goal so far, or just over the budget
    uint32_t arrival;
    uint64_t bucket; // the least total in the queue, in buckets

    int horizon;
    bool backward; // from the goal
    bool plain;    // a point's moves under the default rule
    uint64_t filled[JPS_BUCKETS / 64];
    uint32_t *heads;
} jps;

// The view is fresh or rewound. If `max_cost` cuts the search short, it gives no best part.
void nav_jps_begin(nav_search *search, jps *state, trip *run);
nav_result nav_jps_step(nav_search *search, jps *state);
