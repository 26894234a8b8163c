// A call is one request on its way to its one answer, whatever transport brought it:
//
//     bytes -> request -> its grid's queue -> stages -> reply -> bytes
//
// A handler is a chain of stages on the loop thread. A stage either names the next one, through
// call_work, call_core, call_parallel, call_wait or call_join, or returns without doing so, which
// finishes the call. Once a call has failed no more of its stages run, so a handler makes its
// change in its last one. Stages never run inside each other.
#pragma once

#include <navd/v1/nav.pb-c.h>
#include <stdatomic.h>

#include "base/buffer.h"
#include "rpc/method.h"
#include "rpc/service.h"

typedef struct call call;
typedef struct task task;
typedef void call_stage(call *);

// Does about `budget` nanoseconds of work, on any thread, and returns true when there is no more
// or task->error is set. It may read the request, the pinned grid and the call's state, and write
// the reply; it leaves the service's loop-owned parts and the grid's slot alone.
typedef bool task_step(task *, int64_t budget);

// One of core's tasks, as two halves of a step: `begin` turns the request into a nav_X_begin, or
// sets task->error and returns NAV_INVALID; `read`, if there is one, takes the result.
typedef struct core_task {
    nav_result (*begin)(task *, nav_search *);
    void (*read)(task *, nav_search *);
} core_task;

// The part of a call's work that one thread does at a time.
struct task {
    call *call;
    arena *arena; // lives as long as the call
    failure error;
    void *state; // the step's own; starts as NULL

    job job;
    pool *pool;
    uint64_t sent_at, started_at; // to the workers, and on one
    uint64_t worked;              // nanoseconds in its steps
    task_step *step;
    const core_task *core;
    nav_search *search;
    bool is_searching;
    bool is_finished; // by its step in a bundle
    task *next_in_bundle;
    arena own_arena;
};

// The calls of one client, which take effect in the order that they were submitted.
typedef struct session {
    service *service;
    const char *peer; // who the client is, for the log; may be NULL
    // Hands over a finished call, which the client then destroys.
    void (*deliver)(struct session *, call *);
    // Whether the client has room for more answers than those reserved. It is NULL for the daemon's
    // own sessions, which are neither counted nor held to a client's limits.
    bool (*can_send)(struct session *);
    // For a client that can listen to events: whether it has room for one, and sends one.
    bool (*can_push)(struct session *, const call *);
    void (*push)(struct session *, call *, const message *event);
    // Its short reads may go to the workers in bundles. That pays only if the transport's own work
    // for a call is little, since its state for the call leaves the cache meanwhile.
    bool may_bundle;
    size_t listeners;            // submitted calls that stay open for events
    list lagging;                // the listeners that have missed some
    list calls;                  // every call not yet destroyed, oldest first
    size_t submitted;            // how many of them have been submitted
    list unadmitted;             // submitted, and not yet in a grid's queue
    size_t writes;               // admitted and unfinished
    size_t reserved_reply_bytes; // a guess at the bytes of the bulk replies that are admitted and
                                 // not sent
    job_queue jobs;              // for work outside any grid
    job_queue unsliced_jobs;
} session;

typedef enum encoding { ENCODING_NONE, ENCODING_JSON, ENCODING_PROTOBUF, ENCODING_FILE } encoding;

enum { MAX_PATH_VARIABLES = 3 };

// Work on more bytes than this cannot pass for one slice.
enum { MAX_SLICE_BYTES = 128 << 10 };

typedef struct body_part {
    struct body_part *previous;
    text bytes;
} body_part;

// A request as it arrived.
typedef struct call_input {
    encoding encoding; // NONE: call->request is already there
    text body, query;
    struct {
        text name, value;
    } variables[MAX_PATH_VARIABLES];
    size_t variable_count;
    body_part *parts;      // what comes before `body`, last first
    bool is_gzipped;       // the body, until it is decoded
    const char *form_type; // the Content-Type of a multipart body, else NULL
} call_input;

struct call {
    // For the transport to fill.
    const method *method;
    call_input input;
    encoding output_encoding;
    bool is_observer;   // it does not count as a use of its grid, whose TTL runs on
    bool is_recovery;   // it brings back state from before a restart; its sub-calls are so too
    bool may_skip_bake; // an import goes without the bake that it asks for if its map can have none
    void *envelope;     // the transport's own

    // For the handler.
    service *service;
    arena arena;
    void *request;
    void *reply; // starts empty
    failure error;
    resource_slot *slot, *source; // for stages only, while it is the call's turn in their queues
    const nav_grid *grid;         // the revision that was current at its turn; NULL if none
    const nav_graph *graph;       // likewise, for a method on a graph
    void *state;
    const cached_reply *repeated; // the first request with this one's id, if there was one
    bool builds_fields;           // so its work counts towards --field-builds
    bool is_unsliced;     // its steps may take long, so they stay off the workers that take turns
    bool outlives_client; // its sub-calls go on if the client hangs up

    bool has_retried; // it has had its second try after running out of memory

    // For anyone to read.
    session *session;
    uint64_t worked; // nanoseconds in the steps of its finished tasks, without any waiting
    call *parent, *children, *sibling; // the sub-calls of call_spawn, newest first

    change change; // the journal's
    call_trace trace;
    struct call_private *private;

    // For the transport. These keep their memory when the call is used again.
    buffer received; // to gather the input in
    buffer output;   // the encoded reply
};

// For transports.

void session_init(session *s, service *owner, void (*deliver)(session *, call *));

// The session's calls that are not yet destroyed, oldest first. `previous` is NULL for the oldest.
// Returns NULL after the newest.
call *session_next_call(const session *s, const call *previous);

// For when the client may have room again. Returns whether any call could go on.
bool session_resume(session *s);

// Cancels the unfinished calls: all, or only those that change nothing.
void session_cancel(session *s, bool writes_too, code reason, const char *why);

// Cancels those that listen to events, which would never finish by themselves.
void session_cancel_listeners(session *s, code reason, const char *why);

// Returns NULL when out of memory. call->envelope gets `envelope_size` zeroed bytes, at most 1 KiB.
call *call_create(session *s, size_t envelope_size);

// For a call that was delivered, or never submitted.
void call_destroy(call *c);

// A copy that lives as long as the call. Without memory it is empty, and the call has failed.
text call_keep_text(call *c, text value);

// Moves call->received into call->input.parts, so that it need not grow by copying.
void call_store_body_part(call *c);

// The call will be delivered exactly once, perhaps before this returns. One that has already
// failed needs no method. `timeout_ms` is 0 for no deadline.
void call_submit(call *c, uint64_t timeout_ms);

// Whether it has been delivered.
bool call_is_done(const call *c);

// For the daemon's own calls before it serves: submits one, and runs the loop until it is
// delivered. It fails as unavailable if the start is interrupted.
void call_run_at_start(call *c);

// Work of the daemon's own that runs in stages as a call does, but has no request and no reply.
typedef struct internal_work {
    method_access access;
    resource_kind kind;
    const char *name; // of the resource whose queue it joins; it must outlive the call
    call_stage *start;
} internal_work;

// As call_create, for such work. It does not count as a use of its resource.
call *call_create_internal(session *s, internal_work work, size_t envelope_size);

// For a call of the daemon's own that needs no decoding. It has joined its queues when this
// returns, and starts in the next calls_run.
void call_submit_at_once(call *c);

// Runs the stages that are ready, over several turns of the loop if they take long. Whatever a
// libuv callback starts must end in this.
void calls_run(service *s);

// Fails the call with deadline_exceeded unless it finishes within this time.
void deadline_set(call *c, uint64_t timeout_ms);

// Fails the call soon, unless it has already made its change or its reply.
void call_cancel(call *c, code reason, const char *why);

// The message points into the call.
Navd__V1__Error call_describe_error(call *c);

// Replaces the output of a failed call with its navd.v1.Error, as JSON or protobuf.
void call_encode_error(call *c, encoding as);

// For the journal: ends the wait that change.is_blocking began.
void call_unblock(call *c);

// For handlers. `then` may be NULL, to finish.

// Gives call->state `size` zeroed bytes, or fails the call and returns NULL. `cleanup`, if any,
// runs when the call finishes, however it does.
void *call_state(call *c, size_t size, call_stage *cleanup);

// The epoch for a history that the call starts.
uint64_t call_new_epoch(call *c);

// Runs `step` until it is finished. `effort` is roughly how many cells or bytes its first step
// touches whatever the budget, apart from the request. If that is little and the request is small,
// the loop tries one short step before a worker is woken.
void call_work(call *c, uint64_t effort, task_step *step, call_stage *then);
#define EFFORT_HIGH UINT32_MAX

// As call_work, for one of core's tasks.
void call_core(call *c, uint64_t effort, const core_task *core, call_stage *then);

// Runs `count` tasks side by side on the workers. They must draw on one supply of work, because if
// the first finishes in its try on the loop, the others never start.
void call_parallel(call *c, size_t count, task_step *step, call_stage *then);

// Waits for the turn in a queue of the handler's own, and keeps it until call_leave or the end.
void call_wait(call *c, list *queue, call_stage *then);
void call_leave(call *c);

// call_wait in two halves, to take a place in the queue now and work before waiting there.
void call_enqueue(call *c, list *queue);
void call_await(call *c, call_stage *then);

// Waits until call_resume, which finishes it, or until it is cancelled.
void call_hold(call *c);
void call_resume(call *c);

// From now on a cancel or a deadline stops only its sub-calls, and the call itself goes on.
void call_commit(call *c);

// Lets later requests on the grid go on, as a read does after its first stage.
void call_leave_resource_queues(call *c);

// Lets go of call->grid, for a call that lasts long and does not read it.
void call_unpin(call *c);

// Starts a sub-call, or fails the call and returns NULL. On the parent's grid, sub-calls run in
// order and in the parent's place, so call this while it has its turn. call_join must follow. The
// sub-call's `reply` and `error` are valid from then until the parent is destroyed.
call *call_spawn(call *parent, const method *m, void *request);
void call_join(call *c, call_stage *then);

// Sees to it that so many call_spawn in `then` succeed, or fails the call.
void call_reserve(call *parent, size_t count, call_stage *then);

// If the call runs out of memory from here on, caches are dropped and it goes on from `stage`,
// unless it has had its second try.
void call_retry_from(call *c, call_stage *stage);

// For steps.

// Begins or goes on with one of core's tasks, and takes what it spent from `budget`. Returns true
// once it has been read or has failed; the next use then begins another.
bool task_advance(task *t, const core_task *core, int64_t *budget);

// A flag that is set when the call is cancelled, for work that cannot be sliced to poll.
const atomic_bool *task_stop_flag(const task *t);

// For a call into core that is no task: the search to give it, or NULL with task->error set; and
// whether its result is NAV_OK, which sets task->error if not.
nav_search *task_search(task *t);
bool task_accept(task *t, nav_result result);

// Encodes the finished reply ahead of a change, so that the call cannot fail once that is made.
// Returns false with task->error set.
bool task_encode_reply(task *t);

// Memory for `count` items from task->arena, or NULL with task->error set.
void *task_allocate(task *t, size_t count, size_t size);
void *task_copy(task *t, const void *items, size_t count, size_t size);
