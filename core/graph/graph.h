// How a graph is stored. Each node has a number. One persistent trie leads from ids to numbers,
// and another from numbers to nodes; a write copies the branches on its path.
#pragma once

#include "base/counted.h"
#include "nav/graph.h"

#include <math.h>

enum { FANOUT = 16, RATIO_CLASSES = 512 };

typedef struct {
    counted head;
    uint32_t number;
    uint64_t hash;
    char id[];
} node_name;

typedef struct {
    counted head;
    uint64_t serial; // edges are tried in the order made
    bool has_cost, two_way;
    double cost;
    char text[]; // the kind, then the data
} edge;

// An edge as one of its two nodes holds it. A loop has one arc.
typedef struct {
    const edge *edge;
    uint32_t other;
    bool is_from; // this node is the edge's `from`
    bool leads_out;
} arc;

typedef struct {
    counted head;
    const node_name *name; // NULL if its number is free
    uint32_t next_free;    // then the next such number
    bool has_position;
    nav_point position;
    size_t arc_count, arc_capacity;
    arc arcs[];
} waypoint;

typedef struct {
    counted head;
    nav_point low, high; // in the trie by node number: bounds every position that has been below
    void *children[FANOUT];
} branch;

struct nav_graph {
    counted head;
    nav_graph_stats stats;
    void *names, *waypoints;
    int depth; // of `waypoints`
    uint32_t numbers_used, first_free;
    uint64_t next_serial;
    // How many edges have each class of cost per length. The lowest class in use scales the
    // heuristic, which so depends on the contents alone.
    uint32_t ratios[RATIO_CLASSES];
    double least_ratio;
};

static inline unsigned digit_of(uint32_t number, int level) {
    return number >> 4 * level & (FANOUT - 1);
}

static inline const waypoint *waypoint_at(const nav_graph *graph, uint32_t number) {
    const void *item = graph->waypoints;
    for (int level = graph->depth - 1; level >= 0; level--)
        item = ((const branch *)item)->children[digit_of(number, level)];
    return item;
}

static inline double span(nav_point a, nav_point b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static inline nav_waypoint node_of(const waypoint *point) {
    return (nav_waypoint){point->name->id, point->has_position, point->position};
}

// The edge as it leads from `point`.
nav_edge nav_arc_edge(const nav_graph *graph, const waypoint *point, const arc *way);

// NULL if there is none.
const node_name *nav_name_find(const nav_graph *graph, const char *id);

// What follows changes a graph that nobody else holds yet. Each fails if memory runs out, and then
// leaves it fit only to be released.

// Adds a node with no position. Its id must be new.
const node_name *nav_graph_add_node(nav_memory *memory, nav_graph *graph, const char *id);
// It must have no arcs.
bool nav_graph_remove_node(nav_memory *memory, nav_graph *graph, const node_name *name);
// The node, unshared and with room for `extra` more arcs.
waypoint *nav_graph_own_node(nav_memory *memory, nav_graph *graph, uint32_t number, size_t extra);
// Widens the bounds above a node that has just been owned.
void nav_graph_place_node(nav_graph *graph, uint32_t number, nav_point position);
