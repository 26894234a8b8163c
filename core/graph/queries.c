// A graph as a `nav_space`, whose nodes are numbers and whose labels are indexes of arcs.
#include "base/input.h"
#include "graph/graph.h"
#include "graph/space_search.h"

enum { BRANCH_COST = 300 };

typedef struct {
    const nav_graph *graph;
    const waypoint *goal;
    space_search space_search;
    nav_graph_path path;
    nav_graph_flood flood;

    nav_point point;
    heap nearby; // by distance; a value is an index of `items`
    ARRAY(struct nearby_item {
        const void *item;
        int depth;
    })
    items;
    nav_waypoint nearest;
} graph_query;

static void clean_up(void *state) {
    release(((graph_query *)state)->graph);
}

static graph_query *start(nav_search *search, const task_kind *kind, const nav_graph *graph) {
    retain(graph); // first, since it may be the result of the task before
    graph_query *task = nav_task_start(search, kind, NULL);
    if (task)
        task->graph = graph;
    else
        release(graph);
    return task;
}

static double arc_cost(const nav_graph *graph, const waypoint *point, const arc *way) {
    return way->edge->has_cost ? way->edge->cost
                               : span(point->position, waypoint_at(graph, way->other)->position);
}

static void list_arcs(void *context, uint64_t number, nav_neighbours *list) {
    const nav_graph *graph = ((graph_query *)context)->graph;
    const waypoint *point = waypoint_at(graph, (uint32_t)number);
    for (size_t i = 0; i < point->arc_count; i++) {
        const arc *way = &point->arcs[i];
        if (way->leads_out) nav_neighbours_add(list, way->other, arc_cost(graph, point, way), i);
    }
}

static double distance_to_goal(void *context, uint64_t number, uint64_t goal) {
    (void)goal;
    const graph_query *task = context;
    const waypoint *point = waypoint_at(task->graph, (uint32_t)number);
    if (!point->has_position || !task->goal->has_position) return INFINITY;
    return span(point->position, task->goal->position);
}

// No edge costs less than `least_ratio` times its length, so no path does.
static double bound_to_goal(void *context, uint64_t number, uint64_t goal) {
    double distance = distance_to_goal(context, number, goal);
    return distance < INFINITY ? distance * ((graph_query *)context)->graph->least_ratio : 0;
}

static nav_space space_of(graph_query *task) {
    return (nav_space){task, list_arcs, bound_to_goal, distance_to_goal};
}

static nav_result find_node(nav_search *search, const graph_query *task, const char *field,
                            const char *id, uint32_t *number) {
    TRY(nav_check_id(search, field, id));
    const node_name *name = nav_name_find(task->graph, id);
    if (!name)
        return nav_fail(search, NAV_NOT_FOUND, "%s is \"%.64s\", but there is no such node", field,
                        id);
    *number = name->number;
    return NAV_OK;
}

// Paths

static nav_result step_path(nav_search *search, void *state) {
    graph_query *task = state;
    TRY(nav_explore_step(&task->space_search));
    const nav_space_path *found = &task->space_search.path;
    nav_waypoint *nodes = arena_take(&search->scratch, found->node_count * sizeof *nodes);
    nav_edge *edges = arena_take(&search->scratch, found->node_count * sizeof *edges);
    if (!nodes || !edges) return NAV_NO_MEMORY;
    for (size_t i = 0; i < found->node_count; i++) {
        const waypoint *point = waypoint_at(task->graph, (uint32_t)found->nodes[i]);
        nodes[i] = node_of(point);
        if (i + 1 == found->node_count) break;
        edges[i] = nav_arc_edge(task->graph, point, &point->arcs[found->labels[i]]);
        edges[i].has_cost = true;
        edges[i].cost = arc_cost(task->graph, point, &point->arcs[found->labels[i]]);
    }
    task->path = (nav_graph_path){found->status, found->cost, found->expanded,
                                  nodes,         edges,       found->node_count};
    return NAV_OK;
}

static const task_kind path_kind = {step_path, clean_up, sizeof(graph_query)};

static nav_result begin_path(nav_search *search, graph_query *task, const char *from,
                             const char *to, nav_space_options options) {
    uint32_t first = 0, last = 0;
    if (!task) return NAV_NO_MEMORY;
    TRY(find_node(search, task, "from", from, &first));
    TRY(find_node(search, task, "to", to, &last));
    task->goal = waypoint_at(task->graph, last);
    nav_space space = space_of(task);
    return nav_explore_path(search, &task->space_search, &space, first, last, options);
}

nav_result nav_graph_path_begin(nav_search *search, const nav_graph *graph, const char *from,
                                const char *to, nav_space_options options) {
    return nav_task_begun(search,
                          begin_path(search, start(search, &path_kind, graph), from, to, options));
}

const nav_graph_path *nav_graph_path_result(const nav_search *search) {
    return &((graph_query *)nav_task_finished(search, &path_kind))->path;
}

// Floods

static nav_result step_flood(nav_search *search, void *state) {
    graph_query *task = state;
    TRY(nav_explore_step(&task->space_search));
    const nav_space_flood *found = &task->space_search.flood;
    const char **ids = arena_take(&search->scratch, found->count * sizeof *ids);
    if (!ids) return NAV_NO_MEMORY;
    for (size_t i = 0; i < found->count; i++)
        ids[i] = waypoint_at(task->graph, (uint32_t)found->nodes[i])->name->id;
    task->flood = (nav_graph_flood){ids, found->costs, found->count, found->truncated};
    return NAV_OK;
}

static const task_kind flood_kind = {step_flood, clean_up, sizeof(graph_query)};

static nav_result begin_flood(nav_search *search, graph_query *task, const char *from,
                              double max_cost, size_t max_nodes) {
    uint32_t first = 0;
    if (!task) return NAV_NO_MEMORY;
    TRY(find_node(search, task, "from", from, &first));
    nav_space space = space_of(task);
    return nav_explore_flood(search, &task->space_search, &space, first, max_cost, max_nodes);
}

nav_result nav_graph_flood_begin(nav_search *search, const nav_graph *graph, const char *from,
                                 double max_cost, size_t max_nodes) {
    graph_query *task = start(search, &flood_kind, graph);
    return nav_task_begun(search, begin_flood(search, task, from, max_cost, max_nodes));
}

const nav_graph_flood *nav_graph_flood_result(const nav_search *search) {
    return &((graph_query *)nav_task_finished(search, &flood_kind))->flood;
}

// The nearest node: best first through the branches' bounds (Hjaltason and Samet, 1999). That is
// quick where nodes that were added together lie together, and at worst looks at them all.

static void offer(nav_search *search, graph_query *task, const void *item, int depth) {
    const branch *above = item;
    const waypoint *point = item;
    if (!item || (depth ? above->low.x > above->high.x : !point->has_position)) return;
    nav_point nearest = depth ? (nav_point){MIN(MAX(task->point.x, above->low.x), above->high.x),
                                            MIN(MAX(task->point.y, above->low.y), above->high.y)}
                              : point->position;
    double distance = span(nearest, task->point);
    if (task->goal && distance > span(task->goal->position, task->point)) return;
    if (depth) {
        heap_entry entry = {key_of_cost(distance), task->items.count};
        if (ARRAY_PUSH(&search->scratch, &task->items, (struct nearby_item){item, depth}))
            heap_push(&search->scratch, &task->nearby, entry);
    } else if (!task->goal || distance < span(task->goal->position, task->point) ||
               strcmp(point->name->id, task->goal->name->id) < 0) {
        task->goal = point;
    }
}

static nav_result step_nearest(nav_search *search, void *state) {
    graph_query *task = state;
    while (task->nearby.count) {
        heap_entry next = heap_pop(&task->nearby);
        if (task->goal && next.key > key_of_cost(span(task->goal->position, task->point))) break;
        struct nearby_item above = task->items.items[next.value];
        for (int i = 0; i < FANOUT; i++)
            offer(search, task, ((const branch *)above.item)->children[i], above.depth - 1);
        if (spend(search, BRANCH_COST)) return NAV_PENDING;
    }
    if (task->goal) task->nearest = node_of(task->goal);
    return NAV_OK;
}

static const task_kind nearest_kind = {step_nearest, clean_up, sizeof(graph_query)};

static nav_result begin_nearest(nav_search *search, graph_query *task, nav_point point) {
    const double far = NAV_MAX_GRAPH_NUMBER;
    if (!task) return NAV_NO_MEMORY;
    TRY(nav_check_range(search, "x", point.x, -far, far));
    TRY(nav_check_range(search, "y", point.y, -far, far));
    task->point = point;
    offer(search, task, task->graph->waypoints, task->graph->depth);
    return NAV_OK;
}

nav_result nav_graph_nearest_begin(nav_search *search, const nav_graph *graph, nav_point point) {
    return nav_task_begun(search,
                          begin_nearest(search, start(search, &nearest_kind, graph), point));
}

const nav_waypoint *nav_graph_nearest_result(const nav_search *search) {
    const graph_query *task = nav_task_finished(search, &nearest_kind);
    return task->goal ? &task->nearest : NULL;
}
