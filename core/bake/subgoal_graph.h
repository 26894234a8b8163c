// Finds the subgoals of a terrain, the jumps that lead to them, and the edges between them.
#pragma once

#include "moves/grid_task.h"
#include "search/subgoals.h"

typedef struct {
    nav_cell cell;
    uint32_t first_edge, first_link; // its legs come first, and then its links
} subgoal_vertex;

// Zeroed, with a `grid` whose arrays are allocated, it is ready. All else lies in the scratch.
typedef struct {
    subgoal_grid *grid;
    ARRAY(subgoal_vertex) vertices; // once it is built, one more lies after the last, to end it
    subgoal_edges edges;
    uint64_t fingerprint; // a hash of the vertices and the edges
    int stage;
    size_t done; // of what the stage goes through
} subgoal_graph;

// The view is a point's, on a terrain with no one-way moves but links. It stops early, with more
// than `max_size` vertices or edges, if there are that many.
nav_result nav_subgoal_graph_step(nav_search *search, subgoal_graph *graph, size_t max_size);
