// Scratch memory that is taken in order and given back all at once, and arrays that grow in it.
#pragma once

#include "base/bits.h"
#include "nav/memory.h"

#include <string.h>

typedef struct arena_block arena_block;

typedef struct {
    nav_memory *memory;
    bool *out_of_memory; // set when an allocation fails, so that inner loops need not report it
    arena_block *first, *current;
    uintptr_t next, end;
    size_t held; // bytes in all blocks
} arena;

void *nav_arena_grow(arena *pool, size_t size);

// Makes everything free again, and keeps up to `keep_bytes` of blocks.
void nav_arena_reset(arena *pool, size_t keep_bytes);

// Uninitialised, and aligned to a cache line. NULL if memory runs out.
static inline void *arena_take(arena *pool, size_t size) {
    size = (size + 63) & ~(size_t)63;
    if (UNLIKELY(size >= pool->end - pool->next)) return nav_arena_grow(pool, size);
    pool->next += size;
    return (void *)(pool->next - size);
}

static inline void *arena_take_zeroed(arena *pool, size_t size) {
    void *block = arena_take(pool, size);
    return block ? memset(block, 0, size) : NULL;
}

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

// Returns the items in a block for at least `needed`, and raises `capacity`; or leaves both if
// memory runs out.
void *nav_array_grow(arena *pool, void *items, size_t *capacity, size_t item_size, size_t needed);

// Makes room for so many more values. False if memory runs out.
#define ARRAY_RESERVE(pool, array, more)                                                           \
    ({                                                                                             \
        __auto_type grown = (array);                                                               \
        size_t needed_count = grown->count + (more);                                               \
        if (UNLIKELY(needed_count > grown->capacity))                                              \
            grown->items = nav_array_grow(pool, grown->items, &grown->capacity,                    \
                                          sizeof *grown->items, needed_count);                     \
        needed_count <= grown->capacity;                                                           \
    })

// Appends a value. False if memory runs out.
#define ARRAY_PUSH(pool, array, ...)                                                               \
    ({                                                                                             \
        __auto_type pushed = (array);                                                              \
        bool has_room = ARRAY_RESERVE(pool, pushed, 1);                                            \
        if (has_room) pushed->items[pushed->count++] = (__VA_ARGS__);                              \
        has_room;                                                                                  \
    })
