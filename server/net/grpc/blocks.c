#include "net/grpc/blocks.h"

#include <string.h>

#ifndef MOST_BLOCKS_KEPT
#define MOST_BLOCKS_KEPT 512
#endif

typedef struct block_head {
    _Alignas(max_align_t) size_t size; // after this head
    struct block_head *next;           // while it is kept
} block_head;

void *block_take(block_cache *cache, size_t size) {
    size_t which = size / BLOCK_SIZE_STEP;
    block_head *head = which < BLOCK_SIZE_COUNT ? cache->kept[which] : NULL;
    if (head) {
        cache->kept[which] = head->next;
        cache->kept_count--;
        return head + 1;
    }
    if (which < BLOCK_SIZE_COUNT) size = (which + 1) * BLOCK_SIZE_STEP - 1;
    head = size < SIZE_MAX / 2 ? nav_alloc(cache->memory, sizeof *head + size) : NULL;
    if (!head) return NULL;
    head->size = size;
    return head + 1;
}

void block_give(block_cache *cache, void *block) {
    if (!block) return;
    block_head *head = (block_head *)block - 1;
    size_t which = head->size / BLOCK_SIZE_STEP;
    if (which >= BLOCK_SIZE_COUNT || cache->kept_count == MOST_BLOCKS_KEPT) {
        nav_free(head);
        return;
    }
    head->next = cache->kept[which];
    cache->kept[which] = head;
    cache->kept_count++;
}

void block_cache_clear(block_cache *cache) {
    for (size_t which = 0; cache->kept_count; which++)
        for (block_head *head; (head = cache->kept[which]); cache->kept_count--) {
            cache->kept[which] = head->next;
            nav_free(head);
        }
}

// For nghttp2

static void *allocate(size_t size, void *cache) {
    return block_take(cache, size);
}

static void release(void *block, void *cache) {
    block_give(cache, block);
}

static void *allocate_zeroed(size_t count, size_t size, void *cache) {
    void *block = __builtin_mul_overflow(count, size, &size) ? NULL : block_take(cache, size);
    return block ? memset(block, 0, size) : NULL;
}

static void *reallocate(void *block, size_t size, void *cache) {
    size_t held = block ? ((block_head *)block - 1)->size : 0;
    void *moved = block_take(cache, size);
    if (!moved || !block) return moved;
    memcpy(moved, block, held < size ? held : size);
    block_give(cache, block);
    return moved;
}

nghttp2_mem block_cache_allocator(block_cache *cache) {
    return (nghttp2_mem){cache, allocate, release, allocate_zeroed, reallocate};
}
