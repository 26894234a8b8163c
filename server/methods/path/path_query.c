#include "methods/path/path_query.h"

#include "convert/convert.h"
#include "methods/path/links.h"

_Static_assert((int)NAVD__V1__FIND_PATH_REQUEST__OUTPUT__POINTS == NAV_OUTPUT_POINTS &&
                   (int)NAVD__V1__FIND_PATH_REQUEST__OUTPUT__CELLS == NAV_OUTPUT_CELLS &&
                   (int)NAVD__V1__FIND_PATH_REQUEST__OUTPUT__STEPS == NAV_OUTPUT_STEPS &&
                   (int)NAVD__V1__FIND_PATH_REQUEST__OUTPUT__COST == NAV_OUTPUT_COST,
               "the schema numbers the outputs as core does");

const Navd__V1__Path__Status path_statuses[] = {
    [NAV_PATH_FOUND] = NAVD__V1__PATH__STATUS__FOUND,
    [NAV_PATH_UNREACHABLE] = NAVD__V1__PATH__STATUS__UNREACHABLE,
    [NAV_PATH_BUDGET_EXCEEDED] = NAVD__V1__PATH__STATUS__BUDGET_EXCEEDED,
    [NAV_PATH_START_BLOCKED] = NAVD__V1__PATH__STATUS__START_BLOCKED,
    [NAV_PATH_GOAL_BLOCKED] = NAVD__V1__PATH__STATUS__GOAL_BLOCKED,
};

// Core finds the contradictions among the options that it knows.
static bool check_options(const Navd__V1__FindPathRequest *request, failure *error) {
    if (request->n_to_any && (request->to || *request->field))
        return fail_invalid(error, "%s and toAny are both set; give one of to, toAny and field",
                            request->to ? "to" : "field");
    if (!*request->field && (request->has_max_steps_case || request->allow_stale))
        return fail_invalid(error, "%s is set, but field is not",
                            request->allow_stale ? "allowStale" : "maxSteps");
    return !request->allow_stale || !*request->watch ||
           fail_invalid(error, "allowStale and watch are both set; only a path on the current "
                               "revision can be watched");
}

static bool read_goals(task *t, path_query *q, nav_path_query *query) {
    const Navd__V1__FindPathRequest *request = q->request;
    if ((query->to_count = request->n_to_any))
        return read_places("toAny", request->to_any, request->n_to_any, t->arena, &query->to,
                           &t->error);
    if (q->field && !request->to) return true;
    query->to = &q->goal;
    query->to_count = 1;
    return read_place("to", request->to, &q->goal, &t->error);
}

static nav_path_query read_options(const Navd__V1__FindPathRequest *request) {
    nav_path_query query = nav_path_defaults();
    query.body = BODY_OF(request);
    query.output = (nav_output)request->output;
    query.smooth = request->smooth;
    query.margin = request->margin;
    query.turn_cost = request->turn_cost;
    query.follow_ground = request->follow_ground;
    query.partial = request->partial;
    query.snap = request->snap;
    query.within = request->within;
    query.need_sight = request->need_sight;
    query.eye = EYE_OF(request, request->sight_profile);
    query.avoid_count = request->n_avoid;
    if (request->has_pruning_case) query.pruning = request->pruning;
    if (request->has_max_cost_case) query.max_cost = request->max_cost;
    if (request->has_max_expanded_case) query.max_expanded = request->max_expanded;
    if (request->has_max_steps_case) query.max_steps = request->max_steps;
    return query;
}

static nav_result begin_search(task *t, nav_search *search) {
    path_query *q = t->state;
    const Navd__V1__FindPathRequest *request = q->request;
    nav_path_query query = read_options(request);
    query.field = q->field;
    if (q->phase == QUERY_RETRACING) query.output = NAV_OUTPUT_POINTS;
    if (!check_options(request, &t->error) ||
        !read_place("from", request->from, &query.from, &t->error) || !read_goals(t, q, &query) ||
        !read_avoid(request->avoid, request->n_avoid, t->arena, &query.avoid, &t->error) ||
        !read_stops(STOPS_OF(request), t->arena, &query.stops, &t->error))
        return NAV_INVALID;
    return nav_path_begin(search, t->call->grid, &query);
}

static void write_path(task *t, const path_query *q, const nav_path *path) {
    Navd__V1__Path *out = q->reply;
    out->status = path_statuses[path->status];
    out->revision = revision_of(q->field ? nav_field_grid(q->field) : t->call->grid);
    out->cost = path->cost;
    out->length = path->length;
    out->expanded = path->expanded;
    out->start_snapped = path->start_snapped;
    out->goal_snapped = path->goal_snapped;
    if (q->request->n_to_any && path->goal >= 0)
        SET_OPTIONAL(out, goal_index, (uint32_t)path->goal);
    out->n_points = 2 * path->point_count;
    out->points = task_copy(t, path->points, path->point_count, sizeof *path->points);
    out->n_cells = 2 * path->cell_count;
    out->cells = task_copy(t, path->cells, path->cell_count, sizeof *path->cells);
    if (path->heights) {
        out->n_heights = path->point_count + path->cell_count;
        out->heights = task_copy(t, path->heights, out->n_heights, sizeof *path->heights);
    }
    write_path_links(t, path, out);
}

static void read_points_to_watch(task *t, nav_search *search) {
    path_query *q = t->state;
    const nav_path *path = nav_path_result(search);
    q->watched = (nav_watch_def){
        .key = q->watch->tag,
        .label = q->watch->key,
        .body = q->field ? nav_field_definition(q->field)->body : BODY_OF(q->request),
        .points = task_copy(t, path->points, path->point_count, sizeof *path->points),
        .point_count = path->point_count};
    if (path->heights)
        q->watched.heights = task_copy(t, path->heights, path->point_count, sizeof *path->heights);
    q->phase = path->point_count ? QUERY_WATCHING : QUERY_DONE;
}

// A watch is made from points, so another output takes a second search.
static void read_path(task *t, nav_search *search) {
    path_query *q = t->state;
    write_path(t, q, nav_path_result(search));
    q->phase = q->watch ? QUERY_RETRACING : QUERY_DONE;
    if (q->watch && q->request->output == NAVD__V1__FIND_PATH_REQUEST__OUTPUT__POINTS)
        read_points_to_watch(t, search);
}

static nav_result begin_watch(task *t, nav_search *search) {
    return nav_watch_begin(search, t->call->grid, &((path_query *)t->state)->watched);
}

static void read_watch(task *t, nav_search *search) {
    path_query *q = t->state;
    q->watch->path = nav_watch_result(search);
    q->phase = QUERY_DONE;
}

bool path_query_advance(task *t, int64_t *budget) {
    static const core_task phases[] = {[QUERY_SEARCHING] = {begin_search, read_path},
                                       [QUERY_RETRACING] = {begin_search, read_points_to_watch},
                                       [QUERY_WATCHING] = {begin_watch, read_watch}};
    const path_query *q = t->state;
    while (q->phase != QUERY_DONE && !t->error.code)
        if (*budget <= 0 || !task_advance(t, &phases[q->phase], budget)) return false;
    return true;
}
