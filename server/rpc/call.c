// A call's life, from its creation through its stages to its delivery.
#include "rpc/call_private.h"
#include "rpc/reserve.h"

enum {
    // Set aside at the start, so that an error or the reply to a change needs no more memory.
    SHORT_REPLY = 512,
    MOST_SPARE_CALLS = 1024,
    LARGEST_SPARE = 8 << 10,
    LARGEST_FREED_ON_LOOP = 4 << 20,
    // The stages that are ready after this long wait until the loop has seen to its sockets.
    STAGE_NANOSECONDS_IN_A_TURN = 2000000,
    STAGES_PER_READING = 3, // of the clock
    MOST_RESERVED_ON_LOOP = 256,
    RESERVING_COST = 2000, // of one call, in the units of a budget
};

void session_init(session *s, service *owner, void (*deliver)(session *, call *)) {
    *s = (session){.service = owner, .deliver = deliver};
    list_init(&s->calls);
    list_init(&s->unadmitted);
    list_init(&s->lagging);
    job_queue_init(&s->jobs);
    job_queue_init(&s->unsliced_jobs);
}

call *session_next_call(const session *s, const call *previous) {
    list *link = previous ? previous->private->session_link.next : s->calls.next;
    return link == &s->calls ? NULL : CALL_OF(link, session_link);
}

bool call_is_done(const call *c) {
    return c->private->phase == CALL_DONE;
}

static void clear_call(call *c) {
    memset(c, 0, offsetof(call, private));
    memset(&c->private->phase, 0,
           offsetof(call_private, first_task) - offsetof(call_private, phase));
}

static call *allocate_fresh(service *s) {
    call_private *whole = nav_alloc(s->memory, sizeof *whole);
    if (!whole) return NULL;
    call *c = &whole->call;
    c->private = whole;
    clear_call(c);
    c->received = c->output = (buffer){.memory = s->memory};
    arena_init(&c->arena, s->memory, NULL, 0);
    return c;
}

static call *take_reserved(call *parent) {
    call *c = parent->private->reserved;
    parent->private->reserved = c->sibling;
    parent->private->reserved_count--;
    return c;
}

static call *allocate_call(service *s) {
    list *spare = list_take(&s->spare_calls);
    if (!spare) return allocate_fresh(s);
    s->spare_count--;
    return CALL_OF(spare, session_link);
}

// `c` is NULL if there was no memory for it.
static call *init_call(call *c, session *s) {
    if (!c) return NULL;
    clear_call(c);
    c->service = s->service;
    c->session = s;
    arena_init(&c->arena, s->service->memory, c->private->first_block,
               sizeof c->private->first_block);
    list_init(&c->private->session_link);
    list_init(&c->private->order_link);
    list_init(&c->private->deadline_link);
    list_init(&c->private->resource_link);
    return c;
}

call *call_create(session *s, size_t envelope_size) {
    call *c = init_call(allocate_call(s->service), s);
    if (!c) return NULL;
    c->envelope = arena_zeroed(&c->arena, 1, envelope_size);
    list_append(&s->calls, &c->private->session_link);
    if (buffer_reserve(&c->output, SHORT_REPLY)) return c;
    call_destroy(c);
    return NULL;
}

call *call_create_internal(session *s, internal_work work, size_t envelope_size) {
    call *c = call_create(s, envelope_size);
    if (!c) return NULL;
    // It fits in the call's first block, beside the envelope.
    method *steps = arena_allocate(&c->arena, sizeof *steps);
    *steps = (method){"internal", .access = work.access, .start = work.start, .kind = work.kind};
    c->method = steps;
    c->is_observer = true;
    c->private->resource_name = work.name;
    return c;
}

// With the sub-calls that it still has. Any thread may do this.
static void free_call(call *c) {
    for (call *child = c->children, *next; child; child = next) {
        next = child->sibling;
        free_call(child);
    }
    while (c->private->reserved) free_call(take_reserved(c));
    arena_free(&c->arena);
    buffer_free(&c->received);
    buffer_free(&c->output);
    nav_free(c);
}

static bool free_on_worker(job *j) {
    free_call(CALL_OF(j, first_task.job));
    return true;
}

static void keep_as_spare(service *s, call *c) {
    arena_free(&c->arena);
    buffer_clear(&c->received);
    buffer_clear(&c->output);
    list_insert_before(s->spare_calls.next, &c->private->session_link);
    s->spare_count++;
}

static size_t bytes_held(const call *c) {
    size_t bytes = (1 + c->private->reserved_count) * sizeof(call_private) + c->arena.used +
                   c->received.capacity + c->output.capacity;
    for (const call *child = c->children; child && bytes <= LARGEST_FREED_ON_LOOP;
         child = child->sibling)
        bytes += bytes_held(child);
    return bytes;
}

static void recycle(service *s, call *c) {
    for (call *child; (child = c->children); recycle(s, child)) c->children = child->sibling;
    if (c->received.capacity + c->output.capacity > LARGEST_SPARE || c->private->reserved ||
        s->spare_count >= MOST_SPARE_CALLS)
        free_call(c);
    else
        keep_as_spare(s, c);
}

void call_destroy(call *c) {
    if (c->private->phase != CALL_NEW) c->session->submitted--;
    c->session->reserved_reply_bytes -= c->private->reserved_reply_bytes;
    list_remove(&c->private->session_link);

    service *s = c->service;
    if (bytes_held(c) <= LARGEST_FREED_ON_LOOP) {
        recycle(s, c);
        return;
    }
    c->private->first_task.job = (job){.step = free_on_worker};
    pool_submit(&s->freeing_pool, &s->world.free_jobs, &c->private->first_task.job);
}

void calls_free_spares(service *s) {
    while (s->spare_count) free_call(allocate_call(s));
}

void call_schedule(call *c) {
    c->private->phase = CALL_READY;
    list_append(&c->service->ready, &c->private->ready_link);
}

static void release_slot(call *c, resource_slot *slot) {
    if (c->method->access != LISTENS && !c->is_observer) slot->last_used = uv_now(c->service->loop);
    world_release(&c->service->world, slot);
}

static void deliver(call *c) {
    c->private->phase = CALL_DONE;
    if (c->private->submitted_at) monitor_answer(c);
    if (c->parent && method_is_batch(c->parent->method)) monitor_batch_call(c);
    if (c->private->counts_in_queue) c->slot->unanswered--;
    if (c->slot) release_slot(c, c->slot);
    c->slot = NULL;
    if (!c->parent)
        c->session->deliver(c->session, c);
    else if (--c->parent->private->unfinished == 0 && c->parent->private->phase == CALL_JOINING)
        call_schedule(c->parent);
}

// The last holder of a revision frees what the next one does not share. That is little after an
// edit that was small enough for the loop, and may be the whole grid otherwise.
void call_unpin(call *c) {
    if (c->grid == c->slot->grid || (c->method->access == WRITES && !c->private->has_used_workers))
        nav_grid_release(c->grid);
    else
        world_discard_grid(&c->service->world, c->grid);
    c->grid = NULL;
}

static void unpin_graph(call *c) {
    if (c->graph == c->slot->graph)
        nav_graph_release(c->graph);
    else
        world_discard_graph(&c->service->world, c->graph);
    c->graph = NULL;
}

// Lets go of all that the handler held. The slot stays, since encoding uses its share of the pool.
static void clean_up(call *c) {
    if (c->trace.recording) c->service->tracer->finish(c->service->tracer, c);
    c->private->is_cleaned_up = true;
    c->private->retry = NULL;
    list_remove(&c->private->deadline_link);
    call_withdraw(c);
    if (c->private->cleanup) c->private->cleanup(c);
    if (c->grid) call_unpin(c);
    if (c->graph) unpin_graph(c);
    if (c->source) release_slot(c, c->source);
    c->source = NULL;
    if (!c->error.code && c->output_encoding != ENCODING_NONE && !c->private->is_reply_encoded)
        call_encode(c);
}

static bool lacks_memory(const call *c) {
    return c->error.code && c->error.lacks_memory && c->private->phase == CALL_RUNNING;
}

void call_run_gated(call *c, call_stage *stage) {
    call_gate gate;
    call_gate_open(&gate, c);
    stage(c);
    call_gate_close(&gate);
}

static void run_stage(call *c) {
    call_stage *stage = c->private->next;
    c->private->next = NULL;
    c->private->phase = CALL_RUNNING;
    if (stage && !c->error.code) call_run_gated(c, stage);
    if (lacks_memory(c)) call_retry(c);
    if (c->private->phase == CALL_RUNNING) c->private->retry = NULL;
    journal *j = c->service->journal;
    if (j && c->private->phase == CALL_RUNNING && !c->private->is_cleaned_up) j->finish(j, c);
    if (c->private->phase == CALL_RUNNING && !c->private->is_cleaned_up) clean_up(c);
    if (lacks_memory(c)) call_retry(c);
    if (c->private->phase == CALL_RUNNING) deliver(c);
}

// It stops only in a turn with nothing to do, so that a caller of uv_run sees what the last stage
// did before the loop sleeps.
static void run_postponed(uv_idle_t *handle) {
    service *s = CONTAINER_OF(handle, service, postponed);
    if (list_is_empty(&s->ready)) uv_idle_stop(handle);
    calls_run(s);
}

// Reading the clock takes as long as a short stage, so it is read after every few. The reading that
// times an answer counts as one.
static void run_ready(service *s, uint64_t now) {
    if (s->is_running_calls || list_is_empty(&s->ready)) return;
    s->is_running_calls = true;
    if (s->turn != uv_now(s->loop)) s->turn_stages = 0;
    s->turn = uv_now(s->loop);
    uint64_t started = (now ? now : uv_hrtime()) - s->turn_stages;
    while (!list_is_empty(&s->ready) && s->turn_stages < STAGE_NANOSECONDS_IN_A_TURN) {
        s->answered_at = 0;
        for (int i = 0; i < STAGES_PER_READING && !s->answered_at && !list_is_empty(&s->ready); i++)
            run_stage(CALL_OF(list_take(&s->ready), ready_link));
        s->turn_stages = (s->answered_at ? s->answered_at : uv_hrtime()) - started;
    }
    if (!list_is_empty(&s->ready)) uv_idle_start(&s->postponed, run_postponed);
    service_keep_reserve(s);
    s->is_running_calls = false;
}

void calls_run(service *s) {
    run_ready(s, 0);
}

static bool is_allowed(call *c) {
    journal *j = c->service->journal;
    return !j || j->allow(j, c);
}

static void fail_unknown_name(call *c) {
    fail(&c->error, CODE_NOT_FOUND, "there is no %s named \"%s\"", resource_noun(c->slot->kind),
         c->slot->name);
}

static void note_turn(call *c) {
    c->slot->writes_begun += method_writes(c->method);
    c->private->writes_seen = c->slot->writes_begun;
    if (!c->private->submitted_at || c->private->retry) return;
    uint64_t waited = c->private->queued_at ? uv_hrtime() - c->private->queued_at : 0;
    histogram_add(&c->service->monitor.grid_waits, waited);
    c->private->waited += waited;
}

void call_begin(call *c) {
    if (c->parent && !c->has_retried) c->private->began_at = uv_hrtime();
    if (c->slot) note_turn(c);
    c->private->retry = call_begin;
    c->is_unsliced = c->method->access == CREATES && c->input.body.size > MAX_SLICE_BYTES;
    if (c->slot && c->slot->grid) c->grid = nav_grid_retain(c->slot->grid);
    if (c->slot && c->slot->graph) c->graph = nav_graph_retain(c->slot->graph);
    if (c->slot && !resource_exists(c->slot) && c->method->access != CREATES &&
        c->method->access != READS_IF_PRESENT)
        fail_unknown_name(c);
    else if (c->method->reply_type &&
             !(c->reply = message_create(&c->arena, c->method->reply_type)))
        fail_memory(&c->error);
    else if (is_allowed(c))
        c->method->start(c);
    if (!method_writes(c->method)) call_leave_resource_queues(c);
}

static void await_admission(call *c) {
    c->private->retry = NULL;
    c->private->phase = CALL_DECODED;
    session_admit(c->session);
}

static void decode(call *c) {
    c->private->retry = decode;
    call_decode(c, await_admission);
}

void call_submit(call *c, uint64_t timeout_ms) {
    c->session->submitted++;
    list_append(&c->session->unadmitted, &c->private->order_link);
    if (c->session->can_send) c->private->submitted_at = uv_hrtime();
    if (timeout_ms) deadline_set(c, timeout_ms);
    c->private->next = decode;
    call_schedule(c);
    run_ready(c->service, c->private->submitted_at);
}

void call_run_at_start(call *c) {
    service *s = c->service;
    call_submit(c, 0);
    while (c->private->phase != CALL_DONE && !s->is_interrupted) uv_run(s->loop, UV_RUN_ONCE);
    if (s->is_interrupted) call_cancel(c, CODE_UNAVAILABLE, "the daemon is stopping");
    while (c->private->phase != CALL_DONE) uv_run(s->loop, UV_RUN_ONCE);
    if (s->is_interrupted) fail(&c->error, CODE_UNAVAILABLE, "the daemon is stopping");
}

void call_submit_at_once(call *c) {
    c->session->submitted++;
    call_admit(c);
}

void call_stop(call *c, code reason, const char *why) {
    if (c->private->is_cleaned_up || c->private->phase == CALL_NEW) return;
    for (call *child = c->children; child; child = child->sibling) call_stop(child, reason, why);
    if (c->private->is_committed) return;
    fail(&c->error, reason, "%s", why);
    atomic_store_explicit(&c->private->is_stopped, true, memory_order_relaxed);
    if (c->private->phase == CALL_WORKING) call_recall_tasks(c);
    if (c->private->phase == CALL_DECODED || c->private->phase == CALL_QUEUED ||
        c->private->phase == CALL_HELD)
        call_schedule(c);
}

void call_cancel(call *c, code reason, const char *why) {
    call_stop(c, reason, why);
    calls_run(c->service);
}

static void stop_reads(call *c, code reason, const char *why) {
    if (!c->method || !method_writes(c->method))
        call_stop(c, reason, why);
    else if (!c->outlives_client)
        for (call *child = c->children; child; child = child->sibling)
            stop_reads(child, reason, why);
}

void session_cancel(session *s, bool writes_too, code reason, const char *why) {
    LIST_EACH(link, &s->calls) {
        call *c = CALL_OF(link, session_link);
        (writes_too ? call_stop : stop_reads)(c, reason, why);
    }
    calls_run(s->service);
}

void session_cancel_listeners(session *s, code reason, const char *why) {
    LIST_EACH(link, &s->calls) {
        call *c = CALL_OF(link, session_link);
        if (c->method && c->method->access == LISTENS) call_stop(c, reason, why);
    }
    calls_run(s->service);
}

void call_hold(call *c) {
    c->private->phase = CALL_HELD;
}

void call_resume(call *c) {
    if (c->private->phase == CALL_HELD) call_schedule(c);
}

void call_commit(call *c) {
    c->private->is_committed = true;
}

uint64_t call_new_epoch(call *c) {
    return c->change.epoch ? c->change.epoch : world_new_epoch(&c->service->world);
}

void *call_state(call *c, size_t size, call_stage *cleanup) {
    c->state = arena_zeroed(&c->arena, 1, size);
    if (c->state)
        c->private->cleanup = cleanup;
    else
        fail_memory(&c->error);
    return c->state;
}

static bool reserve_some(task *t, int64_t budget) {
    call_private *parent = t->call->private;
    for (; parent->reserved_count < parent->wanted_count; budget -= RESERVING_COST) {
        if (budget <= 0) return false;
        call *c = allocate_fresh(t->call->service);
        if (!c) return !fail_memory(&t->error);
        c->sibling = parent->reserved;
        parent->reserved = c;
        parent->reserved_count++;
    }
    return true;
}

void call_reserve(call *parent, size_t count, call_stage *then) {
    service *s = parent->service;
    parent->private->wanted_count = count;
    if (count > s->spare_count + MOST_RESERVED_ON_LOOP) {
        call_work(parent, EFFORT_HIGH, reserve_some, then);
        return;
    }
    for (call *c; s->spare_count < count && (c = allocate_fresh(s));) keep_as_spare(s, c);
    if (s->spare_count >= count) {
        then(parent);
        return;
    }
    calls_free_spares(s);
    fail_memory(&parent->error);
}

call *call_spawn(call *parent, const method *m, void *request) {
    call *unused =
        parent->private->reserved ? take_reserved(parent) : allocate_call(parent->service);
    call *child = init_call(unused, parent->session);
    if (!child) {
        fail_memory(&parent->error);
        return NULL;
    }
    child->method = m;
    child->request = request;
    child->parent = parent;
    child->is_observer = parent->is_observer;
    child->is_recovery = parent->is_recovery;
    child->sibling = parent->children;
    parent->children = child;
    parent->private->unfinished++;
    call_admit(child);
    return child;
}

void call_join(call *c, call_stage *then) {
    c->private->next = then;
    if (c->private->unfinished)
        c->private->phase = CALL_JOINING;
    else
        call_schedule(c);
}
