// When memory runs out, all that can be rebuilt is dropped, and the call that met the limit has one
// more try. A failed call has changed nothing, so that is as safe as its client sending it again.
#include "base/log.h"
#include "rpc/call_private.h"
#include "rpc/reserve.h"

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

void service_drop_unused(service *s) {
    if (uv_now(s->loop) < s->unused_dropped_at + PAUSE_MS) return;
    s->unused_dropped_at = uv_now(s->loop);
    search_pool_free(&s->searches);
    world_drop_unused_fields(&s->world);
}

// The fields of busy clones go last of all, and only as many as bring back the reserve.
static void restore_reserve(service *s) {
    size_t used = nav_memory_used(s->memory), line = reserve_threshold(s, USE_GROWTH);
    bool is_soon = uv_now(s->loop) < s->reserve_restored_at + PAUSE_MS;
    bool has_refilled = used > s->used_after_restoring + s->settings->max_memory / REFILLED_SHARE;
    if (used <= line || (is_soon && !has_refilled)) return;
    search_pool_free(&s->searches);
    world_drop_largest_fields(&s->world, line);
    s->reserve_restored_at = uv_now(s->loop);
    s->used_after_restoring = nav_memory_used(s->memory);
    s->monitor.cache_drops++;
}

void service_keep_reserve(service *s) {
    if (!s->settings->max_memory || s->world.is_offline) return;
    size_t halfway = (reserve_threshold(s, USE_GROWTH) + reserve_threshold(s, USE_ORDINARY)) / 2;
    if (nav_memory_used(s->memory) > halfway) restore_reserve(s);
}

// A grid at --max-grid-memory loses only its own fields, and no other grid's caches.
// Returns whether another try is worth it.
static bool make_room(call *c) {
    if (c->error.is_grid_full) {
        if (c->private->is_growing || !c->slot->grid) return false;
        fields_drop_cells(&c->slot->fields, c->slot->grid);
        return true;
    }
    service_drop_caches(c->service);
    if (!c->private->is_growing) restore_reserve(c->service);
    return true;
}

// A read has left its grid's queue. It may still be retried, unless a write has begun since.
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
    if (!make_room(c) || !again) return;
    c->error = (failure){0};
    buffer_clear(&c->output);
    call_run_gated(c, again);
}
