// Waypoint graphs. A `nav_graph` is one immutable revision; it is counted, and any thread may read
// it. An edit makes the next one, and shares every node that it did not touch.
#pragma once

#include "nav/space.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { NAV_MAX_GRAPH_NODES = 1 << 28 };
// Of a cost, and of a position from zero.
#define NAV_MAX_GRAPH_NUMBER 1e15

typedef struct nav_graph nav_graph;

typedef struct {
    const char *id; // 1 to NAV_MAX_ID_BYTES
    bool has_position;
    nav_point position;
} nav_waypoint;

// Two nodes may have several edges between them.
typedef struct {
    const char *from, *to;
    bool has_cost; // if not, it costs its length, so both nodes need positions
    bool two_way;
    double cost;
    const char *kind, *data; // as a link's
} nav_edge;

typedef struct {
    const nav_waypoint *nodes;
    const nav_edge *edges;
    size_t node_count, edge_count;
    uint64_t revision, epoch; // as a grid's
} nav_graph_def;

typedef enum {
    NAV_GRAPH_PUT_NODE,    // adds `node`, or moves the one with its id
    NAV_GRAPH_REMOVE_NODE, // with its edges; an unknown `node.id` is fine
    NAV_GRAPH_PUT_EDGE,    // adds `edge` in place of those of its kind that lead the same way
    // Removes the edges that lead from `edge.from` to `edge.to`, or with `two_way` either way. They
    // must be of `edge.kind`, unless that is NULL. Finding none is fine.
    NAV_GRAPH_REMOVE_EDGE,
} nav_graph_op_kind;

typedef struct {
    nav_graph_op_kind kind;
    union {
        nav_waypoint node;
        nav_edge edge;
    };
} nav_graph_op;

nav_result nav_graph_begin(nav_search *search, const nav_graph_def *def);
// Applies the ops in order, all or none.
nav_result nav_graph_edit_begin(nav_search *search, const nav_graph *graph, const nav_graph_op *ops,
                                size_t op_count);
// Of either. The caller owns one reference to the result.
nav_graph *nav_graph_result(nav_search *search);

nav_graph *nav_graph_retain(const nav_graph *graph);
// `graph` may be NULL.
void nav_graph_release(const nav_graph *graph);

typedef struct {
    uint64_t revision, epoch;
    size_t nodes, edges; // a two-way edge counts once
} nav_graph_stats;

nav_graph_stats nav_graph_statistics(const nav_graph *graph);

// Fills arrays as long as those counts, from which `nav_graph_begin` makes a graph with the same
// answers. Here and in results, text points into the graph. False if memory runs out.
bool nav_graph_contents(nav_memory *memory, const nav_graph *graph, nav_waypoint *nodes,
                        nav_edge *edges);

typedef struct {
    nav_path_status status;
    double cost;
    uint64_t expanded;
    const nav_waypoint *nodes;
    const nav_edge *edges; // from each node to the next: turned that way, and with its cost
    size_t node_count;
} nav_graph_path;

// An unknown node is NAV_NOT_FOUND. A partial path needs positions to get beyond its start.
nav_result nav_graph_path_begin(nav_search *search, const nav_graph *graph, const char *from,
                                const char *to, nav_space_options options);
const nav_graph_path *nav_graph_path_result(const nav_search *search);

typedef struct {
    const char *const *nodes;
    const double *costs;
    size_t count;
    bool truncated;
} nav_graph_flood;

// As `nav_space_flood_begin`.
nav_result nav_graph_flood_begin(nav_search *search, const nav_graph *graph, const char *from,
                                 double max_cost, size_t max_nodes);
const nav_graph_flood *nav_graph_flood_result(const nav_search *search);

// Finds the node nearest to a point; of several, the one whose id sorts first. The result is NULL
// if no node has a position.
nav_result nav_graph_nearest_begin(nav_search *search, const nav_graph *graph, nav_point point);
const nav_waypoint *nav_graph_nearest_result(const nav_search *search);

#ifdef __cplusplus
}
#endif
