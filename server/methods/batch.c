// Batch: a sub-call for each call, in the batch's own place in the grid's queue. So nothing comes
// between them, and they behave as if they had been sent one by one.
#include "convert/convert.h"
#include "methods/handlers.h"
#include "rpc/idempotency.h"

typedef struct batch_entry {
    call *call;
    const message_field *field; // of BatchResult
    Navd__V1__BatchResult result;
    Navd__V1__Error error;
} batch_entry;

typedef struct batch {
    batch_entry *entries;
    cached_reply *cached_reply;
} batch;

static void set_error(batch_entry *entry, Navd__V1__Error error) {
    entry->error = error;
    entry->result.result_case = NAVD__V1__BATCH_RESULT__RESULT_ERROR;
    entry->result.error = &entry->error;
}

static void refuse(batch_entry *entry, char *why) {
    Navd__V1__Error error = NAVD__V1__ERROR__INIT;
    error.code = (char *)code_name(CODE_INVALID_ARGUMENT);
    error.message = why;
    set_error(entry, error);
}

static void spawn(call *c, const Navd__V1__BatchCall *given, batch_entry *entry) {
    *entry = (batch_entry){.result = NAVD__V1__BATCH_RESULT__INIT};
    if (!given->call_case) {
        refuse(entry, "the call is empty; give one request, such as edit or path");
        return;
    }
    unsigned number = given->call_case;
    message *request = batch_call_request(given);
    char **grid = field_storage(request, message_find_field(request->descriptor, text_of("grid")));
    if (**grid && strcmp(*grid, c->slot->name) != 0) {
        refuse(entry, "grid: is not the batch's; leave it out");
        return;
    }
    *grid = ((Navd__V1__BatchRequest *)c->request)->grid;
    entry->field = protobuf_c_message_descriptor_get_field(entry->result.base.descriptor, number);
    entry->call = call_spawn(c, method_taking(request->descriptor), request);
}

static void take_result(batch_entry *entry) {
    if (entry->call->error.code) {
        set_error(entry, call_describe_error(entry->call));
        return;
    }
    *field_oneof_case(&entry->result.base, entry->field) = entry->field->id;
    *(message **)field_storage(&entry->result.base, entry->field) = entry->call->reply;
}

// The calls have been carried out, so the id is kept even if a second try finds no memory for the
// reply.
static bool record_reply(task *t, int64_t budget) {
    (void)budget;
    if (!idempotency_record(t->call, ((batch *)t->call->state)->cached_reply) &&
        !t->call->has_retried)
        fail_memory(&t->error);
    return true;
}

static void keep_cached_reply(call *c) {
    idempotency_keep(c, &((batch *)c->state)->cached_reply);
}

static void gather(call *c) {
    const batch *b = c->state;
    Navd__V1__BatchResponse *reply = c->reply;
    uint64_t effort = 0;
    for (size_t i = 0; i < reply->n_results; i++) {
        batch_entry *entry = &b->entries[i];
        reply->results[i] = &entry->result;
        if (!entry->call) continue;
        take_result(entry);
        effort += entry->call->arena.used;
    }
    if (!b->cached_reply) return;
    call_retry_from(c, gather);
    call_work(c, effort, record_reply, keep_cached_reply);
}

static void drop_cached_reply(call *c) {
    cached_reply_destroy(((batch *)c->state)->cached_reply);
}

static bool make_room(call *c, batch *b, size_t count) {
    Navd__V1__BatchResponse *reply = c->reply;
    if (!check_limit("calls", count, c->service->settings->max_calls, "--max-calls", &c->error))
        return false;
    reply->n_results = count;
    reply->results = arena_array(&c->arena, count, sizeof *reply->results);
    b->entries = arena_array(&c->arena, count, sizeof *b->entries);
    return (reply->results && b->entries) || fail_memory(&c->error);
}

static void spawn_all(call *c) {
    const Navd__V1__BatchRequest *request = c->request;
    batch *b = c->state;
    for (size_t i = 0; i < request->n_calls; i++) spawn(c, request->calls[i], &b->entries[i]);
    call_commit(c);
    c->outlives_client = b->cached_reply != NULL;
    if (!b->cached_reply) call_leave_resource_queues(c);
    call_join(c, gather);
}

void run_batch(call *c) {
    const Navd__V1__BatchRequest *request = c->request;
    batch *b = call_state(c, sizeof *b, drop_cached_reply);
    if (!b || !check_epoch(c->grid, request->if_epoch, &c->error) ||
        !idempotency_begin(c, request->request_id, &b->cached_reply) ||
        !make_room(c, b, request->n_calls))
        return;
    call_unpin(c);
    // Once one sub-call is admitted, the batch can neither start again nor be aborted as a whole.
    call_reserve(c, request->n_calls, spawn_all);
}
