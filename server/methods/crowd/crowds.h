// What the handlers of crowds and trees share with each other and with snapshots.
#pragma once

#include <navd/v1/snapshot.pb-c.h>

#include "convert/convert.h"
#include "convert/tree_nodes.h"
#include "rpc/call.h"

// A reply may outlive its crowd, so it takes copies of texts.
static inline char *copy_text(task *t, const char *given) {
    return task_copy(t, given, strlen(given) + 1, 1);
}

// Gives up a reader's reference to the crowd that had a name when the call began.
void end_crowd_read(call *c, const char *name, const nav_crowd *crowd);

// named.c

// Checks the name and returns its object, or fails and returns NULL.
const void *find_named(const name_map *r, const char *name, failure *error);
// Checks that the name is a good one, and that with it there would be no more than `most`.
bool check_room(const name_map *r, const char *name, uint64_t most, failure *error);
// As check_room, for a name from a snapshot, which must be free.
bool check_restored(const name_map *r, const char *name, uint64_t most, failure *error);
// The whole of a method that deletes one.
void delete_named(call *c, name_map *r, const char *name);
// Makes call->state a name_list of the name_map, until the call ends. Returns NULL if the call has
// failed.
const name_list *list_named(call *c, const name_map *r);

// crowds.c

// Writes a crowd into the call's reply, some agents at a time.
typedef struct crowd_writer {
    const nav_crowd *crowd;
    char *name;
    bool changed_only, with_radii, with_details;
    bool has_begun;
    size_t done;
} crowd_writer;

// Returns true when it has finished or task->error is set.
bool write_crowd(task *t, crowd_writer *writer, int64_t budget);

bool save_crowds(arena *a, const name_list *crowds, const nav_grid *grid,
                 Navd__V1__SnapshotContents *out);
bool load_crowds(task *t, const Navd__V1__SnapshotContents *in, const nav_grid *grid,
                 name_map *crowds);

// Whether an edit from `before` to `after` leaves an agent of any of the crowds in a wall.
bool covers_agent(const name_list *crowds, const nav_grid *before, const nav_grid *after,
                  nav_rect changed);

// details.c

// Appends to `out->details`, which has room, and returns the work that it took.
int64_t write_details(task *t, const nav_crowd *crowd, size_t index, Navd__V1__Crowd *out);

// commands.c

bool read_commands(task *t, const name_map *trees, const nav_command **commands);

// trees.c

bool save_trees(arena *a, const name_list *trees, Navd__V1__SnapshotContents *out);
bool load_trees(task *t, const Navd__V1__SnapshotContents *in, name_map *trees);
