// The daemon's memory, on glibc's malloc. With a limit, what is freed also goes back to the kernel
// in time for resident memory to stay near that limit.
#pragma once

#include <nav/memory.h>

// Call it once, before any other thread starts. `limit` is 0 for none. NULL if memory runs out.
nav_memory *heap_create(size_t limit);
