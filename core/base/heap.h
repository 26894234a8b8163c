// A binary min-heap. An entry is never updated: push a better one and skip the stale one later.
#pragma once

#include "base/arena.h"

typedef struct {
    uint64_t key, value;
} heap_entry;

typedef ARRAY(heap_entry) heap;

// The key for a cost that is not negative. Such doubles are ordered like their bits.
static inline uint64_t heap_key(double cost) {
    uint64_t bits;
    memcpy(&bits, &cost, sizeof bits);
    return bits;
}

static inline void heap_sift_up(heap_entry *items, size_t index, heap_entry entry) {
    for (; index > 0 && entry.key < items[(index - 1) / 2].key; index = (index - 1) / 2)
        items[index] = items[(index - 1) / 2];
    items[index] = entry;
}

static inline void heap_push(arena *pool, heap *queue, heap_entry entry) {
    if (ARRAY_PUSH(pool, queue, entry)) heap_sift_up(queue->items, queue->count - 1, entry);
}

// Moves the hole to the bottom first, which takes no branch that depends on the keys.
static inline heap_entry heap_pop(heap *queue) {
    heap_entry *items = queue->items, top = items[0];
    size_t count = --queue->count, hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += items[child + 1].key < items[child].key;
        if (child == count) break;
        items[hole] = items[child];
        hole = child;
    }
    heap_sift_up(items, hole, items[count]);
    return top;
}
