// Making a graph, and its next revision.
#include "base/input.h"
#include "graph/graph.h"

// Edges are counted in classes by their cost per length, eight to each power of two, so that the
// least ratio is known for the heuristic. Class 0 holds the edges that give no bound.
enum { LOWEST_OCTAVE = -32, CLASSES_PER_OCTAVE = 8, OP_COST = 600, ARC_COST = 10 };

typedef struct {
    nav_search *search;
    nav_graph *graph;
    nav_graph_def def;
    const nav_graph_op *ops;
    size_t op_count, done;
} graph_edit_task;

static int ratio_class(const edge *e, const waypoint *a, const waypoint *b) {
    if (!a->has_position || !b->has_position) return 0;
    double length = span(a->position, b->position);
    if (length == 0) return RATIO_CLASSES - 1;
    double ratio = e->has_cost ? MIN(e->cost / length, 1e30) : 1;
    if (ratio == 0) return 0;
    int exponent, eighth = (int)((2 * frexp(ratio, &exponent) - 1) * CLASSES_PER_OCTAVE);
    int class = (exponent - 1 - LOWEST_OCTAVE) * CLASSES_PER_OCTAVE + eighth;
    return MIN(MAX(class, 0), RATIO_CLASSES - 1);
}

static double least_ratio(const nav_graph *graph) {
    int class = 0;
    while (class < RATIO_CLASSES - 1 && !graph->ratios[class]) class ++;
    double within_octave = 1 + (double)(class % CLASSES_PER_OCTAVE) / CLASSES_PER_OCTAVE;
    return class ? ldexp(within_octave, class / CLASSES_PER_OCTAVE + LOWEST_OCTAVE) : 0;
}

static uint32_t *tally_of(nav_graph *graph, const waypoint *point, const arc *way) {
    return &graph->ratios[ratio_class(way->edge, point, waypoint_at(graph, way->other))];
}

static waypoint *own(graph_edit_task *task, uint32_t number, size_t extra) {
    waypoint *point = nav_graph_own_node(task->search->memory, task->graph, number, extra);
    if (point && !extra) task->search->spent += ARC_COST * (int64_t)point->arc_count;
    return point;
}

// Edges

static void drop_arc(waypoint *point, const edge *e) {
    size_t at = point->arc_count - 1;
    while (point->arcs[at].edge != e) at--;
    memmove(point->arcs + at, point->arcs + at + 1, (--point->arc_count - at) * sizeof(arc));
    release(e);
}

// `point` is owned already.
static nav_result drop_edge(graph_edit_task *task, waypoint *point, arc way) {
    waypoint *other = way.other == point->name->number ? point : own(task, way.other, 0);
    if (!other) return NAV_NO_MEMORY;
    (*tally_of(task->graph, point, &way))--;
    task->graph->stats.edges--;
    if (other != point) drop_arc(other, way.edge);
    drop_arc(point, way.edge);
    return NAV_OK;
}

static nav_result remove_edges(graph_edit_task *task, const nav_edge *given, const char *kind) {
    const node_name *from = given->from ? nav_name_find(task->graph, given->from) : NULL;
    const node_name *to = given->to ? nav_name_find(task->graph, given->to) : NULL;
    if (!from || !to) return NAV_OK;
    waypoint *point = own(task, from->number, 0);
    if (!point) return NAV_NO_MEMORY;
    for (size_t i = point->arc_count; i-- > 0;) {
        arc way = point->arcs[i];
        if (way.other == to->number && (way.leads_out || given->two_way) &&
            (!kind || strcmp(kind, way.edge->text) == 0))
            TRY(drop_edge(task, point, way));
    }
    return NAV_OK;
}

static nav_result find_end(graph_edit_task *task, const char *field, const char *id,
                           bool needs_position, uint32_t *number) {
    const node_name *name = id ? nav_name_find(task->graph, id) : NULL;
    if (!name)
        return nav_fail(task->search, NAV_INVALID, "%s is \"%.64s\", but there is no such node",
                        field, id ? id : "");
    *number = name->number;
    if (!needs_position || waypoint_at(task->graph, *number)->has_position) return NAV_OK;
    return nav_fail(task->search, NAV_INVALID,
                    "cost is missing, and \"%.64s\" has no position to measure from", id);
}

static nav_result check_text(nav_search *search, const char *field, const char *text, size_t most) {
    if (strlen(text) <= most) return NAV_OK;
    return nav_fail(search, NAV_INVALID, "%s has %zu bytes; it may have %zu", field, strlen(text),
                    most);
}

static nav_result create_edge(graph_edit_task *task, const nav_edge *given, edge **made) {
    const char *kind = given->kind ? given->kind : "", *data = given->data ? given->data : "";
    double cost = given->has_cost ? given->cost : 0;
    TRY(nav_check_range(task->search, "cost", cost, 0, NAV_MAX_GRAPH_NUMBER));
    TRY(check_text(task->search, "kind", kind, NAV_MAX_ID_BYTES));
    TRY(check_text(task->search, "data", data, NAV_MAX_LINK_DATA_BYTES));
    size_t kind_size = strlen(kind) + 1, data_size = strlen(data) + 1;
    edge *e = counted_create(task->search->memory, sizeof *e + kind_size + data_size, nav_free);
    if (!(*made = e)) return NAV_NO_MEMORY;
    e->serial = task->graph->next_serial++;
    e->has_cost = given->has_cost;
    e->two_way = given->two_way;
    e->cost = cost;
    memcpy(e->text, kind, kind_size);
    memcpy(e->text + kind_size, data, data_size);
    return NAV_OK;
}

static bool add_arc(graph_edit_task *task, uint32_t number, arc way) {
    waypoint *point = own(task, number, 1);
    if (!point) return false;
    retain(way.edge);
    point->arcs[point->arc_count++] = way;
    if (way.is_from) ++*tally_of(task->graph, point, &way);
    return true;
}

static nav_result add_edge(graph_edit_task *task, const nav_edge *given) {
    uint32_t from = 0, to = 0;
    edge *e;
    TRY(find_end(task, "from", given->from, !given->has_cost, &from));
    TRY(find_end(task, "to", given->to, !given->has_cost, &to));
    TRY(create_edge(task, given, &e));
    bool is_added = add_arc(task, from, (arc){e, to, true, true}) &&
                    (from == to || add_arc(task, to, (arc){e, from, false, e->two_way}));
    release(e);
    task->graph->stats.edges++;
    return is_added ? NAV_OK : NAV_NO_MEMORY;
}

static nav_result put_edge(graph_edit_task *task, const nav_edge *given) {
    TRY(remove_edges(task, given, given->kind ? given->kind : ""));
    return add_edge(task, given);
}

// Nodes

static nav_result move_node(graph_edit_task *task, uint32_t number, const nav_waypoint *given) {
    waypoint *point = own(task, number, 0);
    if (!point) return NAV_NO_MEMORY;
    const arc *end = point->arcs + point->arc_count;
    for (const arc *way = point->arcs; way < end; way++) {
        if (!given->has_position && !way->edge->has_cost)
            return nav_fail(task->search, NAV_INVALID,
                            "x and y are missing, but an edge of \"%.64s\" costs its length",
                            given->id);
        --*tally_of(task->graph, point, way);
    }
    point->has_position = given->has_position;
    point->position = given->has_position ? given->position : (nav_point){0};
    if (given->has_position) nav_graph_place_node(task->graph, number, given->position);
    for (const arc *way = point->arcs; way < end; way++) ++*tally_of(task->graph, point, way);
    return NAV_OK;
}

static nav_result put_node(graph_edit_task *task, const nav_waypoint *given, bool may_exist) {
    const double far = NAV_MAX_GRAPH_NUMBER;
    nav_search *search = task->search;
    TRY(nav_check_id(search, "id", given->id));
    if (given->has_position) {
        TRY(nav_check_range(search, "x", given->position.x, -far, far));
        TRY(nav_check_range(search, "y", given->position.y, -far, far));
    }
    const node_name *name = nav_name_find(task->graph, given->id);
    if (name && !may_exist)
        return nav_fail(search, NAV_INVALID, "id is \"%.64s\", as an earlier node's is", given->id);
    if (!name && task->graph->stats.nodes == NAV_MAX_GRAPH_NODES)
        return nav_fail(search, NAV_LIMIT, "a graph may have %d nodes", NAV_MAX_GRAPH_NODES);
    if (!name) name = nav_graph_add_node(search->memory, task->graph, given->id);
    return name ? move_node(task, name->number, given) : NAV_NO_MEMORY;
}

static nav_result remove_node(graph_edit_task *task, const char *id) {
    const node_name *name = id ? nav_name_find(task->graph, id) : NULL;
    if (!name) return NAV_OK;
    waypoint *point = own(task, name->number, 0);
    if (!point) return NAV_NO_MEMORY;
    while (point->arc_count) TRY(drop_edge(task, point, point->arcs[point->arc_count - 1]));
    return nav_graph_remove_node(task->search->memory, task->graph, name) ? NAV_OK : NAV_NO_MEMORY;
}

// The task

static nav_result blamed(graph_edit_task *task, nav_result result, const char *list, size_t index,
                         const char *op) {
    return result == NAV_INVALID ? nav_blame(task->search, "%s[%zu]%s", list, index, op) : result;
}

static nav_result apply_op(graph_edit_task *task, size_t index) {
    const nav_graph_op *op = &task->ops[index];
    switch (op->kind) {
    case NAV_GRAPH_PUT_NODE:
        return blamed(task, put_node(task, &op->node, true), "ops", index, ".putNode");
    case NAV_GRAPH_REMOVE_NODE: return remove_node(task, op->node.id);
    case NAV_GRAPH_PUT_EDGE:
        return blamed(task, put_edge(task, &op->edge), "ops", index, ".putEdge");
    case NAV_GRAPH_REMOVE_EDGE: return remove_edges(task, &op->edge, op->edge.kind);
    default: return nav_fail(task->search, NAV_INVALID, "ops[%zu] is of no known kind", index);
    }
}

// A task has either a definition or ops.
static nav_result apply(graph_edit_task *task, size_t index) {
    const nav_graph_def *def = &task->def;
    if (task->op_count) return apply_op(task, index);
    if (index < def->node_count)
        return blamed(task, put_node(task, &def->nodes[index], false), "nodes", index, "");
    index -= def->node_count;
    return blamed(task, add_edge(task, &def->edges[index]), "edges", index, "");
}

static nav_result step(nav_search *search, void *state) {
    graph_edit_task *task = state;
    while (task->done < task->op_count + task->def.node_count + task->def.edge_count) {
        TRY(apply(task, task->done++));
        if (spend(search, OP_COST)) return NAV_PENDING;
    }
    task->graph->least_ratio = least_ratio(task->graph);
    return NAV_OK;
}

static void clean_up(void *state) {
    release(((graph_edit_task *)state)->graph);
}

static const task_kind kind = {step, clean_up, sizeof(graph_edit_task)};

static void destroy_graph(void *object) {
    nav_graph *graph = object;
    release(graph->names);
    release(graph->waypoints);
    nav_free(graph);
}

// Copies `before` first, since it may be the result of the task before.
static graph_edit_task *start(nav_search *search, const nav_graph *before) {
    nav_graph *graph = counted_create(search->memory, sizeof *graph, destroy_graph);
    if (graph) {
        const size_t head = offsetof(nav_graph, stats);
        memcpy((char *)graph + head, (const char *)before + head, sizeof *graph - head);
        retain(graph->names);
        retain(graph->waypoints);
    }
    graph_edit_task *task = nav_task_start(search, &kind, NULL);
    if (task)
        *task = (graph_edit_task){.search = search, .graph = graph};
    else
        release(graph);
    return graph ? task : NULL;
}

nav_result nav_graph_begin(nav_search *search, const nav_graph_def *def) {
    graph_edit_task *task =
        start(search, &(nav_graph){.stats = {.revision = def->revision, .epoch = def->epoch}});
    if (!task) return nav_task_begun(search, NAV_NO_MEMORY);
    task->def = *def;
    return nav_task_begun(search,
                          nav_check_range(search, "revision", (double)def->revision, 1, INFINITY));
}

nav_result nav_graph_edit_begin(nav_search *search, const nav_graph *graph, const nav_graph_op *ops,
                                size_t op_count) {
    graph_edit_task *task = start(search, graph);
    if (!task) return nav_task_begun(search, NAV_NO_MEMORY);
    task->graph->stats.revision++;
    task->ops = ops;
    task->op_count = op_count;
    return nav_task_begun(search, NAV_OK);
}

nav_graph *nav_graph_result(nav_search *search) {
    return retain(((graph_edit_task *)nav_task_finished(search, &kind))->graph);
}
