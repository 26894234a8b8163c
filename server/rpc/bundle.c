// Handing one short read to a worker costs more than doing it. But when a turn of the loop brings
// many, they go in bundles, which pay that cost once. The loop meanwhile reads the next ones.
//
// A bundle is a chain of tasks, and runs as the job of its first. Each task gets the one short step
// that the loop would have given it. Those that need more become jobs of their own.
#include "rpc/call_private.h"

enum {
    READS_KEPT_ON_LOOP = 16, // in each turn
    MOST_IN_BUNDLE = 64,
    BUNDLES_PER_WORKER = 2, // more would only wait, so the loop does those reads itself
    TASK_BUDGET = 40000,
    BUNDLE_NANOSECONDS = 250000, // the tasks that are left after this become jobs of their own
    TASKS_PER_READING = 8,       // of the clock
    PREFETCHED_BYTES = 1536,     // of a call's arena, where its request and reply are
};

static void prefetch_call(const task *t) {
    const call_private *whole = CONTAINER_OF(t, call_private, first_task);
    for (const char *at = (const char *)whole; at < whole->first_block + PREFETCHED_BYTES; at += 64)
        __builtin_prefetch(at);
}

// The tasks pass one search along, so that its memory stays in this worker's cache.
static void step_task(task *t, nav_search **search) {
    if (atomic_load_explicit(task_stop_flag(t), memory_order_relaxed)) return;
    t->search = *search;
    t->is_finished = task_step_briefly(t, TASK_BUDGET);
    *search = t->is_finished ? t->search : NULL;
    if (!*search) return;
    search_pool_reset(&t->call->service->searches, *search);
    t->search = NULL;
}

static bool step_bundle(job *j) {
    task *first = CONTAINER_OF(j, task, job);
    service *s = first->call->service;
    nav_search *search = NULL;
    size_t count = 0;
    first->started_at = uv_hrtime();
    for (task *t = first; t; t = t->next_in_bundle) {
        if (t->next_in_bundle) prefetch_call(t->next_in_bundle);
        step_task(t, &search);
        if (++count % TASKS_PER_READING == 0 &&
            uv_hrtime() > first->started_at + BUNDLE_NANOSECONDS)
            break;
    }
    if (search) search_pool_return(&s->searches, search);
    atomic_fetch_sub_explicit(&s->bundles.unfinished, 1, memory_order_relaxed);
    return true;
}

// If the first task was cancelled in time, the bundle has not run.
static void unpack_bundle(job *j) {
    task *first = CONTAINER_OF(j, task, job);
    service *s = first->call->service;
    if (!first->started_at)
        atomic_fetch_sub_explicit(&s->bundles.unfinished, 1, memory_order_relaxed);
    uint64_t waited = (first->started_at ? first->started_at : uv_hrtime()) - first->sent_at;
    for (task *t = first, *next; t; t = next) {
        next = t->next_in_bundle;
        t->call->private->waited += waited;
        if (t->is_finished) {
            histogram_add(&s->monitor.worker_waits, waited);
            task_finish(t);
        } else {
            task_send_to_workers(t);
        }
    }
    calls_run(s);
}

static void send_bundle(bundler *b) {
    task *first = b->first;
    if (!first) return;
    b->first = NULL;
    b->size = 0;
    first->job = (job){.step = step_bundle, .done = unpack_bundle};
    first->sent_at = uv_hrtime();
    first->started_at = 0;
    atomic_fetch_add_explicit(&b->unfinished, 1, memory_order_relaxed);
    pool_submit(first->pool, &b->jobs, &first->job);
}

static void end_turn(uv_idle_t *handle) {
    bundler *b = CONTAINER_OF(handle, bundler, turn_end);
    uv_idle_stop(handle);
    b->reads_in_turn = 0;
    send_bundle(b);
}

static bool has_free_worker(const service *s) {
    size_t bundles = atomic_load_explicit(&s->bundles.unfinished, memory_order_relaxed);
    return s->tasks_on_workers + bundles / BUNDLES_PER_WORKER < s->pool.worker_count;
}

bool bundle_take(task *t) {
    const call *c = t->call;
    bundler *b = &c->service->bundles;
    if (!c->session->may_bundle) return false;
    // Later calls wait for any other, and would each wait for a bundle in turn.
    if (c->method->access != READS || c->parent || c->private->tickets[STAGE_TICKET].queue)
        return false;
    if (!b->reads_in_turn++) uv_idle_start(&b->turn_end, end_turn);
    if (b->reads_in_turn <= READS_KEPT_ON_LOOP) return false;
    if (!b->first && !has_free_worker(c->service)) return false;
    t->next_in_bundle = NULL;
    t->is_finished = false;
    *(b->first ? &b->last->next_in_bundle : &b->first) = t;
    b->last = t;
    if (++b->size == MOST_IN_BUNDLE) send_bundle(b);
    return true;
}
