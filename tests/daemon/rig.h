// A whole daemon inside the test's own process, on a Unix socket in a folder of its own. Whatever
// goes wrong aborts.
#pragma once

#include <stdlib.h>

#include "net/server.h"
#include "rpc/call.h"
#include "store/store.h"

#define REQUIRE(condition, ...)                                                                    \
    ((condition) ? (void)0                                                                         \
                 : (fprintf(stderr, "%s:%d: %s: ", __FILE__, __LINE__, #condition),                \
                    fprintf(stderr, __VA_ARGS__), fputc('\n', stderr), abort()))

typedef struct rig {
    settings options;
    nav_memory *memory;
    uv_loop_t loop;
    service service;
    server server;
    session client;
    const call *last_answered;
    char address[100];
} rig;

// Its limits keep every request short. `allocator` may be NULL.
void rig_start(rig *r, const nav_memory_def *allocator);
// Destroys the client's calls, and requires that nothing is left open or allocated.
void rig_stop(rig *r);

// The one --data-dir of this process. It is removed at the exit.
const char *rig_data_dir(void);
void rig_empty_data_dir(void);
// Follows rig_start. `allocator` is as for store_open.
bool rig_open_store(rig *r, const nav_memory_def *allocator, failure *error);

// Makes the `nth` allocation of this allocator from now on fail, and perhaps all later ones. 0 is
// none.
extern const nav_memory_def failing_allocator;
void fail_allocation(long nth, bool for_good);
bool has_allocation_failed(void);

// Submits a call with a body in this encoding, which it copies.
call *rig_submit(rig *r, const method *m, encoding as, text body);
call *rig_submit_message(rig *r, const message *request);
call *rig_await(rig *r, call *c);

// Returns the finished ExportGrid call.
call *rig_export(rig *r, const char *grid);
// Requires that the grid, if there is one, can be exported, and restored from that.
void rig_check_snapshot(rig *r, const char *grid);

typedef struct conversation {
    text input;
    size_t piece;   // bytes in each write
    bool hangs_up;  // closes the sending side after the input
    buffer *output; // may be NULL
} conversation;

// Connects, sends the input, and reads until the daemon closes the connection.
void rig_converse(rig *r, conversation talk);

// The lines of calls.txt.
typedef struct example {
    const method *method;
    text json;
    bool is_setup;
} example;

size_t read_examples(const example **examples);

// Makes the calls that are marked as setup.
void rig_set_up(rig *r);
