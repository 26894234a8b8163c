// A body cache holds data that is derived from a map on first use: one object for each kind of
// body, found by the body's key. Threads add to it with no lock, and nothing leaves it until it is
// destroyed.
#pragma once

#include "base/counted.h"

#include <stdint.h>

// The body cache in `slot`, made if there is none yet. NULL if memory runs out.
const void *nav_body_cache_ensure(nav_memory *memory, const lazy *slot);

const void *nav_body_cache_find(const lazy *slot, uint64_t key);
bool nav_body_cache_is_empty(const lazy *slot);

// Retains `object` under `key`. False if it was not kept: the body cache is full, another thread
// was quicker, or memory ran out.
bool nav_body_cache_add(nav_memory *memory, const lazy *slot, uint64_t key, const void *object);
