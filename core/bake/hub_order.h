// Chooses the order in which subgoals become hubs. Labels are short if each hub lies on as many as
// possible of the routes that no hub before it covers. That is estimated from the trees of pruned
// searches from a sample of roots (Delling, Goldberg, Pajor and Werneck, "Robust Distance Queries
// on Massive Networks", 2014). When most of a sample is covered, a new one is taken.
#pragma once

#include "bake/pruned_search.h"

// A subgoal's place in one tree. Nodes are numbered from 1, and 0 is none.
typedef struct {
    uint32_t subgoal;
    uint32_t weight; // how many nodes of its subtree are not covered; 0 if it is covered itself
    uint32_t parent, first_child, next_sibling;
    uint32_t twin; // the same subgoal's node in an earlier tree
} sample_node;

typedef struct {
    uint64_t score; // grows with the weights of its nodes
    uint32_t last_node;
} hub_candidate;

typedef struct hub_order hub_order;

struct hub_order {
    pruned_search *searcher;
    void (*next)(nav_search *search, hub_order *order); // does a small part of the work
    size_t done;                                        // of what `next` goes through
    hub_candidate *candidates;                          // by subgoal
    heap best;                                          // of candidates; their keys may be too good
    sample_node *nodes;
    uint32_t node_count, uncovered;
    uint32_t resample_below; // of `uncovered`
    ARRAY(uint32_t) covered; // nodes whose subtrees are yet to be taken out
    uint32_t next_root, chosen;
};

// False if memory runs out.
bool nav_hub_order_begin(nav_search *search, hub_order *order, pruned_search *searcher);

// Does a small part of the work. Returns the next hub once it is known, and until then NO_SUBGOAL.
// The caller adds that hub to the labels, and calls again only if some subgoal is not yet a hub.
uint32_t nav_hub_order_advance(nav_search *search, hub_order *order);
