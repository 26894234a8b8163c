// --data-dir: a journal of the requests that change something, written before they run, and
// checkpoints that replace its older part with an image of each grid. docs/store.md has the
// whole design.
#pragma once

#include <navd/v1/nav.pb-c.h>

#include "rpc/service.h"

// Opens the store, brings back all that it holds, and becomes the service's journal. Grids that are
// slow to recover go on doing so in their queues. Either way,
// store_close must follow, before service_stop. `allocator`, which may be NULL, is for what the
// store keeps outside --max-memory.
bool store_open(service *owner, const nav_memory_def *allocator, failure *error);

// Makes a last checkpoint. No client's call may be left.
void store_close(service *owner);

// Fails the running checkpoint soon, and every later one, so that store_close returns early. The
// journal stays, so nothing is lost.
void store_give_up(service *owner, const char *why);

// Whether the grid already comes from the file of --maps with this fingerprint. If not, the import
// must be the next call.
bool store_has_map(service *owner, const char *grid, uint64_t map);
