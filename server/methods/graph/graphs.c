// Making, editing, describing and deleting waypoint graphs.
#include "methods/graph/graphs.h"

#include <inttypes.h>
#include <stdlib.h>

#include "methods/grid/builder.h"
#include "methods/handlers.h"
#include "rpc/idempotency.h"

enum { MOST_DESCRIBED_IN_A_SLICE = 2048 }; // nodes and edges

// A revision that is being built, and is not yet in its slot.
typedef struct new_graph {
    nav_graph_def def;
    nav_graph *graph;
    lease *lease;
    cached_reply *cached_reply;
} new_graph;

static bool read_node(const Navd__V1__Node *given, nav_waypoint *node, failure *error) {
    *node = (nav_waypoint){given->id, given->has_x_case != 0, {given->x, given->y}};
    return node->has_position == (given->has_y_case != 0) ||
           fail_invalid(error, "%s: is missing; give both x and y, or neither",
                        node->has_position ? "y" : "x");
}

static nav_edge read_edge(const Navd__V1__Edge *given) {
    return (nav_edge){given->from,    given->to,   given->has_cost_case != 0,
                      given->two_way, given->cost, given->kind,
                      given->data};
}

static void take_graph(task *t, nav_search *search) {
    const settings *limits = t->call->service->settings;
    new_graph *builder = t->call->state;
    builder->graph = nav_graph_result(search);
    nav_graph_stats stats = nav_graph_statistics(builder->graph);
    if (check_limit("nodes", stats.nodes, limits->max_nodes, "--max-nodes", &t->error))
        check_limit("edges", stats.edges, limits->max_edges, "--max-edges", &t->error);
}

static void drop_new_graph(call *c) {
    new_graph *builder = c->state;
    world_discard_graph(&c->service->world, builder->graph);
    lease_destroy(builder->lease);
    cached_reply_destroy(builder->cached_reply);
}

static bool describe_graph(call *c, const resource_slot *slot, const nav_graph *graph,
                           const lease *ttl, Navd__V1__Graph *out) {
    nav_graph_stats stats = nav_graph_statistics(graph);
    out->name = arena_string(&c->arena, text_of(slot->name));
    out->epoch = arena_allocate(&c->arena, EPOCH_SIZE);
    if (!out->name || !out->epoch) return fail_memory(&c->error);
    write_epoch_bits(stats.epoch, out->epoch);
    out->revision = stats.revision;
    out->nodes = (uint32_t)stats.nodes;
    out->edges = (uint32_t)stats.edges;
    out->ttl_seconds = lease_seconds(ttl);
    return true;
}

// PutGraph

static nav_result begin_graph(task *t, nav_search *search) {
    const Navd__V1__PutGraphRequest *request = t->call->request;
    nav_graph_def def = ((new_graph *)t->call->state)->def;
    nav_waypoint *nodes = task_allocate(t, def.node_count = request->n_nodes, sizeof *nodes);
    nav_edge *edges = task_allocate(t, def.edge_count = request->n_edges, sizeof *edges);
    if (!nodes || !edges) return NAV_NO_MEMORY;
    for (size_t i = 0; i < def.node_count; i++) {
        if (read_node(request->nodes[i], &nodes[i], &t->error)) continue;
        failure_prefix(&t->error, "nodes[%zu].", i);
        return NAV_INVALID;
    }
    for (size_t i = 0; i < def.edge_count; i++) edges[i] = read_edge(request->edges[i]);
    def.nodes = nodes;
    def.edges = edges;
    return nav_graph_begin(search, &def);
}

// What a store brings back is counted at the end of its start.
static bool has_room_for_graph(call *c) {
    const world *w = &c->service->world;
    return c->graph || w->is_offline || c->is_recovery ||
           check_limit("graphs", w->counts[RESOURCE_GRAPH] + 1, c->service->settings->max_graphs,
                       "--max-graphs", &c->error);
}

static void install_graph(call *c) {
    new_graph *builder = c->state;
    if (!has_room_for_graph(c) ||
        (c->reply && !describe_graph(c, c->slot, builder->graph, builder->lease, c->reply)))
        return;
    world_replace_graph(&c->service->world, c->slot, builder->graph);
    if (builder->lease) lease_start(builder->lease, c->slot);
    *builder = (new_graph){0};
}

void put_graph_at(call *c, uint64_t revision, uint64_t epoch) {
    static const core_task build = {begin_graph, take_graph};
    const Navd__V1__PutGraphRequest *request = c->request;
    if (!has_room_for_graph(c) || !call_may_grow(c, c->graph ? USE_GROWTH : USE_NEW_RESOURCE))
        return;
    new_graph *builder = call_state(c, sizeof *builder, drop_new_graph);
    if (!builder || !make_lease(c, request->ttl_seconds, &builder->lease)) return;
    builder->def.revision = revision;
    builder->def.epoch = epoch;
    call_core(c, 0, &build, install_graph);
}

// A replacement goes on with the old graph's history.
void put_graph(call *c) {
    if (c->graph)
        put_graph_at(c, nav_graph_statistics(c->graph).revision + 1,
                     nav_graph_statistics(c->graph).epoch);
    else
        put_graph_at(c, 1, call_new_epoch(c));
}

// EditGraph

static bool read_graph_op(const Navd__V1__GraphOp *given, nav_graph_op *op, failure *error) {
    switch (given->op_case) {
    case NAVD__V1__GRAPH_OP__OP_PUT_NODE:
        op->kind = NAV_GRAPH_PUT_NODE;
        return read_node(given->put_node, &op->node, error) || failure_prefix(error, ".putNode.");
    case NAVD__V1__GRAPH_OP__OP_REMOVE_NODE:
        *op = (nav_graph_op){NAV_GRAPH_REMOVE_NODE, .node.id = given->remove_node->id};
        return true;
    case NAVD__V1__GRAPH_OP__OP_PUT_EDGE:
        *op = (nav_graph_op){NAV_GRAPH_PUT_EDGE, .edge = read_edge(given->put_edge)};
        return true;
    case NAVD__V1__GRAPH_OP__OP_REMOVE_EDGE: {
        const Navd__V1__GraphOp__RemoveEdge *ends = given->remove_edge;
        *op = (nav_graph_op){NAV_GRAPH_REMOVE_EDGE,
                             .edge = {ends->from, ends->to, .two_way = ends->two_way,
                                      .kind = ends->has_kind_case ? ends->kind : NULL}};
        return true;
    }
    default: return fail_invalid(error, ": is empty; give one op, such as putNode or putEdge");
    }
}

static nav_result begin_edit(task *t, nav_search *search) {
    const Navd__V1__EditGraphRequest *request = t->call->request;
    nav_graph_op *ops = task_allocate(t, request->n_ops, sizeof *ops);
    if (!ops) return NAV_NO_MEMORY;
    for (size_t i = 0; i < request->n_ops; i++) {
        if (read_graph_op(request->ops[i], &ops[i], &t->error)) continue;
        failure_prefix(&t->error, "ops[%zu]", i);
        return NAV_INVALID;
    }
    return nav_graph_edit_begin(search, t->call->graph, ops, request->n_ops);
}

static void commit(call *c) {
    new_graph *builder = c->state;
    Navd__V1__EditGraphResponse *reply = c->reply;
    bool is_dry = ((Navd__V1__EditGraphRequest *)c->request)->dry_run;
    reply->accepted = true;
    reply->revision = nav_graph_statistics(is_dry ? c->graph : builder->graph).revision;
    if (is_dry) return;
    if (!idempotency_record(c, builder->cached_reply)) {
        fail_memory(&c->error);
        return;
    }
    idempotency_keep(c, &builder->cached_reply);
    nav_graph_release(c->slot->graph);
    c->slot->graph = builder->graph;
    builder->graph = NULL;
}

void edit_graph(call *c) {
    static const core_task apply = {begin_edit, take_graph};
    const Navd__V1__EditGraphRequest *request = c->request;
    uint64_t revision = nav_graph_statistics(c->graph).revision;
    new_graph *builder = call_state(c, sizeof *builder, drop_new_graph);
    if (!builder || !idempotency_begin(c, request->request_id, &builder->cached_reply)) return;
    if (request->has_if_revision_case && request->if_revision != revision)
        fail(&c->error, CODE_ABORTED, "ifRevision: is %" PRIu64 ", but the graph is at %" PRIu64,
             request->if_revision, revision);
    else if (check_limit("ops", request->n_ops, c->service->settings->max_ops, "--max-ops",
                         &c->error))
        call_core(c, 0, &apply, commit);
}

// The others

void write_edge(const nav_edge *edge, Navd__V1__Edge *out) {
    out->from = (char *)edge->from;
    out->to = (char *)edge->to;
    out->kind = (char *)edge->kind;
    out->data = (char *)edge->data;
    out->two_way = edge->two_way;
    if (edge->has_cost) SET_OPTIONAL(out, cost, edge->cost);
}

void write_node(const nav_waypoint *node, Navd__V1__Node *out) {
    out->id = (char *)node->id;
    if (!node->has_position) return;
    SET_OPTIONAL(out, x, node->position.x);
    SET_OPTIONAL(out, y, node->position.y);
}

Navd__V1__PutGraphRequest *describe_graph_contents(arena *a, const nav_graph *graph) {
    nav_graph_stats stats = nav_graph_statistics(graph);
    Navd__V1__PutGraphRequest *out = message_create(a, &navd__v1__put_graph_request__descriptor);
    nav_waypoint *nodes = arena_array(a, stats.nodes, sizeof *nodes);
    nav_edge *edges = arena_array(a, stats.edges, sizeof *edges);
    if (!out || !nodes || !edges || !nav_graph_contents(a->memory, graph, nodes, edges) ||
        !(out->nodes = message_create_list(a, &navd__v1__node__descriptor, stats.nodes)) ||
        !(out->edges = message_create_list(a, &navd__v1__edge__descriptor, stats.edges)))
        return NULL;
    out->n_nodes = stats.nodes;
    out->n_edges = stats.edges;
    for (size_t i = 0; i < stats.nodes; i++) write_node(&nodes[i], out->nodes[i]);
    for (size_t i = 0; i < stats.edges; i++) write_edge(&edges[i], out->edges[i]);
    return out;
}

static bool add_contents(task *t, int64_t budget) {
    (void)budget;
    Navd__V1__Graph *reply = t->call->reply;
    reply->contents = describe_graph_contents(t->arena, t->call->graph);
    if (reply->contents)
        task_encode_reply(t); // while the graph that it points into is pinned
    else
        fail_memory(&t->error);
    return true;
}

void get_graph(call *c) {
    nav_graph_stats stats = nav_graph_statistics(c->graph);
    c->is_unsliced = stats.nodes + stats.edges > MOST_DESCRIBED_IN_A_SLICE;
    if (describe_graph(c, c->slot, c->graph, c->slot->lease, c->reply) &&
        ((Navd__V1__GetGraphRequest *)c->request)->contents)
        call_work(c, EFFORT_HIGH, add_contents, NULL);
}

void delete_graph(call *c) {
    ((Navd__V1__DeleteResponse *)c->reply)->deleted = c->graph != NULL;
    world_delete(&c->service->world, c->slot);
}

static int compare_graphs(const void *a, const void *b) {
    return strcmp((*(Navd__V1__Graph *const *)a)->name, (*(Navd__V1__Graph *const *)b)->name);
}

static bool sort_graphs(task *t, int64_t budget) {
    (void)budget;
    Navd__V1__ListGraphsResponse *reply = t->call->reply;
    qsort(reply->graphs, reply->n_graphs, sizeof *reply->graphs, compare_graphs);
    return true;
}

void list_graphs(call *c) {
    const world *w = &c->service->world;
    Navd__V1__ListGraphsResponse *reply = c->reply;
    reply->graphs =
        message_create_list(&c->arena, &navd__v1__graph__descriptor, w->counts[RESOURCE_GRAPH]);
    if (!reply->graphs) {
        fail_memory(&c->error);
        return;
    }
    for (const resource_slot *slot = NULL; (slot = world_next(w, RESOURCE_GRAPH, slot));) {
        if (!describe_graph(c, slot, slot->graph, slot->lease, reply->graphs[reply->n_graphs++]))
            return;
    }
    call_work(c, 0, sort_graphs, NULL);
}
