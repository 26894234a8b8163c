// Deep bakes are slow to make, so --data-dir keeps a copy of each in a file of its own, named after
// its key. The copies are only a cache: core checks the one that it is given, and whatever goes
// wrong with one merely costs the time to bake again. Any thread may call these.
#pragma once

#include <nav/bake.h>

typedef struct saved_bake {
    const char *folder; // empty for none
    nav_bytes mapped;   // the copy that was found, if any
} saved_bake;

// Lets a bake look for its copy. `copy` must be closed once the bake has ended.
void saved_bake_offer(saved_bake *copy, const char *folder, nav_bake_def *def);
void saved_bake_close(saved_bake *copy);

// Writes the grid's deep bake, if it has one and the folder lacks an equal copy. It may take long.
void saved_bakes_write(const char *folder, const nav_grid *grid);

// Removes the copies whose keys are not listed, if they were written this many seconds ago or more.
void saved_bakes_prune(const char *folder, const uint64_t *keys, size_t key_count, int least_age);
