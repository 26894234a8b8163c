// What the files of the store share. All of it is the loop thread's, except where noted.
//
// A *change* is a request in the journal. It is *open* until its outcome is known, and then
// *settled*: it succeeded, or it has an *abort record*, which tells replay to skip it. An *image*
// is a grid or a graph as a checkpoint saved it. A grid's image is its difference from a *base*,
// which the grids of one *family*, a level and its clones, share.
#pragma once

#include <nav/bake.h>
#include <navd/v1/store.pb-c.h>

#include "convert/convert.h"
#include "methods/grid/saved_bakes.h"
#include "snapshot/snapshot.h"
#include "store/database.h"
#include "store/store.h"

// What the store knows of the grid or graph with one name. An entry is freed only at the end of a
// checkpoint or of the start.
typedef struct entry {
    table_item item;
    list dirty_link;            // while it has changes that its image lacks
    list checkpoint_link;       // while it is part of the running checkpoint
    uint64_t last_change;       // the last one admitted
    uint64_t image_change;      // as in StoreImage, of its newest image, finished or not
    uint64_t family, base, map; // as in StoreImage
    uint64_t weight;            // an estimate of the cost of saving it
    size_t image_size;
    bool is_unsaved; // the running checkpoint has yet to begin on it
    bool is_source;  // it has been cloned since it was last saved
    // If not 0, the grid may have watches: the number of the record that says so, and its commit.
    uint64_t watch_number, watch_commit;
    char name[];
} entry;

// The changes and abort records that go to the disk together. Another thread has it while it is
// written.
typedef struct commit {
    uv_work_t work;
    list changes, recorded; // of calls
    buffer data, scratch;
    buffer open;         // of uint64_t, as in StoreCommit
    size_t pending_size; // how much of store->pending_records it holds
    uint64_t settled;
    failure error;
    bool is_running, is_wanted;
} commit;

// A row of `bases`, as a revision that grids can be compared with.
typedef struct loaded_base {
    uint64_t id;
    const nav_grid *grid;
    size_t size; // of the row
} loaded_base;

typedef struct checkpoint {
    job job;
    Navd__V1__StoreCheckpoint record;
    list unsaved, begun;   // of entries
    size_t saving;         // calls
    uint64_t weight;       // of the journal that it replaces
    uint64_t saved_change; // record.change of the last one that succeeded
    uint64_t not_before;   // by the loop's clock, after one has failed
    failure error;
    failure cancellation;        // if set, what every checkpoint fails with
    uint64_t family;             // that is being saved
    loaded_base recent_bases[2]; // of that family, the latest first
    uint64_t *bake_keys;         // of the saved bakes that stay; NULL if all do
    size_t bake_key_count;
    int spared_seconds; // any that are newer stay too
    bool is_running;
} checkpoint;

// The calls that bring back what the store holds. Slow ones go on after the start.
typedef struct recovery {
    session session;
    size_t settled_calls;  // unfinished, and not allowed to fail
    size_t expected_bytes; // of the unfinished calls
    call *awaited;         // by the start; NULL once it has finished
    failure error;         // that ends the start
    uint64_t deadline;     // by the loop's clock: up to then, the start waits for every call
    uv_timer_t timer;      // wakes the loop when a wait ends
    table families;        // of `family`; until the last call has finished
    bool has_reached_open; // an open change has begun
    bool is_abandoned;     // the daemon is stopping, and nothing more is written
} recovery;

// The envelope of such a call.
typedef struct recovery_work {
    const char *name;            // of its grid or graph
    uint64_t number, epoch, map; // as in StoreCommit.Change; `number` is 0 if it replays none
    size_t expected_bytes;       // how much memory it may take, if that is known
    bool is_settled;
    const bool *refusals;  // by place, as in StoreCommit.Abort; NULL if a crowd refused no edit
    bool has_gaps;         // it is a batch that lacks some of its calls
    struct family *family; // whose bake it gives to a grid
} recovery_work;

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
    list open_changes;           // of calls, in order of change, whose outcome is not yet known
    bool has_unwritten_outcomes; // a change has been settled, and no commit says so
    list waiting, recording;     // of calls, for the next commit
    buffer pending_records; // part of a StoreCommit, which every commit holds until one succeeds
    size_t possible_aborts; // the most that the open changes may add to it
    bool is_behind;  // `pending_records` could not be written, so nothing more may be applied
    failure refusal; // why the last failed commit did
    bool is_refusing;
    commit commit;
    uv_idle_t turn_end;
    uv_timer_t idle_timer;
    size_t open_handles;

    // A weight is bytes on disk, plus the time to replay them at WEIGHT_PER_MS.
    uint64_t journal_weight, dirty_weight;
    checkpoint checkpoint;
    atomic_uint_fast64_t last_base; // any thread's

    recovery recovery;
    uint64_t last_unwritten_change; // to a crowd, which ran though the disk was full
    uint64_t next_map;
    bool is_loading, is_closing;
} store;

enum { WEIGHT_PER_MS = 4096 };

static inline store *store_of(const service *s) {
    return CONTAINER_OF(s->journal, store, hooks);
}

static inline text text_of_bytes(ProtobufCBinaryData bytes) {
    return (text){(const char *)bytes.data, bytes.len};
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
resource_kind entry_kind(const entry *e);
// Its name in the API, which for a graph lacks the prefix.
const char *entry_resource_name(const entry *e);
// NULL if there is no such grid or graph.
resource_slot *entry_slot(const store *s, const entry *e);
void entry_set_dirty(store *s, entry *e, bool is_dirty);
// Estimates e->weight anew.
void entry_weigh(store *s, entry *e);
// Frees it if it is not dirty and its grid or graph is gone.
void entry_drop_if_idle(store *s, entry *e);
void entries_free(store *s);

// journal.c

void journal_init(store *s);
// Makes room in `pending_records` for all that may come without a new request, since none of it may
// be lost.
bool journal_make_room(store *s);
bool is_batch(const call *c);
// Whether a request of this method changes something that the store keeps.
bool is_durable(const method *m, const message *request);

// Whether it was stopped before its end.
bool was_interrupted(const call *c);
// `place` is as in StoreCommit.Abort.
void add_abort_record(store *s, uint64_t number, uint32_t place);

// watches.c

// For a read that has finished. If it is the first to watch a path on its grid, that is written
// down. Returns whether its answer must wait for the next commit.
bool watches_write_first(store *s, const call *c);
// For a grid that has been recovered: drops the watches that replay made, and has its next edit
// say whether it had any before the restart.
void watches_note_loss(store *s, resource_slot *slot);

// commit.c

void commits_init(store *s);
// Starts a commit at the end of this turn of the loop, or after the one that is running.
void commit_soon(store *s);
// Starts a commit of the latest outcomes shortly, unless another commit writes them first.
void commit_when_idle(store *s);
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
// Saves an entry at once, if the running checkpoint has yet to.
void checkpoint_save_now(store *s, entry *e);
void checkpoint_take_saved(store *s, call *saving);
// The running checkpoint keeps the bases that it used last. The grid that is found is retained, or
// is NULL.
loaded_base checkpoint_find_base(const store *s, uint64_t id);
void checkpoint_keep_base(store *s, loaded_base base);

// save.c

// Submits the call that writes an entry's image, as of now. Returns false when out of memory.
bool save_entry(store *s, entry *e);
// Releases what that call holds, before it is destroyed.
void save_release(call *c);

// rows.c

// Returns NULL with the error set.
void *decode_stored(arena *a, const message_type *type, text bytes, failure *error);

typedef struct stored_message {
    arena *arena;
    const message_type *type;
    void *message; // stays NULL if there is no such row
    size_t size;   // encoded
} stored_message;

// For a query that gives at most one row. Any thread may call it.
bool read_message(store *s, statement which, uint64_t id, stored_message *out, failure *error);

// load.c

// Brings back the images of the last checkpoint.
bool load_images(store *s, failure *error);
// For a step of the start that has failed and can be repeated. If it lacked memory, this drops
// caches, clears the error and returns true.
bool load_make_room(store *s, failure *error);

// families.c

// A level and its clones, while they are being recovered.
typedef struct family {
    table_item item;
    const entry *first;            // the first of its grids to be loaded, or NULL
    const nav_grid *baked_terrain; // retained; NULL unless it has a bake
    nav_bake_level bake_level;
    saved_bake saved_bake;
    list bake_queue; // of its grids' calls; the first makes the bake
    bool is_baked;   // `baked_terrain` has been baked again
    char key[EPOCH_SIZE];
} family;

// Finds or makes it. Returns NULL when out of memory.
family *family_get(store *s, uint64_t number);
// Gives a loaded grid its family's bake, as recovery work.
bool family_bake(store *s, family *f, const entry *e, failure *error);
void families_free(store *s);

// replay.c

// Runs the changes of the journal again.
bool replay_journal(store *s, failure *error);
// For a settled change, or a call of one, that has failed in replay.
void replay_note_failure(store *s, call *c);
// For a replayed change that has been delivered.
void replay_finish(store *s, call *c);

// recovery.c

void recovery_init(store *s);
// Submits a call of recovery.session, which is destroyed when it has finished, and waits for it
// unless it is slow. An error that `lacks_memory` is this call's own, and left nothing changed.
bool recovery_run(store *s, call *c, failure *error);
// Ends the start, or the daemon if it has started.
void recovery_fail(store *s, const failure *cause);
// Waits for the slow calls until recovery.deadline.
bool recovery_wait(store *s, failure *error);
bool recovery_is_running(const store *s);
// Cancels what is left. No commit may follow, since it would count those changes as settled.
void recovery_close(store *s);
