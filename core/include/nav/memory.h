// The counting allocator under everything. Any thread may use it, and any allocation may fail.
#pragma once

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

#ifdef __cplusplus
}
#endif
