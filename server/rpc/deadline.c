// Deadlines: one sorted list and one timer. Most calls finish long before theirs, so the timer is
// left running when they do, and may find nothing due.
#include "rpc/call_private.h"

static call *call_at(list *link) {
    return CALL_OF(link, deadline_link);
}

static void stop_late_call(call *c) {
    if (!c->private->is_deadline_for_deletion)
        call_stop(c, CODE_DEADLINE_EXCEEDED, "the request's deadline passed");
    else if (c->method->kind == RESOURCE_GRAPH)
        call_stop(c, CODE_CANCELED, "the graph was deleted (see --delete-wait-ms)");
    else
        call_stop(c, CODE_CANCELED, "the grid was deleted (see --delete-wait-ms)");
}

static void expire(uv_timer_t *timer) {
    service *s = CONTAINER_OF(timer, service, deadline_timer);
    uint64_t now = uv_now(s->loop);
    while (!list_is_empty(&s->deadlines) && call_at(s->deadlines.next)->private->deadline <= now)
        stop_late_call(call_at(list_take(&s->deadlines)));
    if (!list_is_empty(&s->deadlines))
        uv_timer_start(timer, expire, call_at(s->deadlines.next)->private->deadline - now, 0);
    calls_run(s);
}

void deadline_set(call *c, uint64_t timeout_ms) {
    service *s = c->service;
    c->private->deadline = uv_now(s->loop) + timeout_ms;
    // Clients mostly use one timeout, so the place is at or near the end.
    list *after = s->deadlines.previous;
    while (after != &s->deadlines && call_at(after)->private->deadline > c->private->deadline)
        after = after->previous;
    list_insert_before(after->next, &c->private->deadline_link);
    if (!uv_is_active((uv_handle_t *)&s->deadline_timer) ||
        uv_timer_get_due_in(&s->deadline_timer) > timeout_ms)
        uv_timer_start(&s->deadline_timer, expire, timeout_ms, 0);
}

static bool is_awaited_by_clone(resource_slot *slot) {
    LIST_EACH(link, &slot->queue) {
        if (CONTAINER_OF(link, ticket, link)->call->slot != slot) return true;
    }
    return false;
}

static void end_for_deletion(call *c) {
    uint64_t wait_ms = c->service->settings->delete_wait_ms;
    if (list_is_linked(&c->private->deadline_link) &&
        c->private->deadline <= uv_now(c->service->loop) + wait_ms)
        return;
    list_remove(&c->private->deadline_link);
    deadline_set(c, wait_ms);
    c->private->is_deadline_for_deletion = true;
}

// Work that ends in time keeps its place in the order of requests. Earlier deletions and a
// checkpoint's read always go on. Recovery restores changes that were answered, so it is ended only
// if no clone would lack them, and the deletion can then no longer be cancelled.
void deadlines_set_for_deletion(call *deletion) {
    if (deletion->error.code) return;
    bool spares_recovery = is_awaited_by_clone(deletion->slot);
    LIST_EACH(link, &deletion->slot->calls) {
        call *c = CALL_OF(link, resource_link);
        if (c == deletion) return;
        if (c->method->deletes || c->method->access == READS_IF_PRESENT ||
            (c->is_recovery && spares_recovery))
            continue;
        end_for_deletion(c);
        if (c->is_recovery) call_commit(deletion);
    }
}
