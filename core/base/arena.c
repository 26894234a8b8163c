#include "base/arena.h"

enum { MIN_BLOCK = 64 << 10, MAX_SPARE = 4 << 20, FIRST_ARRAY_BYTES = 1024 };

struct arena_block {
    arena_block *next;
    size_t size; // usable, after alignment
};

static arena_block *create_block(arena *pool, size_t needed) {
    size_t spare = MIN(pool->held / 2, (size_t)MAX_SPARE);
    size_t size = needed + MAX(spare, (size_t)MIN_BLOCK);
    arena_block *block = nav_alloc(pool->memory, sizeof *block + 63 + size);
    if (!block) return NULL;
    block->size = size;
    pool->held += size;
    return block;
}

static void drop_block(arena *pool, arena_block **link) {
    arena_block *block = *link;
    *link = block->next;
    pool->held -= block->size;
    nav_free(block);
}

void *nav_arena_grow(arena *pool, size_t size) {
    arena_block **link = pool->current ? &pool->current->next : &pool->first;
    if (*link && (*link)->size <= size) drop_block(pool, link);
    if (!*link || (*link)->size <= size) {
        arena_block *block = create_block(pool, size);
        if (!block) {
            *pool->out_of_memory = true;
            return NULL;
        }
        block->next = *link;
        *link = block;
    }
    pool->current = *link;
    uintptr_t start = ((uintptr_t)(pool->current + 1) + 63) & ~(uintptr_t)63;
    pool->next = start + size;
    pool->end = start + pool->current->size;
    return (void *)start;
}

void nav_arena_reset(arena *pool, size_t keep_bytes) {
    size_t kept = 0;
    for (arena_block **link = &pool->first; *link && pool->held > keep_bytes;) {
        if (kept + (*link)->size > keep_bytes) {
            drop_block(pool, link);
            continue;
        }
        kept += (*link)->size;
        link = &(*link)->next;
    }
    pool->current = NULL;
    pool->next = pool->end = 0;
}

void *nav_array_grow(arena *pool, void *items, size_t *capacity, size_t item_size, size_t needed) {
    size_t larger = *capacity ? *capacity * 3 : FIRST_ARRAY_BYTES / item_size + 1;
    larger = MAX(larger, needed);
    void *moved = arena_take(pool, larger * item_size);
    if (!moved) return items;
    if (items) memcpy(moved, items, *capacity * item_size);
    *capacity = larger;
    return moved;
}
