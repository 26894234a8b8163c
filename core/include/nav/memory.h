// The counting allocator under everything. Any thread may use it, and any allocation may fail.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct nav_memory nav_memory;

// A zeroed definition means no limit, on malloc and free.
typedef struct {
    size_t limit;                                  // bytes in use at once; 0 for no limit
    void *(*allocate)(void *context, size_t size); // aligned as malloc does; NULL when it fails
    void (*release)(void *context, void *block);
    void *context;
} nav_memory_def;

// The default `allocate`: malloc, with huge pages for a large block. `free` releases it.
void *nav_system_allocate(void *context, size_t size);

// `def` may be NULL. Destroy it after everything that was made with it.
nav_memory *nav_memory_create(const nav_memory_def *def);
void nav_memory_destroy(nav_memory *memory);

// The bytes now in use, with each block's header.
size_t nav_memory_used(const nav_memory *memory);

// These return NULL past the limit or when the system has no more.
void *nav_alloc(nav_memory *memory, size_t size);
void *nav_alloc_zeroed(nav_memory *memory, size_t count, size_t size);
// `block` may be NULL. On failure it is left as it was.
void *nav_realloc(nav_memory *memory, void *block, size_t size);
// `block` may be NULL.
void nav_free(void *block);

// Lets a program hold some of its work to tighter limits than the rest.
typedef struct nav_memory_gate {
    const nav_memory *memory; // whose allocations it is asked about
    // `used` is what would then be in use. `owned` is what the grid that the block is for would
    // then own (see `nav_grid_owned_bytes`), or 0 if it is for none.
    bool (*allows)(struct nav_memory_gate *gate, size_t used, size_t owned);
} nav_memory_gate;

// From now on this thread's allocations fail unless `gate` allows them. It is NULL for none.
// Returns the gate that it replaces.
nav_memory_gate *nav_memory_set_gate(nav_memory_gate *gate);

#ifdef __cplusplus
}
#endif
