// Removing the watches that an edit has made stale.
#pragma once

#include "rpc/call.h"

// Removes `count` watches that are chained by `next_stale`, before any later call uses the set. It
// must be the edit's turn in the set's queue. Returns false, with the edit failed and none removed,
// when out of memory.
bool unwatch_stale(call *edit, watch_set *set, watch *first, size_t count);
