// Where a store (store/store.h) steps into the life of a call. Without one, service->journal is
// NULL.
#pragma once

#include <stdint.h>

#include "base/list.h"

struct call;
struct resource_slot;

typedef struct journal {
    // A call that copies from this name is about to join its queues.
    void (*before_copy)(struct journal *, const char *source);
    // The call has joined its queues. Setting change.is_blocking keeps it there until call_unblock.
    void (*admit)(struct journal *, struct call *);
    // The call is about to start. Returns false after failing it.
    bool (*allow)(struct journal *, struct call *);
    // The call has run its last stage, or failed. call_hold keeps it in its queues, and this comes
    // again when it is resumed or cancelled.
    void (*finish)(struct journal *, struct call *);
    // The grid's TTL has run out.
    void (*expire)(struct journal *, const struct resource_slot *);
} journal;

typedef enum change_state {
    CHANGE_NONE,      // the journal has nothing to do with the call, or nothing more
    CHANGE_WAITING,   // for the next commit
    CHANGE_WRITING,   // another thread reads the request
    CHANGE_WRITTEN,   // the call may run
    CHANGE_REFUSED,   // it could not be written
    CHANGE_RECORDING, // it has run, and a record of its outcome or its watch is being written
    CHANGE_RECORDED,
} change_state;

// The journal's part of a call.
typedef struct change {
    change_state state;
    bool is_blocking;
    bool is_known_new; // it is being replayed, and was no repeat the first time
    // An edit that agents stood in the way of. Replay goes by this verdict, whatever the crowds are
    // like then: it is set beforehand if the journal says so, and is final if `is_known_new`.
    bool is_refused_by_crowd;
    bool has_new_bake;
    bool has_done_part; // of a batch
    uint64_t number;
    uint64_t epoch; // if not 0, that of a history which the call starts
    uint64_t map;   // if not 0, the fingerprint of the --maps file that it imports
    list link, open_link;
} change;
