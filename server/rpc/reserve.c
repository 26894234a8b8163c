#include "rpc/reserve.h"

#include "rpc/call_private.h"

// Shares of --max-memory, as divisors: what each kind of work leaves to the kinds after it.
enum { FOR_GROWTH = 16, FOR_ORDINARY = 8, FOR_DIAGNOSTICS = 16 };
enum { MOST_FOR_DIAGNOSTICS = 4 << 20, BYTES_TO_LIST_ONE = 2 << 10 };

// Any thread may ask, so it reads the atomic copy of the world's counts.
inline size_t reserve_threshold(const service *s, memory_use use) {
    size_t limit = s->settings->max_memory;
    if (!limit || use == USE_RESERVE) return SIZE_MAX;
    size_t kept = limit / FOR_DIAGNOSTICS;
    if (kept > MOST_FOR_DIAGNOSTICS) kept = MOST_FOR_DIAGNOSTICS;
    kept +=
        BYTES_TO_LIST_ONE * atomic_load_explicit(&s->world.resource_count, memory_order_relaxed);
    if (use <= USE_GROWTH) kept += limit / FOR_ORDINARY;
    if (use == USE_NEW_RESOURCE) kept += limit / FOR_GROWTH;
    return kept < limit ? limit - kept : 0;
}

bool reserve_has_room(const service *s, memory_use use) {
    return nav_memory_used(s->memory) < reserve_threshold(s, use);
}

// What a store or --maps brings in is not refused for the sake of a reserve. Neither is the reply
// to a change that has been made.
static inline bool may_use_reserve(const call *c) {
    if (!c->session->can_send && c->session != c->service->background) return true;
    return c->method &&
           (c->method->uses_reserve || (c->private->is_cleaned_up && method_writes(c->method)));
}

bool call_may_grow(call *c, memory_use use) {
    c->private->is_growing = true;
    return may_use_reserve(c) || reserve_has_room(c->service, use) || fail_memory(&c->error);
}

static bool allows(nav_memory_gate *gate, size_t used, size_t owned) {
    call_gate *g = CONTAINER_OF(gate, call_gate, gate);
    if (g->is_stopped && atomic_load_explicit(g->is_stopped, memory_order_relaxed)) return false;
    g->is_grid_full |= owned > g->most_owned;
    return used <= g->most_used && owned <= g->most_owned;
}

static void open_gate(call_gate *g, const call *c, memory_use use) {
    *g = (call_gate){.gate = {c->service->memory, allows},
                     .most_used =
                         reserve_threshold(c->service, may_use_reserve(c) ? USE_RESERVE : use),
                     .most_owned = SIZE_MAX};
    g->outer = nav_memory_set_gate(&g->gate);
}

void call_gate_open(call_gate *g, const call *c) {
    open_gate(g, c, USE_ORDINARY);
}

void call_gate_close(call_gate *g) {
    nav_memory_set_gate(g->outer);
}

// A grid keeps a reserve of its own, so that it can still be edited when it may have no more
// fields.
static size_t most_owned(const call *c) {
    size_t limit = c->service->settings->max_grid_memory;
    if (!limit || may_use_reserve(c)) return SIZE_MAX;
    return c->private->is_growing ? limit - limit / FOR_ORDINARY : limit;
}

static void blame_grid_limit(task *t) {
    t->error = (failure){0};
    fail(&t->error, CODE_RESOURCE_EXHAUSTED,
         "the grid would own too much of the %zu bytes that it may (see --max-grid-memory)",
         (size_t)t->call->service->settings->max_grid_memory);
    t->error.lacks_memory = t->error.is_grid_full = true;
}

// A step that cannot pause ends at its next allocation once its call is cancelled.
bool task_step_gated(task *t, int64_t budget) {
    const call *c = t->call;
    call_gate g;
    open_gate(&g, c, c->private->is_growing ? USE_GROWTH : USE_ORDINARY);
    g.most_owned = most_owned(c);
    if (t->pool == &c->service->unsliced_pool) g.is_stopped = &c->private->is_stopped;
    bool is_finished = t->step(t, budget);
    call_gate_close(&g);
    if (g.is_grid_full && t->error.code && t->error.lacks_memory) blame_grid_limit(t);
    return is_finished;
}
