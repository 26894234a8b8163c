// What the graph methods share.
#pragma once

#include "rpc/call.h"

// PutGraph's first stage, for a history that stands here.
void put_graph_at(call *c, uint64_t revision, uint64_t epoch);

// The messages then point into the graph.
void write_node(const nav_waypoint *node, Navd__V1__Node *out);
void write_edge(const nav_edge *edge, Navd__V1__Edge *out);

// The request that makes a graph again, with no name or TTL. It points into the graph. Any thread
// may call it. NULL when out of memory.
Navd__V1__PutGraphRequest *describe_graph_contents(arena *a, const nav_graph *graph);
