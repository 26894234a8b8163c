#include "support/check.h"

#include <stdio.h>

enum { NODES = 40, MOST_EDGES = 400 };

// A graph as two plain lists. A node that is absent has no id.
typedef struct {
    nav_waypoint nodes[NODES];
    struct plain_edge {
        int from, to;
        nav_edge edge;
    } edges[MOST_EDGES];
    int edge_count;
} plain_graph;

static const char *id_of(int node) {
    static char ids[NODES][12];
    snprintf(ids[node], sizeof *ids, "%02d", node);
    return ids[node];
}

static void release_graph(void *graph) {
    nav_graph_release(graph);
}

static nav_graph *finish_graph(nav_result begun) {
    FINISH(begun);
    return at_end(release_graph, nav_graph_result(search));
}

static double apart(nav_point a, nav_point b) {
    return sqrt((a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y));
}

static void bellman_ford(const plain_graph *plain, int from, double costs[NODES]) {
    for (int i = 0; i < NODES; i++) costs[i] = i == from ? 0 : INFINITY;
    for (int i = 0; i < NODES * plain->edge_count; i++) {
        const struct plain_edge *e = &plain->edges[i % plain->edge_count];
        double cost = e->edge.has_cost
                          ? e->edge.cost
                          : apart(plain->nodes[e->from].position, plain->nodes[e->to].position);
        costs[e->to] = fmin(costs[e->to], costs[e->from] + cost);
        if (e->edge.two_way) costs[e->from] = fmin(costs[e->from], costs[e->to] + cost);
    }
}

// With `to` -1, every edge of `from`.
static void drop_edges(plain_graph *plain, int from, int to, bool two_way, const char *kind) {
    int kept = 0;
    for (struct plain_edge *e = plain->edges; e < plain->edges + plain->edge_count; e++) {
        bool leads = (e->from == from && e->to == to) ||
                     (e->from == to && e->to == from && (two_way || e->edge.two_way));
        bool goes =
            to < 0 ? e->from == from || e->to == from : leads && (!kind || kind == e->edge.kind);
        if (!goes) plain->edges[kept++] = *e;
    }
    plain->edge_count = kept;
}

static nav_graph_op random_op(plain_graph *plain, double least_cost, bool all_placed) {
    static const char *const kinds[] = {"walk", "jump"};
    int from = random_between(0, NODES - 1), to = (from + random_between(0, 5)) % NODES;
    nav_waypoint *a = &plain->nodes[from], *b = &plain->nodes[to];
    if (!a->id || !b->id || one_in(12)) {
        bool is_placed = all_placed || a->has_position || !one_in(5);
        *a = (nav_waypoint){id_of(from), is_placed, {random_between(0, 20), random_between(0, 20)}};
        return (nav_graph_op){NAV_GRAPH_PUT_NODE, .node = *a};
    }
    if (one_in(30)) {
        drop_edges(plain, from, -1, true, NULL);
        *a = (nav_waypoint){0};
        return (nav_graph_op){NAV_GRAPH_REMOVE_NODE, .node.id = id_of(from)};
    }
    nav_edge edge = {a->id,
                     b->id,
                     !a->has_position || !b->has_position || one_in(2),
                     one_in(3),
                     random_real(least_cost, 30),
                     RANDOM_OF(kinds)};
    bool removes = one_in(6);
    if (removes && one_in(2)) edge.kind = NULL;
    drop_edges(plain, from, to, edge.two_way, edge.kind);
    if (!removes) plain->edges[plain->edge_count++] = (struct plain_edge){from, to, edge};
    return (nav_graph_op){removes ? NAV_GRAPH_REMOVE_EDGE : NAV_GRAPH_PUT_EDGE, .edge = edge};
}

static void check_path(const plain_graph *plain, const nav_graph *graph, int from, int to,
                       const double costs[NODES]) {
    nav_space_options options = {one_in(2) ? INFINITY : random_real(0, 80), UINT64_MAX, true};
    FINISH(nav_graph_path_begin(search, graph, id_of(from), id_of(to), options));
    const nav_graph_path *path = nav_graph_path_result(search);
    CHECK((path->status == NAV_PATH_FOUND) ==
          (costs[to] <= options.max_cost && costs[to] < INFINITY));
    CHECK(path->status != NAV_PATH_UNREACHABLE || costs[to] == INFINITY);
    int last = atoi(path->nodes[path->node_count - 1].id);
    CHECK(path->status != NAV_PATH_FOUND || last == to);
    CHECK_NEAR(path->cost, costs[last], 1e-9);
    double sum = 0;
    for (size_t i = 0; i + 1 < path->node_count; i++) {
        CHECK(path->edges[i].from == path->nodes[i].id &&
              path->edges[i].to == path->nodes[i + 1].id);
        sum += path->edges[i].cost;
    }
    CHECK_NEAR(sum, path->cost, 1e-9);
    const nav_waypoint *goal = &plain->nodes[to];
    for (int i = 0; goal->has_position && i < NODES; i++)
        if (costs[i] < fmin(options.max_cost, INFINITY) && plain->nodes[i].has_position)
            CHECK(apart(plain->nodes[last].position, goal->position) <=
                  apart(plain->nodes[i].position, goal->position));
}

static void check_flood(const nav_graph *graph, int from, const double costs[NODES]) {
    double max_cost = random_real(0, 100);
    size_t count = 0;
    for (int i = 0; i < NODES; i++) count += costs[i] <= max_cost;
    FINISH(nav_graph_flood_begin(search, graph, id_of(from), max_cost, 0));
    const nav_graph_flood *flood = nav_graph_flood_result(search);
    CHECK_EQUAL(flood->count, count);
    for (size_t i = 0; i < count; i++) {
        CHECK_NEAR(flood->costs[i], costs[atoi(flood->nodes[i])], 1e-9);
        CHECK(i == 0 || flood->costs[i - 1] <= flood->costs[i]);
    }
}

static void check_nearest(const plain_graph *plain, const nav_graph *graph) {
    nav_point point = {random_between(-5, 25), random_between(-5, 25)};
    const nav_waypoint *best = NULL;
    for (const nav_waypoint *node = plain->nodes; node < plain->nodes + NODES; node++)
        if (node->has_position &&
            (!best || apart(node->position, point) < apart(best->position, point)))
            best = node;
    FINISH(nav_graph_nearest_begin(search, graph, point));
    const nav_waypoint *found = nav_graph_nearest_result(search);
    CHECK(best ? found && strcmp(found->id, best->id) == 0 : !found);
}

static void check_graph(const plain_graph *plain, const nav_graph *graph) {
    CHECK_EQUAL(nav_graph_statistics(graph).edges, plain->edge_count);
    for (int i = 0; i < 6; i++) {
        int from = random_between(0, NODES - 1), to = random_between(0, NODES - 1);
        if (!plain->nodes[from].id || !plain->nodes[to].id) continue;
        double costs[NODES];
        bellman_ford(plain, from, costs);
        check_path(plain, graph, from, to, costs);
        check_flood(graph, from, costs);
        check_nearest(plain, graph);
    }
}

static nav_graph *made_again(const nav_graph *graph) {
    nav_graph_stats stats = nav_graph_statistics(graph);
    nav_waypoint nodes[NODES];
    nav_edge edges[MOST_EDGES];
    CHECK(nav_graph_contents(memory, graph, nodes, edges));
    return finish_graph(
        nav_graph_begin(search, &(nav_graph_def){nodes, edges, stats.nodes, stats.edges, 1}));
}

SEEDED_TEST(every_revision_of_a_graph_agrees_with_bellman_ford, 60) {
    plain_graph plain = {0};
    nav_graph *graph = finish_graph(nav_graph_begin(search, &(nav_graph_def){.revision = 1}));
    double least_cost = one_in(2) ? 0 : 10;
    bool all_placed = !one_in(3);
    for (int round = 0; round < 10; round++) {
        plain_graph before = plain;
        nav_graph_op ops[MOST_EDGES / 10];
        for (size_t i = 0; i < COUNT(ops); i++) ops[i] = random_op(&plain, least_cost, all_placed);
        nav_graph *next = finish_graph(nav_graph_edit_begin(search, graph, ops, COUNT(ops)));
        check_graph(&before, graph);
        check_graph(&plain, graph = next);
    }
    check_graph(&plain, made_again(graph));
}

TEST(a_graph_edit_that_runs_out_of_memory_changes_nothing) {
    plain_graph plain = {0};
    nav_graph_op ops[200];
    for (size_t i = 0; i < 150; i++) ops[i] = random_op(&plain, 0, true);
    nav_graph *graph = finish_graph(nav_graph_begin(search, &(nav_graph_def){.revision = 1}));
    graph = finish_graph(nav_graph_edit_begin(search, graph, ops, 150));
    plain_graph after = plain;
    for (size_t i = 150; i < 200; i++) ops[i] = random_op(&after, 0, true);
    for (long nth = 1;; nth++) {
        fail_allocation(nth);
        nav_result result =
            nav_search_run(search, nav_graph_edit_begin(search, graph, ops + 150, 50));
        if (!fail_allocation(0)) break;
        CHECK(result == NAV_NO_MEMORY);
    }
    check_graph(&after, at_end(release_graph, nav_graph_result(search)));
    check_graph(&plain, graph);
}

// The whole numbers, where a step adds one or doubles.
static void count_on(void *cost, uint64_t node, nav_neighbours *list) {
    nav_neighbours_add(list, node + 1, *(double *)cost, '+');
    nav_neighbours_add(list, node * 2, *(double *)cost, '*');
}

TEST(an_endless_space_is_searched_with_no_allocation_once_warm) {
    nav_space space = {&(double){1}, count_on};
    long allocations = 0;
    for (int pass = 0; pass < 2; pass++) {
        allocations = allocation_count();
        FINISH(nav_space_path_begin(search, &space, 1, 40000, nav_space_defaults()));
    }
    CHECK_EQUAL(allocation_count(), allocations);
    const nav_space_path *path = nav_space_path_result(search);
    CHECK_EQUAL(path->cost, 15 + 4); // a doubling for each later binary digit, and a sum for each 1
    CHECK(path->labels[path->node_count - 2] == '*' && path->nodes[path->node_count - 2] == 20000);
}

TEST(budgets_end_a_search_of_an_endless_space) {
    nav_space space = {&(double){1}, count_on};
    FINISH(nav_space_path_begin(search, &space, 1, 0, (nav_space_options){INFINITY, 100}));
    CHECK(nav_space_path_result(search)->status == NAV_PATH_BUDGET_EXCEEDED);
    CHECK_EQUAL(nav_space_path_result(search)->expanded, 100);
    FINISH(nav_space_flood_begin(search, &space, 1, INFINITY, 7));
    CHECK(nav_space_flood_result(search)->count == 7 && nav_space_flood_result(search)->truncated);
    space.context = &(double){-1};
    CHECK_FAILS(nav_space_flood_begin(search, &space, 1, 5, 0), NAV_INVALID, "costs -1");
}
