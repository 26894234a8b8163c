// requestId, for the methods that write. The call must keep its turn in the grid's queue from
// replay_begin to replay_keep, so that a repeat waits for the first.
#pragma once

#include "api/call.h"

// Returns true if the handler is to go on, with `*made` set unless `id` is empty. Otherwise the
// call has failed, or is on its way to repeating the first reply. Destroy `*made` in the call's
// cleanup.
bool replay_begin(call *c, const char *id, receipt **made);

// What the grid remembers under the call's id, if it has one.
receipt *replay_find(const call *c);

// Copies the finished reply, on any thread. Returns false when out of memory. `r` may be NULL.
bool replay_record(const call *c, receipt *r);

// Hands `*made`, if there is one, to the grid.
void replay_keep(call *c, receipt **made);
