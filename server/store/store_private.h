// What the files of the store share. All of it is the loop thread's, except where noted.
#pragma once

#include <nav/bake.h>
#include <navd/v1/store.pb-c.h>

#include "convert/convert.h"
#include "rpc/call_private.h"
#include "store/database.h"
#include "store/store.h"

// What the store knows of a name. Only the end of a checkpoint or of the start frees one.
typedef struct entry {
    table_item item;
    list dirty_link;       // while its image is behind
    list checkpoint_link;  // while it is part of the running checkpoint
    uint64_t last_change;  // the last one admitted
    uint64_t image_change; // as in StoreImage, of its newest image, finished or not
    uint64_t family, base, map;
    uint64_t weight; // what saving it costs
    size_t image_size;
    bool is_unsaved; // the running checkpoint has yet to begin on it
    bool is_source;  // it has been cloned since it was last saved
    bool has_saved_crowds;
    char name[];
} entry;

// The changes and strikes that go to the disk together. Another thread has it while it is written.
typedef struct commit {
    uv_work_t work;
    list changes, strikers; // of calls
    buffer data, scratch;
    buffer open;      // of uint64_t, as in StoreCommit
    size_t owed_size; // how much of store->owed it holds
    uint64_t settled;
    failure error;
    bool is_running, is_wanted;
} commit;

typedef struct checkpoint {
    job job;
    Navd__V1__StoreCheckpoint record;
    list unsaved, begun; // of entries
    size_t saving;       // calls
    uint64_t weight;     // of the journal that it replaces
    uint64_t not_before; // by the loop's clock, after one has failed
    failure error;
    failure veto; // if set, what every checkpoint fails with
    bool is_running;
} checkpoint;

typedef struct store {
    journal hooks;
    service *service;
    database database;
    // Outside --max-memory, so that grids can still be deleted at that limit.
    nav_memory *memory;
    session session;
    table entries;
    list dirty;

    uint64_t last_change, last_commit;
    list unsettled;         // of calls, in order of change, whose outcome is not yet known
    bool has_news;          // a change has been settled, and no commit says so
    list waiting, striking; // of calls, for the next commit
    buffer owed;            // part of a StoreCommit, which every commit holds until one succeeds
    size_t open_strikes;    // the most that the unsettled calls may add to it
    bool is_in_doubt;       // `owed` could not be written, so nothing more may be applied
    failure refusal;        // why the last failed commit did
    bool is_refusing;
    commit commit;
    uv_idle_t turn_end;
    uv_timer_t quiet_timer;
    size_t open_handles;

    // A weight is bytes on disk, plus the time to replay them at WEIGHT_PER_MS.
    uint64_t journal_weight, dirty_weight;
    checkpoint checkpoint;
    atomic_uint_fast64_t last_base; // any thread's

    uint64_t next_map;
    bool is_loading, is_closing;
    const Navd__V1__StoreCommit__Change *replayed; // while loading
    bool is_replayed_settled;
} store;

enum { WEIGHT_PER_MS = 4096 };

static inline store *store_of(const service *s) {
    return CONTAINER_OF(s->journal, store, hooks);
}

static inline text text_of_bytes(ProtobufCBinaryData bytes) {
    return (text){(const char *)bytes.data, bytes.len};
}

static inline ProtobufCBinaryData bytes_of_text(text t) {
    return (ProtobufCBinaryData){t.size, (uint8_t *)t.data};
}

// entries.c

// In the store's files, a graph's name follows this, which no grid's name can hold.
#define GRAPH_PREFIX "graph/"

typedef struct stored_name {
    char text[sizeof GRAPH_PREFIX + MAX_NAME_SIZE];
} stored_name;

stored_name stored_name_of(resource_kind kind, const char *name);

static inline bool is_graph_name(const char *name) {
    return strncmp(name, GRAPH_PREFIX, strlen(GRAPH_PREFIX)) == 0;
}

entry *entry_find(const store *s, const char *name);
// Finds or makes it. Returns NULL when out of memory.
entry *entry_get(store *s, const char *name);
// NULL if the name stands for nothing.
resource_slot *entry_slot(const store *s, const entry *e);
bool entry_has_crowds(const store *s, const entry *e);
void entry_set_dirty(store *s, entry *e, bool is_dirty);
// Estimates e->weight anew.
void entry_weigh(store *s, entry *e);
// Frees it if it is not dirty and stands for nothing.
void entry_drop_if_idle(store *s, entry *e);
void entries_free(store *s);

// journal.c

void journal_init(store *s);
// Makes room in `owed` for all that may come without a new request, since none of it may be lost.
bool journal_make_room(store *s);
bool is_batch(const call *c);
// Whether a request of this method changes something that the store keeps.
bool is_durable(const method *m, const message *request);
// The request that a call of a batch holds, or NULL.
message *batch_call_request(const Navd__V1__BatchCall *given);

// Whether it was stopped before its end.
bool is_cut_short(const call *c);
// `place` is as in StoreCommit.Strike.
void owe_strike(store *s, uint64_t number, uint32_t place);

// commit.c

void commits_init(store *s);
// Starts a commit at the end of this turn of the loop, or after the one that is running.
void commit_soon(store *s);
// Notes what has been settled in a while, unless a commit does so first.
void commit_when_quiet(store *s);
// Runs the loop until a commit of all that is pending has succeeded or failed.
void commit_now(store *s);
void commits_close(store *s);
// Appends a change to a StoreCommit, with `request` in place of change->request.
void write_change(buffer *out, const Navd__V1__StoreCommit__Change *record, const message *request);

// checkpoint.c

void checkpoint_init(store *s);
void checkpoint_if_due(store *s);
// Runs the loop until it has finished.
void checkpoint_at_stop(store *s);
// Begins on an entry ahead of its turn, if the running checkpoint has yet to.
void checkpoint_hasten(store *s, entry *e);
void checkpoint_take_saved(store *s, call *saving);

// save.c

// Submits the call that writes an entry's image, as of now. Returns false when out of memory.
bool save_entry(store *s, entry *e);

// load.c

// Brings back the images of the last checkpoint.
bool load_images(store *s, failure *error);
// A call whose envelope is `envelope`, or NULL with the error set.
call *load_create_call(store *s, void *envelope, failure *error);
// Submits the call, and runs the loop until it has finished. The caller destroys it.
bool load_run_call(call *c, failure *error);
// For a step of the start that has failed and can be repeated. If it lacked memory, this drops
// caches, clears the error and returns true.
bool load_make_room(store *s, failure *error);
message *load_decode(arena *a, const message_type *type, text bytes, failure *error);

// redo.c

// Runs the changes of the journal again.
bool redo_journal(store *s, failure *error);
