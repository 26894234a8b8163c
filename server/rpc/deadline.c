// Deadlines: one sorted list and one timer. Most calls finish long before theirs, so the timer is
// left running when they do, and may find nothing due.
#include "rpc/call_private.h"

static call *call_at(list *link) {
    return CALL_OF(link, deadline_link);
}

static void expire(uv_timer_t *timer) {
    service *s = CONTAINER_OF(timer, service, deadline_timer);
    uint64_t now = uv_now(s->loop);
    while (!list_is_empty(&s->deadlines) && call_at(s->deadlines.next)->private->deadline <= now)
        call_stop(call_at(list_take(&s->deadlines)), CODE_DEADLINE_EXCEEDED,
                  "the request's deadline passed");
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
