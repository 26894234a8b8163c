// What the files that implement call.h share.
#pragma once

#include "rpc/call.h"

// call.c

// Puts the call's next stage on the ready list. Whatever a libuv callback starts must end in
// calls_run, which works through that list.
void call_schedule(call *c);
void calls_run(service *s);
void call_stop(call *c, code reason, const char *why);
void calls_free_spares(service *s);

// For a call of the daemon's own, which has its request: joins the queues before this returns.
void call_submit_at_once(call *c);

// The stage that checks the grid, pins it and starts the handler.
void call_begin(call *c);

// order.c

// Moves the calls that may go on from the session into their grids' queues.
void session_admit(session *s);
void call_admit(call *c);
// Ends the wait that the journal began.
void call_unblock(call *c);
// Takes the call out of its session's order and every queue.
void call_withdraw(call *c);

// deadline.c

void deadline_set(call *c, uint64_t timeout_ms);

// relief.c

// For a call that has just failed for memory.
void call_retry(call *c);

// transcode.c

// Makes the request from the input, and goes on to `then`.
void call_decode(call *c, call_stage *then);
// Makes the output from the reply: at once, or as work with no stage after it.
void call_encode(call *c);

// task.c

void call_recall_tasks(call *c);
