// The log's line for a request: who sent it, what it asked for, and where its time went.
#include "rpc/request_log.h"

#include "codec/codec.h"
#include "rpc/call_private.h"

enum { MAX_FIELDS = 12, ARGUMENTS_SIZE = 320 };

typedef struct entry {
    log_field fields[MAX_FIELDS];
    size_t count;
} entry;

static void add_string(entry *e, const char *name, const char *value) {
    e->fields[e->count++] = (log_field){name, .string = value};
}

static void add_number(entry *e, const char *name, uint64_t value) {
    e->fields[e->count++] = (log_field){name, .number = (double)value};
}

static void add_milliseconds(entry *e, const char *name, uint64_t nanoseconds) {
    uint64_t microseconds = nanoseconds / 1000;
    e->fields[e->count++] = (log_field){name, .number = (double)microseconds / 1000};
}

static bool holds_request(const Navd__V1__BatchCall *given, const message *request) {
    const message_field *field =
        protobuf_c_message_descriptor_get_field(given->base.descriptor, given->call_case);
    return field && *(message **)field_storage(&given->base, field) == request;
}

static void add_slowest_call(entry *e, const call *batch) {
    const Navd__V1__BatchRequest *request = batch->request;
    const slowest_call *slowest = &batch->private->slowest;
    size_t index = 0;
    while (index < request->n_calls && !holds_request(request->calls[index], slowest->request))
        index++;
    add_string(e, "slowest", slowest->method->name);
    add_number(e, "slowestIndex", index);
    add_milliseconds(e, "slowestMs", slowest->took);
}

// `arguments` is storage for the text of a field.
static void add_request(entry *e, const call *c, char arguments[ARGUMENTS_SIZE]) {
    const message *request = c->request;
    if (message_find_field(request->descriptor, text_of("requestId")) &&
        *message_string(request, "requestId"))
        add_string(e, "requestId", message_string(request, "requestId"));
    if (c->private->slowest.request) {
        add_slowest_call(e, c);
        request = c->private->slowest.request;
    }
    summarize_request(request, arguments, ARGUMENTS_SIZE);
    if (*arguments) add_string(e, "arguments", arguments);
}

void log_request(log_level level, const char *what, const call *c, uint64_t took,
                 uint64_t unlogged) {
    entry e = {.count = 0};
    char arguments[ARGUMENTS_SIZE];
    add_string(&e, "method", c->method ? c->method->name : "");
    add_string(&e, "grid", c->slot ? c->slot->name : "");
    add_string(&e, "code", code_name(c->error.code));
    add_milliseconds(&e, "ms", took);
    add_milliseconds(&e, "waitedMs", c->private->waited);
    if (c->session->peer) add_string(&e, "peer", c->session->peer);
    // Until it is admitted, a request may be missing or half decoded.
    if (c->private->is_admitted && c->request) add_request(&e, c, arguments);
    if (unlogged) add_number(&e, "unlogged", unlogged);
    log_entry(level, what, e.fields, e.count);
}
