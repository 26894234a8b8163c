// The method table: the one list of what the daemon serves, on every transport.
#pragma once

#include <navd/v1/nav.pb-c.h>

#include "base/failure.h"
#include "codec/message.h"
#include "world/resource_kind.h"

struct call;

enum { MAX_METHODS = 96 };

// What a method does to the grid or graph that its request names.
typedef enum method_access {
    NO_RESOURCE, // names none
    READS_ALL,   // names none, but looks at all, so it waits for its connection's earlier writes
    READS,       // pins the current revision and lets later requests go on
    LISTENS,     // as READS, but stays open for events, and does not keep the grid alive
    READS_IF_PRESENT, // as READS, and the grid need not exist
    WRITES,           // later requests on the grid wait until it has finished
    CREATES,          // as WRITES, and the grid need not exist
} method_access;

typedef struct method {
    const char *name;
    // REST: the verb, then the path with {field} for a field of the request. A POST that only
    // READS also answers GET.
    const char *route;
    method_access access;
    void (*start)(struct call *); // the first stage

    // REST: the bytes field that the request's or the reply's body is, instead of JSON. Such a
    // reply also has a `content_type`.
    const char *request_file, *reply_file;
    // The string field that may name a second grid, whose queue the call waits in too.
    const char *source_field;
    // It is about state that a restart loses, so it is not journaled. No journaled method may
    // depend on that state.
    bool is_volatile;
    // It changes the crowd that its request names. It is journaled, but a full disk does not stop
    // it.
    bool changes_crowd;
    bool deletes;        // the resource, so it ends the calls before it that take long
    resource_kind kind;  // of the resource that its request names
    bool has_bulk_reply; // one that may grow with the grid, however small the request
    bool uses_reserve;   // it frees memory or says what holds it, so it may use the last of it
    bool is_public;      // it needs no token

    // From the schema, by methods_init.
    const message_type *request_type, *reply_type;
    size_t number; // its row, from 1; 0 for a method outside the table
} method;

extern const method *const methods;
extern const size_t method_count;

// Call once, before any other thread starts.
void methods_init(void);

const method *method_find(text name);
// For a type that some method takes.
const method *method_taking(const message_type *request_type);

// Fails for an unknown method, and suggests the nearest.
bool method_fail_unknown(text name, failure *error);

static inline bool method_writes(const method *m) {
    return m->access == WRITES || m->access == CREATES;
}

static inline bool method_is_batch(const method *m) {
    return m->request_type == &navd__v1__batch_request__descriptor;
}
