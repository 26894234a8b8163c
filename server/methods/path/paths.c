// FindPath and FindPaths, the first being a set of one query.
//
// A call that watches paths takes a place in the queue of its grid's watches at once, searches
// beside everything else, and stores its watches when that turn comes. An edit takes a place in
// the same queue, so it sees exactly the watches that were asked for before it.
#include "methods/field/field_use.h"
#include "methods/handlers.h"
#include "methods/path/path_query.h"

// Rough costs in the units of a budget: of a query beside its search, and of storing a watch.
enum { QUERY_OVERHEAD = 500, WATCH_COST = 2000 };

typedef struct named_fetch {
    table_item item;
    field_fetch fetch;
    struct named_fetch *next;
} named_fetch;

// Each task takes the next query that no other has taken.
typedef struct cursor {
    size_t index;
    bool is_busy;
    path_query query;
    failure error; // of the query at `index`
} cursor;

typedef struct path_set {
    Navd__V1__FindPathRequest *const *queries;
    Navd__V1__Path **paths;
    size_t count;
    bool is_list; // FindPaths

    table fetches_by_name;
    named_fetch *fetches, **last_fetch; // in the order of their first use
    watch_set *watch_set;
    watch **watches; // one for each query, or NULL

    atomic_size_t next, tasks_started;
    atomic_bool has_failed;
    size_t task_count;
    cursor *cursors; // one for each task
} path_set;

static bool check_listed(const call *c, const Navd__V1__FindPathRequest *query, failure *error) {
    const char *grid = ((Navd__V1__FindPathsRequest *)c->request)->grid;
    if (*query->grid && strcmp(query->grid, grid) != 0)
        return fail_invalid(error, "grid: is \"%.64s\", but every query is for \"%s\"", query->grid,
                            grid);
    return !query->allow_stale ||
           fail_invalid(error, "allowStale: is set, but all the queries run on one revision");
}

static bool open_query(task *t, size_t index, path_query *query) {
    path_set *set = t->call->state;
    const Navd__V1__FindPathRequest *request = set->queries[index];
    *query = (path_query){.request = request};
    if (set->is_list && !check_listed(t->call, request, &t->error)) return false;
    if (*request->field) {
        table_item *item = table_find(&set->fetches_by_name, request->field);
        query->field = CONTAINER_OF(item, named_fetch, item)->fetch.version;
    }
    if (*request->watch) {
        if (!check_key("watch", request->watch, &t->error)) return false;
        query->watch = set->watches[index] =
            watch_create(set->watch_set, t->call->service->memory, request->watch);
        if (!query->watch) return fail_memory(&t->error);
    }
    if (set->is_list) set->paths[index] = message_create(t->arena, &navd__v1__path__descriptor);
    query->reply = set->paths[index];
    return query->reply || fail_memory(&t->error);
}

static bool step_queries(task *t, int64_t budget) {
    path_set *set = t->call->state;
    if (!t->state) t->state = &set->cursors[set->tasks_started++].query;
    cursor *at = CONTAINER_OF(t->state, cursor, query);
    for (; !t->error.code; at->is_busy = false, budget -= QUERY_OVERHEAD) {
        if (!at->is_busy) {
            if (set->has_failed || (at->index = set->next++) >= set->count) return true;
            at->is_busy = open_query(t, at->index, &at->query);
        }
        if (at->is_busy && (budget <= 0 || !path_query_advance(t, &budget))) return false;
    }
    at->error = t->error;
    t->error.code = CODE_OK;
    set->has_failed = true;
    return true;
}

// Every query before a failed one has been run, so the first failure does not depend on timing.
static bool report_first_failure(call *c) {
    const path_set *set = c->state;
    const cursor *first = NULL;
    for (const cursor *each = set->cursors; each < set->cursors + set->task_count; each++)
        if (each->error.code && (!first || each->index < first->index)) first = each;
    if (!first) return false;
    c->error = first->error;
    if (set->is_list && c->error.code == CODE_INVALID_ARGUMENT)
        failure_prefix(&c->error, "queries[%zu].", first->index);
    return true;
}

static bool store_watches(task *t, int64_t budget) {
    (void)budget;
    path_set *set = t->call->state;
    if (check_limit("watches", watch_set_count_with(set->watch_set, set->watches, set->count),
                    t->call->service->settings->max_watches, "--max-watches", &t->error) &&
        task_encode_reply(t) && !watch_set_put(set->watch_set, set->watches, set->count))
        fail_memory(&t->error);
    return true;
}

static void commit_watches(call *c) {
    call_commit(c);
    call_work(c, ((path_set *)c->state)->count * WATCH_COST, store_watches, NULL);
}

static void after_searches(call *c) {
    if (!report_first_failure(c) && ((path_set *)c->state)->watches) call_await(c, commit_watches);
}

static void search(call *c) {
    path_set *set = c->state;
    for (const named_fetch *each = set->fetches; each && !c->error.code; each = each->next)
        c->error = each->fetch.sub_call->error;
    if (c->error.code) return;
    size_t workers = c->service->pool.worker_count;
    set->task_count = set->count < workers ? set->count : workers;
    set->cursors = arena_zeroed(&c->arena, set->task_count, sizeof *set->cursors);
    if (!set->cursors)
        fail_memory(&c->error);
    else if (set->count == 1)
        call_work(c, 0, step_queries, after_searches);
    else
        call_parallel(c, set->task_count, step_queries, after_searches);
}

static void fetch_field(call *c, path_set *set, const Navd__V1__FindPathRequest *query) {
    if (table_find(&set->fetches_by_name, query->field)) return;
    named_fetch *named = arena_zeroed(&c->arena, 1, sizeof *named);
    if (!named || !table_reserve(&set->fetches_by_name)) {
        fail_memory(&c->error);
        return;
    }
    named->item.name = query->field;
    table_add(&set->fetches_by_name, &named->item);
    *set->last_fetch = named;
    set->last_fetch = &named->next;
    field_fetch_begin(c, &named->fetch, query->field, query->allow_stale);
}

static void join_watchers(call *c, path_set *set) {
    set->watch_set = world_acquire_watches(&c->service->world, c->slot);
    set->watches = arena_zeroed(&c->arena, set->count, sizeof *set->watches);
    if (set->watch_set && set->watches)
        call_enqueue(c, &set->watch_set->queue);
    else
        fail_memory(&c->error);
}

// More names than the grid has fields include an unknown one, which will fail the call.
static bool may_fetch_more(const call *c, const path_set *set) {
    return set->fetches_by_name.count <= c->slot->fields.count;
}

static void start_set(call *c, path_set *set) {
    set->fetches_by_name.memory = c->service->memory;
    set->last_fetch = &set->fetches;
    for (size_t i = 0; i < set->count && !c->error.code && may_fetch_more(c, set); i++) {
        if (*set->queries[i]->field) fetch_field(c, set, set->queries[i]);
        if (*set->queries[i]->watch && !set->watch_set) join_watchers(c, set);
    }
    if (set->fetches)
        call_join(c, search);
    else
        search(c);
}

static void end_set(call *c) {
    path_set *set = c->state;
    for (named_fetch *each = set->fetches; each; each = each->next)
        field_fetch_end(c, &each->fetch);
    table_free(&set->fetches_by_name);
    for (size_t i = 0; set->watches && i < set->count; i++) watch_destroy(set->watches[i]);
    world_discard_watches(&c->service->world, set->watch_set);
}

void find_path(call *c) {
    struct single {
        path_set set;
        Navd__V1__FindPathRequest *query;
        Navd__V1__Path *path;
    } *one = call_state(c, sizeof *one, end_set);
    if (!one) return;
    one->query = c->request;
    one->path = c->reply;
    one->set.queries = &one->query;
    one->set.paths = &one->path;
    one->set.count = 1;
    start_set(c, &one->set);
}

void find_paths(call *c) {
    const Navd__V1__FindPathsRequest *request = c->request;
    Navd__V1__FindPathsResponse *reply = c->reply;
    reply->revision = revision_of(c->grid);
    if (!check_limit("queries", request->n_queries, c->service->settings->max_queries,
                     "--max-queries", &c->error))
        return;
    path_set *set = request->n_queries ? call_state(c, sizeof *set, end_set) : NULL;
    if (!set) return;
    set->is_list = true;
    set->queries = request->queries;
    set->count = reply->n_paths = request->n_queries;
    set->paths = reply->paths = arena_array(&c->arena, set->count, sizeof *set->paths);
    if (set->paths)
        start_set(c, set);
    else
        fail_memory(&c->error);
}

static void remove_watch(call *c) {
    ((Navd__V1__DeleteResponse *)c->reply)->deleted =
        watch_set_remove(c->slot->watches, ((Navd__V1__DeleteWatchRequest *)c->request)->watch);
}

void delete_watch(call *c) {
    const char *key = ((Navd__V1__DeleteWatchRequest *)c->request)->watch;
    if (check_key("watch", key, &c->error) && c->slot->watches)
        call_wait(c, &c->slot->watches->queue, remove_watch);
}
