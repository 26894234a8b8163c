// Finding and checking paths.
#include "api/handlers.h"

// What a query costs beside its search, in the units of a budget.
enum { QUERY_OVERHEAD = 500 };

_Static_assert((int)NAVD__V1__FIND_PATH_REQUEST__OUTPUT__POINTS == NAV_OUTPUT_POINTS &&
                   (int)NAVD__V1__FIND_PATH_REQUEST__OUTPUT__CELLS == NAV_OUTPUT_CELLS &&
                   (int)NAVD__V1__FIND_PATH_REQUEST__OUTPUT__STEPS == NAV_OUTPUT_STEPS &&
                   (int)NAVD__V1__FIND_PATH_REQUEST__OUTPUT__COST == NAV_OUTPUT_COST,
               "the schema numbers the outputs as core does");

static const Navd__V1__Path__Status statuses[] = {
    [NAV_PATH_FOUND] = NAVD__V1__PATH__STATUS__FOUND,
    [NAV_PATH_UNREACHABLE] = NAVD__V1__PATH__STATUS__UNREACHABLE,
    [NAV_PATH_START_BLOCKED] = NAVD__V1__PATH__STATUS__START_BLOCKED,
    [NAV_PATH_GOAL_BLOCKED] = NAVD__V1__PATH__STATUS__GOAL_BLOCKED,
};

static nav_result begin_query(task *t, nav_search *search,
                              const Navd__V1__FindPathRequest *request) {
    nav_path_query query = nav_path_defaults();
    nav_place *to = task_allocate(t, 1, sizeof *to);
    if (!to || !read_place("from", request->from, &query.from, &t->error) ||
        !read_place("to", request->to, to, &t->error))
        return NAV_INVALID;
    query.to = to;
    query.to_count = 1;
    query.output = (nav_output)request->output;
    if (request->has_pruning_case) query.pruning = request->pruning;
    return nav_path_begin(search, t->call->grid, &query);
}

static void write_path(task *t, const nav_path *path, Navd__V1__Path *out) {
    out->status = statuses[path->status];
    out->revision = revision_of(t->call->grid);
    out->cost = path->cost;
    out->length = path->length;
    out->expanded = path->expanded;
    out->n_points = 2 * path->point_count;
    out->points = arena_copy(t->arena, path->points, path->point_count * sizeof *path->points);
    out->n_cells = 2 * path->cell_count;
    out->cells = arena_copy(t->arena, path->cells, path->cell_count * sizeof *path->cells);
    if (!out->points || !out->cells) fail_memory(&t->error);
}

// FindPath

static nav_result begin_path(task *t, nav_search *search) {
    return begin_query(t, search, t->call->request);
}

static void read_path(task *t, nav_search *search) {
    write_path(t, nav_path_result(search), t->call->reply);
}

void find_path(call *c) {
    static const core_task find = {begin_path, read_path};
    call_core(c, 0, &find, NULL);
}

// FindPaths: each task takes the next query that no other has taken.

typedef struct path_batch {
    atomic_size_t next;
    atomic_bool has_failed;
    size_t task_count;
    atomic_size_t tasks_started;
    struct batch_cursor *cursors; // one for each task
} path_batch;

typedef struct batch_cursor {
    size_t index;
    bool is_busy;
    failure error; // of the query at `index`
} batch_cursor;

static nav_result begin_batch_query(task *t, nav_search *search) {
    const Navd__V1__FindPathsRequest *request = t->call->request;
    const Navd__V1__FindPathRequest *query = request->queries[((batch_cursor *)t->state)->index];
    if (!*query->grid || strcmp(query->grid, request->grid) == 0)
        return begin_query(t, search, query);
    fail_invalid(&t->error, "grid: is \"%.64s\", but every query is for \"%s\"", query->grid,
                 request->grid);
    return NAV_INVALID;
}

static void read_batch_path(task *t, nav_search *search) {
    Navd__V1__FindPathsResponse *reply = t->call->reply;
    Navd__V1__Path *path = message_create(t->arena, &navd__v1__path__descriptor);
    reply->paths[((batch_cursor *)t->state)->index] = path;
    if (path)
        write_path(t, nav_path_result(search), path);
    else
        fail_memory(&t->error);
}

static bool take_query(path_batch *batch, batch_cursor *cursor, size_t count) {
    if (cursor->is_busy) return true;
    if (batch->has_failed) return false;
    cursor->index = batch->next++;
    return cursor->is_busy = cursor->index < count;
}

static bool step_batch(task *t, int64_t budget) {
    static const core_task find = {begin_batch_query, read_batch_path};
    const Navd__V1__FindPathsRequest *request = t->call->request;
    path_batch *batch = t->call->state;
    if (!t->state) t->state = &batch->cursors[batch->tasks_started++];
    batch_cursor *cursor = t->state;
    for (; take_query(batch, cursor, request->n_queries); budget -= QUERY_OVERHEAD) {
        if (budget <= 0 || !task_advance(t, &find, &budget)) return false;
        cursor->is_busy = false;
        if (!t->error.code) continue;
        cursor->error = t->error;
        t->error.code = CODE_OK;
        batch->has_failed = true;
    }
    return true;
}

// Every query before a failed one has been run, so the first failure does not depend on timing.
static void report_first_failure(call *c) {
    const path_batch *batch = c->state;
    const batch_cursor *first = NULL;
    for (const batch_cursor *each = batch->cursors; each < batch->cursors + batch->task_count;
         each++)
        if (each->error.code && (!first || each->index < first->index)) first = each;
    if (!first) return;
    c->error = first->error;
    if (c->error.code == CODE_INVALID_ARGUMENT)
        failure_prefix(&c->error, "queries[%zu].", first->index);
}

void find_paths(call *c) {
    size_t count = ((Navd__V1__FindPathsRequest *)c->request)->n_queries;
    size_t workers = c->service->pool.worker_count;
    if (!check_limit("queries", count, c->service->settings->max_queries, "--max-queries",
                     &c->error))
        return;
    Navd__V1__FindPathsResponse *reply = c->reply;
    reply->revision = revision_of(c->grid);
    path_batch *batch = count ? call_state(c, sizeof *batch, NULL) : NULL;
    if (!batch) return;
    batch->task_count = count < workers ? count : workers;
    batch->cursors = arena_zeroed(&c->arena, batch->task_count, sizeof *batch->cursors);
    reply->n_paths = count;
    reply->paths = arena_array(&c->arena, count, sizeof *reply->paths);
    if (batch->cursors && reply->paths)
        call_spread(c, batch->task_count, step_batch, report_first_failure);
    else
        fail_memory(&c->error);
}

// CheckPath

static nav_result begin_check(task *t, nav_search *search) {
    const Navd__V1__CheckPathRequest *request = t->call->request;
    const nav_grid *grid = t->call->grid;
    nav_check_query query = {.revision = request->revision, .has_epoch = *request->epoch != '\0'};
    if (!read_points("points", request->points, request->n_points, &query.points,
                     &query.point_count, &t->error))
        return NAV_INVALID;
    // To callers an epoch is any string, so one that is not this grid's is simply another.
    char epoch[EPOCH_SIZE];
    write_epoch(grid, epoch);
    query.epoch = nav_grid_definition(grid)->epoch + (strcmp(epoch, request->epoch) != 0);
    return nav_check_begin(search, grid, &query);
}

static void read_check(task *t, nav_search *search) {
    static const Navd__V1__CheckPathResponse__State states[] = {
        [NAV_CHECK_FRESH] = NAVD__V1__CHECK_PATH_RESPONSE__STATE__FRESH,
        [NAV_CHECK_CHANGED] = NAVD__V1__CHECK_PATH_RESPONSE__STATE__CHANGED,
        [NAV_CHECK_BLOCKED] = NAVD__V1__CHECK_PATH_RESPONSE__STATE__BLOCKED,
    };
    const nav_check *check = nav_check_result(search);
    Navd__V1__CheckPathResponse *reply = t->call->reply;
    reply->state = states[check->state];
    reply->revision = revision_of(t->call->grid);
    if (check->state != NAV_CHECK_BLOCKED) return;
    reply->has_segment_case = NAVD__V1__CHECK_PATH_RESPONSE__HAS_SEGMENT_SEGMENT;
    reply->segment = (uint32_t)check->segment;
}

void check_path(call *c) {
    static const core_task check = {begin_check, read_check};
    call_core(c, 0, &check, NULL);
}
