// requestId, for the methods that write. The call must keep its turn in the grid's queue from
// idempotency_begin to idempotency_keep, so that a repeat waits for the first.
#pragma once

#include "rpc/call.h"

// Returns true if the handler is to go on, with `*made` set unless `id` is empty. Otherwise the
// call has failed, or is on its way to repeating the first reply. Destroy `*made` in the call's
// cleanup.
bool idempotency_begin(call *c, const char *id, cached_reply **made);

// What the grid remembers under the call's id, if it has one.
cached_reply *idempotency_find(const call *c);

// Copies the finished reply, on any thread. Returns false when out of memory. `r` may be NULL.
bool idempotency_record(const call *c, cached_reply *r);

// Hands `*made`, if there is one, to the grid.
void idempotency_keep(call *c, cached_reply **made);
