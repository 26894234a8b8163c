// Memory that is handed out piece by piece and freed all at once. One thread at a time.
#pragma once

#include <nav/memory.h>

#include "base/text.h"

typedef struct arena {
    nav_memory *memory;
    struct arena_block *blocks;
    char *next;
    size_t left; // bytes after `next`
    size_t used; // bytes handed out
} arena;

// `first` is optional storage of the caller's, aligned to 8 bytes, to use before allocating.
void arena_init(arena *a, nav_memory *memory, void *first, size_t first_size);
void arena_free(arena *a);

// The slow path of arena_allocate.
void *arena_grow(arena *a, size_t size);

// These return memory aligned to 8 bytes, or NULL when there is none. A size of 0 is fine.
static inline void *arena_allocate(arena *a, size_t size) {
    if (size > SIZE_MAX / 2) return NULL;
    size = size ? (size + 7) / 8 * 8 : 8;
    a->used += size;
    if (size > a->left) return arena_grow(a, size);
    a->left -= size;
    a->next += size;
    return a->next - size;
}

void *arena_array(arena *a, size_t count, size_t size);
void *arena_zeroed(arena *a, size_t count, size_t size);
void *arena_copy(arena *a, const void *data, size_t size);
char *arena_string(arena *a, text t);

// Makes `a` the owner of all that was allocated from `other`.
void arena_adopt(arena *a, arena *other);
