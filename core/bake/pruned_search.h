// Dijkstra's algorithm on the subgoal graph, which goes no further where the labels so far already
// give the distance from its root. Running it from each subgoal in turn, and adding that subgoal to
// the labels of all that it reaches, makes hub labels (Akiba, Iwata and Yoshida, "Fast Exact
// Shortest-Path Distance Queries on Large Networks by Pruned Landmark Labeling", 2013).
#pragma once

#include "bake/subgoal_graph.h"
#include "base/heap.h"
#include "search/hub_labels.h"

static const uint32_t NO_SUBGOAL = UINT32_MAX;

typedef struct {
    hub_entry entry;
    hub_step step;
} draft_entry;

// What the labelling knows of one subgoal.
typedef struct {
    draft_entry *label; // owned
    uint16_t label_size, label_capacity;
    bool is_hub;
    bool took_link;  // from `parent`
    uint32_t search; // the number of the last search that reached it, which set the rest
    uint32_t distance, parent;
} subgoal_state;

typedef struct {
    const subgoal_graph *graph;
    subgoal_state *states;
    uint32_t *root_distances; // by hub; UINT32_MAX for those that the root's label lacks
    uint32_t root, number;
    heap queue;   // the search has ended when this is empty
    int64_t work; // of all searches, which unlike a task's does not depend on what was cached
} pruned_search;

void nav_pruned_begin(nav_search *search, pruned_search *state, uint32_t root);

// Takes the nearest subgoal off the queue. Returns it, or NO_SUBGOAL if it was pruned.
uint32_t nav_pruned_settle(nav_search *search, pruned_search *state);
