// Runs a call's work: one short try on the loop where that may be enough, then in slices on the
// workers. Where and how it is sliced never changes the answer.
#include "rpc/call_private.h"
#include "rpc/reserve.h"

enum {
    // A hop to a worker and back costs tens of microseconds, so work of that size stays.
    LOOP_EFFORT = 32 << 10,
    LOOP_BUDGET = 40000,
    // Past this much time in the stages of one turn, the loop keeps only work that takes it no
    // longer than handing that over.
    TURN_NANOSECONDS = 1000000,
    BUSY_LOOP_EFFORT = 4 << 10,
    BUSY_LOOP_BUDGET = 4000,
};

// Core is given these limits as numbers, so its message cannot name their flags.
static const char *advice_on_limit(const char *refusal) {
    if (strstr(refusal, " obstacles on the grid;")) return " (see --max-obstacles)";
    if (strstr(refusal, " targets on the grid;")) return " (see --max-targets)";
    return strstr(refusal, " agents;") ? " (see --max-agents)" : "";
}

static void fail_as_core_did(task *t, nav_result result) {
    static const code codes[] = {[NAV_INVALID] = CODE_INVALID_ARGUMENT,
                                 [NAV_CONFLICT] = CODE_ABORTED,
                                 [NAV_LIMIT] = CODE_RESOURCE_EXHAUSTED,
                                 [NAV_NOT_FOUND] = CODE_NOT_FOUND};
    if (result == NAV_NO_MEMORY)
        fail_memory(&t->error);
    else if (!t->error.code)
        fail(&t->error, codes[result], "%s%s", nav_search_error(t->search),
             result == NAV_LIMIT ? advice_on_limit(nav_search_error(t->search)) : "");
}

nav_search *task_search(task *t) {
    if (!t->search) t->search = search_pool_borrow(&t->call->service->searches);
    if (!t->search) fail_memory(&t->error);
    return t->search;
}

bool task_accept(task *t, nav_result result) {
    if (result != NAV_OK) fail_as_core_did(t, result);
    return result == NAV_OK;
}

const atomic_bool *task_stop_flag(const task *t) {
    return &t->call->private->is_stopped;
}

static nav_result begin_core(task *t, const core_task *core) {
    return task_search(t) ? core->begin(t, t->search) : NAV_NO_MEMORY;
}

bool task_advance(task *t, const core_task *core, int64_t *budget) {
    nav_result result = t->is_searching ? NAV_PENDING : begin_core(t, core);
    if (result == NAV_OK || result == NAV_PENDING) {
        int64_t spent = nav_search_spent(t->search);
        result = nav_search_step(t->search, *budget);
        *budget -= nav_search_spent(t->search) - spent;
    }
    t->is_searching = result == NAV_PENDING;
    if (result == NAV_OK && core->read) core->read(t, t->search);
    if (result != NAV_OK && result != NAV_PENDING) fail_as_core_did(t, result);
    return !t->is_searching;
}

void *task_allocate(task *t, size_t count, size_t size) {
    void *items = arena_array(t->arena, count, size);
    if (!items) fail_memory(&t->error);
    return items;
}

void *task_copy(task *t, const void *items, size_t count, size_t size) {
    void *copy = arena_copy(t->arena, items, count * size);
    if (!copy) fail_memory(&t->error);
    return copy;
}

static void return_search(task *t) {
    if (t->search) search_pool_return(&t->call->service->searches, t->search);
    t->search = NULL;
}

static int64_t slice_budget(const task *t) {
    return (int64_t)t->call->service->settings->slice_us * 1000;
}

static bool step_on_worker(job *j) {
    task *t = CONTAINER_OF(j, task, job);
    uint64_t started = uv_hrtime();
    if (!t->started_at) t->started_at = started;
    bool is_stopped = atomic_load_explicit(&t->call->private->is_stopped, memory_order_relaxed);
    bool is_finished = is_stopped || task_step_gated(t, slice_budget(t));
    t->worked += uv_hrtime() - started;
    if (!is_finished) return false;
    return_search(t);
    return true;
}

void task_finish(task *t) {
    call *c = t->call;
    return_search(t);
    c->worked += t->worked;
    if (--c->private->unfinished) return;
    for (task *each = c->private->tasks; each < c->private->tasks + c->private->task_count;
         each++) {
        if (each->arena != &c->arena) arena_adopt(&c->arena, each->arena);
        if (each->error.code && !c->error.code) c->error = each->error;
    }
    call_schedule(c);
}

static void on_job_done(job *j) {
    task *t = CONTAINER_OF(j, task, job);
    service *s = t->call->service;
    uint64_t waited = (t->started_at ? t->started_at : uv_hrtime()) - t->sent_at;
    s->tasks_on_workers--;
    histogram_add(&s->monitor.worker_waits, waited);
    if (t == t->call->private->tasks) t->call->private->waited += waited;
    task_finish(t);
    calls_run(s);
}

static void begin_tasks(call *c, task *tasks, size_t count, task_step *step, call_stage *then) {
    for (task *t = tasks; t < tasks + count; t++) {
        t->call = c;
        t->arena = &c->arena;
        t->error.code = CODE_OK;
        t->state = NULL;
        t->worked = 0;
        t->job.is_queued = false;
        t->pool = c->is_unsliced ? &c->service->unsliced_pool : &c->service->pool;
        t->step = step;
        t->search = NULL;
        t->is_searching = false;
    }
    c->private->tasks = tasks;
    c->private->task_count = c->private->unfinished = count;
    c->private->next = then;
    c->private->phase = CALL_WORKING;
}

void task_send_to_workers(task *t) {
    call *c = t->call;
    c->private->has_used_workers = true;
    c->service->tasks_on_workers++;
    t->job = (job){.step = step_on_worker, .done = on_job_done, .is_throttled = c->builds_fields};
    t->sent_at = uv_hrtime();
    t->started_at = 0;
    job_queue *sliced = c->slot ? &c->slot->jobs : &c->session->jobs;
    pool_submit(t->pool, c->is_unsliced ? &c->session->unsliced_jobs : sliced, &t->job);
}

bool task_step_briefly(task *t, int64_t budget) {
    return task_step_gated(t, slice_budget(t) < budget ? slice_budget(t) : budget);
}

static bool may_be_short(const call *c, uint64_t effort, uint64_t most_effort) {
    return !c->is_unsliced && effort + c->arena.used <= most_effort;
}

static bool try_on_loop(task *t, uint64_t effort) {
    const service *s = t->call->service;
    bool is_busy = s->turn_stages > TURN_NANOSECONDS;
    if (!may_be_short(t->call, effort, is_busy ? BUSY_LOOP_EFFORT : LOOP_EFFORT)) return false;
    uint64_t started = s->journal ? uv_hrtime() : 0; // only the journal asks how long it took
    bool is_finished = task_step_briefly(t, is_busy ? BUSY_LOOP_BUDGET : LOOP_BUDGET);
    if (started) t->worked = uv_hrtime() - started;
    return is_finished;
}

void call_work(call *c, uint64_t effort, task_step *step, call_stage *then) {
    task *t = &c->private->first_task;
    begin_tasks(c, t, 1, step, then);
    if (may_be_short(c, effort, LOOP_EFFORT) && bundle_take(t)) return;
    if (try_on_loop(t, effort))
        task_finish(t);
    else
        task_send_to_workers(t);
}

static bool step_core(task *t, int64_t budget) {
    return task_advance(t, t->core, &budget);
}

void call_core(call *c, uint64_t effort, const core_task *core, call_stage *then) {
    c->private->first_task.core = core;
    call_work(c, effort, step_core, then);
}

void call_parallel(call *c, size_t count, task_step *step, call_stage *then) {
    task *tasks = arena_array(&c->arena, count, sizeof *tasks);
    if (!tasks) {
        fail_memory(&c->error);
        return;
    }
    begin_tasks(c, tasks, count, step, then);
    for (task *t = tasks; t < tasks + count; t++) {
        arena_init(&t->own_arena, c->service->memory, NULL, 0);
        t->arena = &t->own_arena;
    }
    if (try_on_loop(tasks, 0)) {
        c->private->unfinished = 1;
        task_finish(tasks);
        return;
    }
    for (task *t = tasks; t < tasks + count; t++) task_send_to_workers(t);
}

void call_recall_tasks(call *c) {
    for (size_t i = 0; i < c->private->task_count; i++)
        pool_recall(c->private->tasks[i].pool, &c->private->tasks[i].job);
}
