// StreamEvents. Nothing is queued for a listener: an event that its connection has no room for is
// dropped, and one LAGGED event stands for all of those once there is room.
#include "rpc/events.h"

#include "convert/convert.h"

typedef struct listener {
    call *call;
    list link;         // in its grid's listeners
    list lagging_link; // in its session's, while it has missed events
    char epoch[EPOCH_SIZE];
} listener;

static void stamp(listener *l, Navd__V1__Event *event) {
    const nav_grid *grid = l->call->slot->grid;
    write_epoch(grid, l->epoch);
    event->epoch = l->epoch;
    event->revision = revision_of(grid);
}

static void push(listener *l, Navd__V1__Event event) {
    session *s = l->call->session;
    stamp(l, &event);
    s->push(s, l->call, &event.base);
}

static Navd__V1__Event event_of(Navd__V1__Event__Kind kind) {
    Navd__V1__Event event = NAVD__V1__EVENT__INIT;
    event.kind = kind;
    return event;
}

static void offer(listener *l, Navd__V1__Event event) {
    session *s = l->call->session;
    if (list_is_linked(&l->lagging_link)) return;
    if (s->can_push(s, l->call))
        push(l, event);
    else
        list_append(&s->lagging, &l->lagging_link);
}

static void publish(resource_slot *slot, Navd__V1__Event event) {
    LIST_EACH(link, &slot->listeners) offer(CONTAINER_OF(link, listener, link), event);
}

void events_report_edit(resource_slot *slot, nav_rect changed, char **stale, size_t stale_count) {
    Navd__V1__Event event = event_of(NAVD__V1__EVENT__KIND__EDITED);
    WRITE_AREA(&event, changed);
    event.stale = stale;
    event.n_stale = stale_count;
    publish(slot, event);
}

void events_report_replacement(resource_slot *slot) {
    publish(slot, event_of(NAVD__V1__EVENT__KIND__REPLACED));
}

void events_catch_up(session *s) {
    LIST_EACH(link, &s->lagging) {
        listener *l = CONTAINER_OF(link, listener, lagging_link);
        if (!s->can_push(s, l->call)) return;
        list_remove(link);
        push(l, event_of(NAVD__V1__EVENT__KIND__LAGGED));
    }
}

static void stop_listening(call *c) {
    listener *l = c->state;
    if (!list_is_linked(&l->link)) return;
    list_remove(&l->link);
    list_remove(&l->lagging_link);
    c->slot->listener_count--;
    c->session->listeners--;
    c->service->listener_count--;
}

void events_report_end(resource_slot *slot, Navd__V1__Event__Kind kind) {
    LIST_EACH(link, &slot->listeners) {
        listener *l = CONTAINER_OF(link, listener, link);
        Navd__V1__Event *last = l->call->reply;
        last->kind = kind;
        stamp(l, last);
        stop_listening(l->call);
        call_resume(l->call);
    }
}

void stream_events(call *c) {
    service *s = c->service;
    if (!check_limit("listeners", s->listener_count + 1, s->settings->max_listeners,
                     "--max-listeners", &c->error))
        return;
    listener *l = call_state(c, sizeof *l, stop_listening);
    if (!l) return;
    l->call = c;
    list_init(&l->lagging_link);
    list_append(&c->slot->listeners, &l->link);
    c->slot->listener_count++;
    c->session->listeners++;
    s->listener_count++;
    call_unpin(c);
    call_hold(c);
    push(l, event_of(NAVD__V1__EVENT__KIND__OPENED));
}
