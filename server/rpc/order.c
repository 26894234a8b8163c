// The order in which calls take effect. A session admits its calls in the order submitted, and an
// admitted call joins the queue of every grid that it names at once. So all queues agree on one
// order, and two calls never wait for each other.
#include "convert/convert.h"
#include "rpc/call_private.h"

enum { FEWEST_BULK_REPLIES = 8 }; // at once, for one client

static void proceed_if_its_turn(call *c) {
    if (c->phase != CALL_QUEUED || c->change.is_blocking) return;
    for (size_t i = 0; i < TICKET_COUNT; i++)
        if (c->tickets[i].queue && !c->tickets[i].has_turn) return;
    call_schedule(c);
}

static void join_queue(call *c, size_t which, list *queue, list *before) {
    ticket *t = &c->tickets[which];
    *t = (ticket){.queue = queue, .call = c};
    list_insert_before(before, &t->link);
    t->has_turn = queue->next == &t->link;
}

static void leave_queue(ticket *t) {
    list *queue = t->queue;
    if (!queue) return;
    t->queue = NULL;
    list_remove(&t->link);
    if (list_is_empty(queue)) return;
    ticket *first = CONTAINER_OF(queue->next, ticket, link);
    first->has_turn = true;
    proceed_if_its_turn(first->call);
}

static resource_slot *join_grid(call *c, size_t which, const char *field) {
    const char *name = message_string(c->request, field);
    if (!check_name(field, name, &c->error)) return NULL;
    char graph_name[sizeof GRAPH_PREFIX + MAX_NAME_SIZE] = GRAPH_PREFIX;
    if (c->method->is_on_graph) {
        memcpy(graph_name + strlen(GRAPH_PREFIX), name, strlen(name) + 1);
        name = graph_name;
    }
    resource_slot *slot = world_acquire(&c->service->world, name);
    if (!slot) {
        fail_memory(&c->error);
        return NULL;
    }
    if (slot == c->slot) return slot;
    ticket *parents = c->parent ? &c->parent->tickets[RESOURCE_TICKET] : NULL;
    bool takes_parents_place = parents && parents->queue == &slot->queue;
    join_queue(c, which, &slot->queue, takes_parents_place ? &parents->link : &slot->queue);
    return slot;
}

static void count_in_queue(call *c) {
    uint64_t most = c->service->settings->max_queue;
    c->counts_in_queue = c->slot->unanswered < most;
    c->slot->unanswered += c->counts_in_queue;
    if (!c->counts_in_queue)
        fail(&c->error, CODE_RESOURCE_EXHAUSTED,
             "the grid's queue is full, with %zu requests (see --max-queue)", (size_t)most);
}

void call_admit(call *c) {
    const method *m = c->method;
    journal *j = c->service->journal;
    if (j && m->source_field) j->before_copy(j, message_string(c->request, m->source_field));
    c->is_admitted = true;
    c->session->writes += method_writes(m);
    if (m->access != NO_RESOURCE && m->access != READS_ALL)
        c->slot = join_grid(c, RESOURCE_TICKET, m->is_on_graph ? "graph" : "grid");
    if (c->slot && c->submitted_at && m->access != LISTENS) count_in_queue(c);
    if (c->slot && m->source_field && *message_string(c->request, m->source_field))
        c->source = join_grid(c, SOURCE_TICKET, m->source_field);
    if (j && !c->error.code) j->admit(j, c);
    c->next = call_begin;
    c->phase = CALL_QUEUED;
    if (c->error.code)
        call_schedule(c);
    else
        proceed_if_its_turn(c);
    if (c->phase == CALL_QUEUED) c->queued_at = uv_hrtime();
}

void call_unblock(call *c) {
    c->change.is_blocking = false;
    proceed_if_its_turn(c);
}

// Small requests for large replies are let through a few at a time, as their client reads.
static bool promise_reply(session *s, call *c) {
    if (!c->method->has_bulk_reply || !s->can_send) return true;
    size_t most = s->service->settings->max_unsent;
    if (s->promised >= most || !s->can_send(s)) return false;
    const nav_grid *grid = world_peek(&s->service->world, message_string(c->request, "grid"));
    size_t guess = grid ? area_cells(grid_area(grid)) * sizeof(float) : SIZE_MAX;
    c->promised = guess < most / FEWEST_BULK_REPLIES ? guess : most / FEWEST_BULK_REPLIES;
    s->promised += c->promised;
    return true;
}

void session_admit(session *s) {
    while (!list_is_empty(&s->unadmitted)) {
        call *c = CONTAINER_OF(s->unadmitted.next, call, order_link);
        if (c->phase != CALL_DECODED || (c->method->access == READS_ALL && s->writes)) return;
        if (!promise_reply(s, c)) return;
        list_remove(&c->order_link);
        call_admit(c);
    }
}

bool session_resume(session *s) {
    const list *first = s->unadmitted.next;
    session_admit(s);
    if (s->unadmitted.next == first) return false;
    calls_run(s->service);
    return true;
}

void call_leave_resource_queues(call *c) {
    leave_queue(&c->tickets[RESOURCE_TICKET]);
    leave_queue(&c->tickets[SOURCE_TICKET]);
}

void call_withdraw(call *c) {
    call_leave_resource_queues(c);
    call_leave(c);
    list_remove(&c->order_link);
    if (c->is_admitted) c->session->writes -= method_writes(c->method);
    session_admit(c->session);
}

void call_enqueue(call *c, list *queue) {
    join_queue(c, STAGE_TICKET, queue, queue);
}

void call_await(call *c, call_stage *then) {
    c->next = then;
    c->phase = CALL_QUEUED;
    proceed_if_its_turn(c);
}

void call_wait(call *c, list *queue, call_stage *then) {
    call_enqueue(c, queue);
    call_await(c, then);
}

void call_leave(call *c) {
    leave_queue(&c->tickets[STAGE_TICKET]);
}
