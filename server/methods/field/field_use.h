// Getting the version of a named field that a call is to read.
#pragma once

#include "convert/convert.h"
#include "rpc/call.h"

// The state of a call that reads one field.
typedef struct field_use {
    field_entry *entry;
    const nav_field *version;
    uint64_t first_revision; // the entry's, when the version was taken
    call_stage *then;
    size_t done; // for the handler
} field_use;

static inline uint64_t revision_in_use(const field_use *use) {
    return revision_of(nav_field_grid(use->version));
}

// For a first stage. Makes call->state a field_use, and goes on to `then` once that has the version
// for the call's revision, or with `allow_stale` the last finished one.
void with_field(call *c, const char *name, bool allow_stale, call_stage *then);

// A version that a sub-call gets, for a call that has other things to wait for or needs several.
typedef struct field_fetch {
    Navd__V1__GetFieldRequest request;
    call *sub_call;
    const nav_field *version; // after call_join, unless the sub_call failed
} field_fetch;

// For a first stage. call_join must follow, and field_fetch_end in the call's cleanup.
void field_fetch_begin(call *c, field_fetch *fetch, char *name, bool allow_stale);
void field_fetch_end(call *c, field_fetch *fetch);

bool read_field_def(const Navd__V1__PutFieldRequest *given, arena *a, nav_field_def *def,
                    failure *error);
