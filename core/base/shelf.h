// Derived data that is made on first use, one object for each kind of body. Threads add to a shelf
// with no lock, and nothing leaves it until it is destroyed.
#pragma once

#include "base/counted.h"

#include <stdint.h>

// The shelf in `slot`, made if there is none yet. NULL if memory runs out.
const void *nav_shelf_ensure(nav_memory *memory, const lazy *slot);

const void *nav_shelf_find(const lazy *slot, uint64_t key);

// Retains `object` under `key`. False if it was not kept: the shelf is full, another thread was
// quicker, or memory ran out.
bool nav_shelf_add(nav_memory *memory, const lazy *slot, uint64_t key, const void *object);
