// The named grids and graphs, and what belongs to them. All of it is the loop thread's; workers
// only ever see the immutable revisions that calls have pinned, and what a call's turn in a queue
// makes its own.
#pragma once

#include <nav/crowd.h>
#include <nav/graph.h>

#include "base/table.h"
#include "pool/pool.h"
#include "world/name_map.h"
#include "world/reply_cache.h"
#include "world/resource_kind.h"
#include "world/watches.h"

typedef struct lease lease;

// A name, and the grid or graph that has it, if any. The slot lasts while a call uses it, so
// requests keep their order across the resource's creation and deletion.
typedef struct resource_slot {
    table_item item;
    resource_kind kind;
    size_t users;
    list queue;     // of calls' tickets
    list calls;     // that are admitted and unfinished, oldest first; no sub-calls or listeners
    job_queue jobs; // the resource's share of the workers
    list listeners; // to its events; each is also a user
    size_t listener_count;
    size_t unanswered; // clients' requests, apart from listeners
    uint64_t writes_begun;
    bool shares_data;   // a grid of this name has been a clone, or been cloned
    uint64_t last_used; // by the loop's clock

    // These go when the resource is replaced or deleted.
    const nav_grid *grid;   // the current revision of a RESOURCE_GRID, or NULL
    const nav_graph *graph; // the current revision of a RESOURCE_GRAPH, or NULL
    table fields;           // of field_entry
    name_map crowds, trees;
    uint64_t field_dropped_at; // the revision at which a field was last replaced or deleted
    watch_set *watches;        // NULL until a path is watched
    bool has_lost_watches;     // in a restart, and no applied edit has said so yet
    reply_cache replies;
    lease *lease; // NULL without a TTL
    char name[];
} resource_slot;

// A named field. It is brought up to date when it is read, so an edit pays nothing for it.
typedef struct field_entry {
    table_item item;
    size_t users;           // its grid, and the calls that read it
    list queue;             // of readers' tickets, in order of revision; the first may update it
    const nav_field *built; // the latest version
    // What a client read under this name before this revision may have been another field.
    uint64_t first_revision;
    bool is_inherited;  // `built` is still a version for the grid that this one was cloned from
    bool is_evicted;    // `built` has had its cells dropped; it then counts as inherited too
    bool is_refreshing; // a background update is on its way
    char name[];
} field_entry;

typedef struct world {
    nav_memory *memory;
    uv_loop_t *loop;
    pool *pool;
    void (*expire)(struct world *,
                   resource_slot *); // must delete the resource, whose TTL has run out
    job_queue free_jobs;             // freeing what is too large to free on the loop
    // The tickets of calls that take turns to bake, by the binary logarithm of their cells.
    list bake_queues[32];
    table slots[RESOURCE_KIND_COUNT];
    size_t counts[RESOURCE_KIND_COUNT]; // of the resources that exist
    atomic_size_t resource_count;       // their sum, for any thread
    uint64_t last_epoch;
    // No client is served, as while a store is read. So no TTL runs out, no field is in use, and
    // the loop has time to free anything.
    bool is_offline;
} world;

// world.c

void world_init(world *w, nav_memory *memory, uv_loop_t *loop, pool *workers,
                void (*expire)(world *, resource_slot *));

// No slot may be in use, and the pool must still be running.
void world_free(world *w);

static inline bool resource_exists(const resource_slot *slot) {
    return slot->grid || slot->graph;
}

// The slot of the resource with this name, or NULL if there is no such resource.
resource_slot *world_find(const world *w, resource_kind kind, const char *name);

// The resources of one kind, in no order. `previous` is NULL for the first. Returns NULL after the
// last.
resource_slot *world_next(const world *w, resource_kind kind, const resource_slot *previous);

// The current revision of the grid of this name, or NULL.
const nav_grid *world_peek(const world *w, const char *name);

// Finds or makes the slot of a name, and counts a user. Returns NULL when out of memory.
resource_slot *world_acquire(world *w, resource_kind kind, const char *name);
void world_release(world *w, resource_slot *slot);

// A number that no history of this run has had, nor in all likelihood one of another run.
uint64_t world_new_epoch(world *w);

// Deletes the resource, if there is one, and all that belongs to it.
void world_delete(world *w, resource_slot *slot);

// As world_delete, and then they take over a reference to the resource that has the name next.
void world_replace_grid(world *w, resource_slot *slot, const nav_grid *grid);
void world_replace_graph(world *w, resource_slot *slot, const nav_graph *graph);

// Takes over a reference to the next revision.
void world_advance_grid(resource_slot *slot, const nav_grid *next);

// The queue in which grids of about this one's size take turns to bake, so that the rooms of one
// level find a bake to share. None waits there for a grid of twice its size.
list *world_bake_queue(world *w, const nav_grid *grid);

// Returns the grid's watches and counts a user, or returns NULL when out of memory.
watch_set *world_acquire_watches(world *w, resource_slot *slot);

// caches.c

// Frees all that can be rebuilt and is not in use.
void world_drop_caches(world *w);
// The same for the fields of the grids that nobody has used for a while.
void world_drop_unused_fields(world *w);
// The same for the fields of the grids that own the most, until no more than `target` is in use.
void world_drop_largest_fields(world *w, size_t target);
// The same for the fields of one grid.
void fields_drop_cells(table *fields, const nav_grid *grid);

// discard.c: these release a reference that may be the last, on a worker if there may be much to
// free. They take NULL too.

// Whether going through its obstacles, targets and links takes longer than a slice.
bool grid_has_many_records(const nav_grid *grid);

void world_discard_grid(world *w, const nav_grid *grid);
void world_discard_graph(world *w, const nav_graph *graph);
void world_discard_field(world *w, const nav_field *field);
void world_discard_crowd(world *w, const nav_crowd *crowd);
void world_discard_watches(world *w, watch_set *watches);

// fields.c

field_entry *fields_find(const table *fields, const char *name);

// Adds a field beside any of the same name, and retains `built`. Returns NULL when out of memory.
// Any thread may fill a table that is not yet a grid's.
field_entry *fields_add(table *fields, const char *name, const nav_field *built);

// Adds or replaces a field of the grid's current revision. When out of memory it changes nothing.
bool world_put_field(world *w, resource_slot *slot, const char *name, const nav_field *built);
void world_remove_field(world *w, resource_slot *slot, field_entry *field);
void world_clear_fields(world *w, table *fields);

// Ends a use that began with `field->users++`.
void world_release_field(world *w, field_entry *field);

// Releases a version of the field that has or had this name. It may be NULL.
void world_release_version(world *w, const resource_slot *slot, const char *name,
                           const nav_field *version);

// lease.c

// Returns NULL when out of memory.
lease *lease_create(world *w, double ttl_seconds);
// Gives the lease to a grid, which expires once no call has used it for that long.
void lease_start(lease *l, resource_slot *slot);
// These take NULL too.
void lease_destroy(lease *l);
double lease_seconds(const lease *l);
