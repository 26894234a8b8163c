// When memory runs out, all that can be rebuilt is dropped, and the call that met the limit has one
// more try. A failed call has changed nothing, so that is as safe as its client sending it again.
#include "base/log.h"
#include "rpc/call_private.h"

// Looking through every grid again soon is worth it only if memory has filled up since, or if a
// start or a last checkpoint depends on it.
enum { PAUSE_MS = 1000, REFILLED_SHARE = 64 };

void service_drop_caches(service *s) {
    size_t before = nav_memory_used(s->memory);
    bool is_soon = s->monitor.cache_drops && uv_now(s->loop) < s->caches_dropped_at + PAUSE_MS;
    bool has_refilled = before > s->used_after_drop + s->settings->max_memory / REFILLED_SHARE;
    if (is_soon && !has_refilled && !s->world.is_offline) return;
    search_pool_free(&s->searches);
    calls_free_spares(s);
    world_drop_caches(&s->world);
    s->used_after_drop = nav_memory_used(s->memory);
    s->monitor.cache_drops++;
    if (is_soon) return;
    s->caches_dropped_at = uv_now(s->loop);
    log_warn("out of memory: dropping caches left %zu of %zu bytes in use", s->used_after_drop,
             before);
}

// A read has left its grid's queue, but is as good as in its turn until a write begins.
static bool can_begin_again(const call *c) {
    if (c->children || c->private->is_committed) return false;
    if (!c->slot) return true;
    if (method_writes(c->method)) return c->private->tickets[RESOURCE_TICKET].queue != NULL;
    return c->slot->writes_begun == c->private->writes_seen;
}

static void undo_beginning(call *c) {
    call_leave(c);
    if (c->private->cleanup) c->private->cleanup(c);
    nav_grid_release(c->grid);
    nav_graph_release(c->graph);
    c->grid = NULL;
    c->graph = NULL;
    c->state = NULL;
    c->private->cleanup = NULL;
    c->repeated = NULL;
    c->builds_fields = c->private->is_reply_encoded = false;
}

void call_retry_from(call *c, call_stage *stage) {
    c->private->retry = stage;
}

void call_retry(call *c) {
    call_stage *again = c->private->retry;
    if (c->has_retried || atomic_load(&c->private->is_stopped)) return;
    c->has_retried = true;
    if (again == call_begin && !can_begin_again(c)) again = NULL;
    if (again == call_begin) undo_beginning(c);
    service_drop_caches(c->service);
    if (!again) return;
    c->error = (failure){0};
    buffer_clear(&c->output);
    again(c);
}
