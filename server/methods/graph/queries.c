// The questions about a graph. A reply points into the graph, so it is encoded while that is
// pinned.
#include <math.h>

#include "methods/graph/graphs.h"
#include "methods/handlers.h"
#include "methods/path/path_query.h"

enum { NODE_EFFORT = 100 }; // of encoding one

static uint64_t graph_revision(const task *t) {
    return nav_graph_statistics(t->call->graph).revision;
}

static bool encode(task *t, int64_t budget) {
    (void)budget;
    task_encode_reply(t);
    return true;
}

// FindGraphPath

static nav_result begin_path(task *t, nav_search *search) {
    const Navd__V1__FindGraphPathRequest *request = t->call->request;
    nav_space_options options = nav_space_defaults();
    options.partial = request->partial;
    if (request->has_max_cost_case) options.max_cost = request->max_cost;
    if (request->has_max_expanded_case) options.max_expanded = request->max_expanded;
    return nav_graph_path_begin(search, t->call->graph, request->from, request->to, options);
}

static void read_path(task *t, nav_search *search) {
    const nav_graph_path *path = nav_graph_path_result(search);
    Navd__V1__GraphPath *reply = t->call->reply;
    reply->status = path_statuses[path->status];
    reply->revision = graph_revision(t);
    reply->cost = path->cost;
    reply->expanded = path->expanded;
    if (!(reply->n_nodes = path->node_count)) return;
    reply->n_edges = path->node_count - 1;
    reply->nodes = arena_array(t->arena, reply->n_nodes, sizeof *reply->nodes);
    reply->edges = message_create_list(t->arena, &navd__v1__edge__descriptor, reply->n_edges);
    if (!reply->nodes || !reply->edges) {
        fail_memory(&t->error);
        return;
    }
    for (size_t i = 0; i < reply->n_nodes; i++) reply->nodes[i] = (char *)path->nodes[i].id;
    for (size_t i = 0; i < reply->n_edges; i++) write_edge(&path->edges[i], reply->edges[i]);
}

static void encode_path(call *c) {
    call_work(c, ((Navd__V1__GraphPath *)c->reply)->n_nodes * NODE_EFFORT, encode, NULL);
}

void find_graph_path(call *c) {
    static const core_task find = {begin_path, read_path};
    call_core(c, 0, &find, encode_path);
}

// FloodGraph

static nav_result begin_flood(task *t, nav_search *search) {
    const Navd__V1__FloodGraphRequest *request = t->call->request;
    size_t past_limit = t->call->service->settings->max_flood + 1;
    bool has_own_limit = request->max_nodes && request->max_nodes < past_limit;
    return nav_graph_flood_begin(search, t->call->graph, request->from,
                                 request->has_max_cost_case ? request->max_cost : INFINITY,
                                 has_own_limit ? request->max_nodes : past_limit);
}

static void read_flood(task *t, nav_search *search) {
    const nav_graph_flood *found = nav_graph_flood_result(search);
    Navd__V1__FloodGraphResponse *reply = t->call->reply;
    if (!check_limit("nodes", found->count, t->call->service->settings->max_flood, "--max-flood",
                     &t->error))
        return;
    reply->revision = graph_revision(t);
    reply->truncated = found->truncated;
    reply->n_nodes = reply->n_costs = found->count;
    reply->nodes = task_copy(t, found->nodes, found->count, sizeof *found->nodes);
    reply->costs = task_copy(t, found->costs, found->count, sizeof *found->costs);
}

static void encode_flood(call *c) {
    call_work(c, ((Navd__V1__FloodGraphResponse *)c->reply)->n_nodes * NODE_EFFORT, encode, NULL);
}

void flood_graph(call *c) {
    static const core_task spread = {begin_flood, read_flood};
    call_core(c, 0, &spread, encode_flood);
}

// FindNearestNode

static nav_result begin_nearest(task *t, nav_search *search) {
    const Navd__V1__FindNearestNodeRequest *request = t->call->request;
    return nav_graph_nearest_begin(search, t->call->graph, (nav_point){request->x, request->y});
}

static void read_nearest(task *t, nav_search *search) {
    const Navd__V1__FindNearestNodeRequest *request = t->call->request;
    const nav_waypoint *node = nav_graph_nearest_result(search);
    Navd__V1__FindNearestNodeResponse *reply = t->call->reply;
    reply->revision = graph_revision(t);
    if (!node) return;
    double across = node->position.x - request->x, down = node->position.y - request->y;
    reply->distance = sqrt(across * across + down * down);
    if (!(reply->node = message_create(t->arena, &navd__v1__node__descriptor))) {
        fail_memory(&t->error);
        return;
    }
    write_node(node, reply->node);
    task_encode_reply(t);
}

void find_nearest_node(call *c) {
    static const core_task find = {begin_nearest, read_nearest};
    call_core(c, 0, &find, NULL);
}
