// What the files that implement call.h share. Nothing outside rpc/ includes it.
#pragma once

#include "rpc/call.h"

// A place in a queue. A queue is a list of these, and it is the turn of the first.
typedef struct ticket {
    list link;
    list *queue;
    call *call;
    bool has_turn;
} ticket;

enum { RESOURCE_TICKET, SOURCE_TICKET, STAGE_TICKET, TICKET_COUNT };

typedef enum call_phase {
    CALL_NEW,     // not yet submitted
    CALL_DECODED, // waiting for its session's earlier calls to be admitted
    CALL_QUEUED,  // waiting for its tickets' turns
    CALL_READY,   // about to run a stage
    CALL_RUNNING,
    CALL_WORKING, // waiting for its tasks
    CALL_JOINING, // waiting for its children
    CALL_HELD,    // waiting for call_resume
    CALL_DONE,
} call_phase;

// Of a batch's calls so far.
typedef struct slowest_call {
    const method *method;
    const message *request; // NULL if none has finished
    uint64_t took;          // nanoseconds
} slowest_call;

// A call is allocated as the first member of this.
typedef struct call_private {
    call call;

    call_phase phase;
    const char *resource_name; // of internal work, which has no request to name it
    call_stage *next;
    call_stage *cleanup;
    call_stage *retry;                        // where it may start again if memory runs out
    bool counts_in_queue;                     // towards --max-queue
    uint64_t writes_seen;                     // its resource's writes_begun, when it began
    size_t reserved_reply_bytes;              // its part of session->reserved_reply_bytes
    uint64_t submitted_at, queued_at, waited; // nanoseconds
    uint64_t began_at;                        // of a sub-call
    slowest_call slowest;
    bool is_admitted, has_used_workers, is_committed, is_reply_encoded;
    bool is_growing;    // see call_may_grow
    bool is_cleaned_up; // it has left its queues and run its cleanup
    atomic_bool is_stopped;
    list session_link, order_link, ready_link, deadline_link, resource_link;
    uint64_t deadline;
    bool is_deadline_for_deletion; // it was set by a deletion that waits, not by the client
    ticket tickets[TICKET_COUNT];
    call *reserved; // by call_reserve, and chained by `sibling`
    size_t reserved_count, wanted_count;
    task *tasks;
    size_t task_count, unfinished; // tasks or children

    // What follows is not cleared when the call is used again.
    task first_task;
    _Alignas(8) char first_block[3072];
} call_private;

// The call that has `pointer` as this member of its private part.
#define CALL_OF(pointer, member) (&CONTAINER_OF(pointer, call_private, member)->call)

// call.c

// Puts the call's next stage on the ready list, which calls_run works through.
void call_schedule(call *c);
void call_stop(call *c, code reason, const char *why);
void calls_free_spares(service *s);

// Runs a stage behind the call's gate.
void call_run_gated(call *c, call_stage *stage);

// The stage that checks the grid, pins it and starts the handler.
void call_begin(call *c);

// order.c

// Moves the calls that may go on from the session into their grids' queues.
void session_admit(session *s);
void call_admit(call *c);
// Takes the call out of its session's order and every queue.
void call_withdraw(call *c);

// reply_size.c

// Roughly the memory that a reply takes, if it may grow with the grid or graph, and otherwise 0.
size_t guess_reply_bytes(const world *w, const method *m, const message *request);

// deadline.c

// Gives the calls before a deletion --delete-wait-ms to finish.
void deadlines_set_for_deletion(call *deletion);

// memory_retry.c

// For a call that has just failed for memory.
void call_retry(call *c);

// Drops fields if ordinary work is about to run out of memory.
void service_keep_reserve(service *s);

// transcode.c

// Makes the request from the input, and goes on to `then`.
void call_decode(call *c, call_stage *then);
// Makes the output from the reply: at once, or as work with no stage after it.
void call_encode(call *c);

// task.c

void call_recall_tasks(call *c);
// The first step of a task that may be short, with a budget of at most this. Any thread may take
// it.
bool task_step_briefly(task *t, int64_t budget);
void task_send_to_workers(task *t);
void task_finish(task *t);

// bundle.c

// Takes over a call's only task, which may be short, if that is worth it.
bool bundle_take(task *t);
