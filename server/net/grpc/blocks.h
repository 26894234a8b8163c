// The memory of nghttp2 and of streams, which is about ten small blocks for each call. A block that
// is freed is kept for another call until the end of the loop's turn.
#pragma once

#include <nav/memory.h>
#include <nghttp2/nghttp2.h>

enum { BLOCK_SIZE_STEP = 128, BLOCK_SIZE_COUNT = 8 };

typedef struct block_cache {
    nav_memory *memory;
    struct block_head *kept[BLOCK_SIZE_COUNT]; // a list for each size
    size_t kept_count;
} block_cache;

// Returns NULL when out of memory.
void *block_take(block_cache *cache, size_t size);
void block_give(block_cache *cache, void *block);

// Frees the blocks that are kept.
void block_cache_clear(block_cache *cache);

nghttp2_mem block_cache_allocator(block_cache *cache);
