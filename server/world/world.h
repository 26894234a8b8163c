// The named grids and what belongs to them. All of it is the loop thread's; workers only ever see
// the immutable revisions that calls have pinned.
#pragma once

#include <nav/field.h>

#include "base/table.h"
#include "pool/pool.h"

// A name, and the grid that has it if there is one. It lasts while a call uses it, so requests keep
// their order across the grid's creation and deletion.
typedef struct grid_slot {
    table_item item;
    size_t users;
    list queue;           // of calls' tickets
    job_queue jobs;       // the grid's share of the workers
    const nav_grid *grid; // the current revision, or NULL
    table fields;         // of hosted_field
    char name[];
} grid_slot;

// A named field. It is brought up to date when it is read, so an edit pays nothing for it.
typedef struct hosted_field {
    table_item item;
    size_t users;           // its grid, and the calls that read it
    list queue;             // of readers' tickets, in order of revision; the first may update it
    const nav_field *built; // the latest version
    char name[];
} hosted_field;

typedef struct world {
    nav_memory *memory;
    pool *pool;
    job_queue chores; // freeing what is too large to free on the loop
    table slots;
    size_t grid_count;
    uint64_t last_epoch;
} world;

void world_init(world *w, nav_memory *memory, pool *workers);

// No slot may be in use, and the pool must still be running.
void world_free(world *w);

// Finds or makes the slot of a name, and counts a user. Returns NULL when out of memory.
grid_slot *world_acquire(world *w, const char *name);
void world_release(world *w, grid_slot *slot);

// A number that no history of this run has had, nor in all likelihood one of another run.
uint64_t world_new_epoch(world *w);

// Takes over a reference to `grid`, which is NULL to delete, and drops all that belonged to the
// old one.
void world_replace_grid(world *w, grid_slot *slot, const nav_grid *grid);

// Takes over a reference to the next revision.
void world_advance_grid(grid_slot *slot, const nav_grid *next);

// These release a reference that may be the last, on a worker if there may be much to free.
// They take NULL too.
void world_discard_grid(world *w, const nav_grid *grid);
void world_discard_field(world *w, const nav_field *field);

hosted_field *world_find_field(const grid_slot *slot, const char *name);

// Adds or replaces a field, and retains `built`. When out of memory it changes nothing.
bool world_put_field(world *w, grid_slot *slot, const char *name, const nav_field *built);
void world_remove_field(world *w, grid_slot *slot, hosted_field *field);

// Ends a use that began with `field->users++`.
void world_release_field(world *w, hosted_field *field);
