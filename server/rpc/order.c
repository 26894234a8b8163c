// The order in which calls take effect. A session admits its calls in the order submitted, and an
// admitted call joins the queue of every grid that it names at once. So all queues agree on one
// order, and two calls never wait for each other.
#include "convert/convert.h"
#include "rpc/call_private.h"

static void proceed_if_its_turn(call *c) {
    if (c->private->phase != CALL_QUEUED || c->change.is_blocking) return;
    for (size_t i = 0; i < TICKET_COUNT; i++)
        if (c->private->tickets[i].queue && !c->private->tickets[i].has_turn) return;
    call_schedule(c);
}

static void join_queue(call *c, size_t which, list *queue, list *before) {
    ticket *t = &c->private->tickets[which];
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

static resource_slot *join_resource(call *c, size_t which, const char *field) {
    const char *name = c->private->resource_name;
    if (!name) name = message_string(c->request, field);
    if (!check_name(field, name, &c->error)) return NULL;
    resource_slot *slot = world_acquire(&c->service->world, c->method->kind, name);
    if (!slot) {
        fail_memory(&c->error);
        return NULL;
    }
    if (slot == c->slot) return slot;
    ticket *parents = c->parent ? &c->parent->private->tickets[RESOURCE_TICKET] : NULL;
    bool takes_parents_place = parents && parents->queue == &slot->queue;
    join_queue(c, which, &slot->queue, takes_parents_place ? &parents->link : &slot->queue);
    return slot;
}

static void count_in_queue(call *c) {
    uint64_t most = c->service->settings->max_queue;
    c->private->counts_in_queue = c->slot->unanswered < most;
    c->slot->unanswered += c->private->counts_in_queue;
    if (!c->private->counts_in_queue)
        fail(&c->error, CODE_RESOURCE_EXHAUSTED,
             "the grid's queue is full, with %zu requests (see --max-queue)", (size_t)most);
}

void call_admit(call *c) {
    const method *m = c->method;
    journal *j = c->service->journal;
    if (j && m->source_field) j->before_copy(j, message_string(c->request, m->source_field));
    if (c->service->tracer) c->service->tracer->admit(c->service->tracer, c);
    c->private->is_admitted = true;
    c->session->writes += method_writes(m);
    if (m->access != NO_RESOURCE && m->access != READS_ALL)
        c->slot = join_resource(c, RESOURCE_TICKET, resource_noun(m->kind));
    if (c->slot && c->private->submitted_at && m->access != LISTENS) count_in_queue(c);
    if (c->slot && m->source_field && *message_string(c->request, m->source_field))
        c->source = join_resource(c, SOURCE_TICKET, m->source_field);
    if (c->slot && !c->parent && m->access != LISTENS)
        list_append(&c->slot->calls, &c->private->resource_link);
    if (j && !c->error.code) j->admit(j, c);
    if (m->deletes && !c->change.is_blocking) deadlines_set_for_deletion(c);
    c->private->next = call_begin;
    c->private->phase = CALL_QUEUED;
    if (c->error.code)
        call_schedule(c);
    else
        proceed_if_its_turn(c);
    if (c->private->phase == CALL_QUEUED) c->private->queued_at = uv_hrtime();
}

void call_unblock(call *c) {
    if (c->method->deletes && c->change.state == CHANGE_WRITTEN) deadlines_set_for_deletion(c);
    c->change.is_blocking = false;
    proceed_if_its_turn(c);
}

// Back-pressure: a request with a large reply waits until its client has read the earlier ones.
static bool reserve_reply_room(session *s, call *c) {
    if (!s->can_send) return true;
    size_t guess = guess_reply_bytes(&s->service->world, c->method, c->request);
    if (guess && !s->can_send(s)) return false;
    size_t most = s->service->settings->max_unsent;
    c->private->reserved_reply_bytes = guess < most ? guess : most;
    s->reserved_reply_bytes += c->private->reserved_reply_bytes;
    return true;
}

void session_admit(session *s) {
    while (!list_is_empty(&s->unadmitted)) {
        call *c = CALL_OF(s->unadmitted.next, order_link);
        if (c->private->phase != CALL_DECODED || (c->method->access == READS_ALL && s->writes))
            return;
        if (!reserve_reply_room(s, c)) return;
        list_remove(&c->private->order_link);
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
    leave_queue(&c->private->tickets[RESOURCE_TICKET]);
    leave_queue(&c->private->tickets[SOURCE_TICKET]);
}

void call_withdraw(call *c) {
    call_leave_resource_queues(c);
    call_leave(c);
    list_remove(&c->private->order_link);
    list_remove(&c->private->resource_link);
    if (c->private->is_admitted) c->session->writes -= method_writes(c->method);
    session_admit(c->session);
}

void call_enqueue(call *c, list *queue) {
    join_queue(c, STAGE_TICKET, queue, queue);
}

void call_await(call *c, call_stage *then) {
    c->private->next = then;
    c->private->phase = CALL_QUEUED;
    proceed_if_its_turn(c);
}

void call_wait(call *c, list *queue, call_stage *then) {
    call_enqueue(c, queue);
    call_await(c, then);
}

void call_leave(call *c) {
    leave_queue(&c->private->tickets[STAGE_TICKET]);
}
