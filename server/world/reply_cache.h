// The replies that a grid remembers by request id, so that a retry applies nothing twice.
#pragma once

#include "base/list.h"
#include "base/table.h"
#include "base/text.h"

typedef struct cached_reply {
    table_item item;
    list link;
    void *reply; // encoded, from nav_alloc; NULL if it is not kept
    size_t reply_size;
    char id[];
} cached_reply;

// Ids and replies are both forgotten oldest first, each under a limit of its own.
typedef struct reply_cache {
    table by_id;
    list ids_only,
        with_replies; // without and with their replies, oldest first; all of `ids_only` are older
    size_t reply_bytes;
} reply_cache;

void reply_cache_init(reply_cache *cache, nav_memory *memory);
void reply_cache_clear(reply_cache *cache);

cached_reply *reply_cache_find(const reply_cache *cache, const char *id);

// Makes a cached_reply that reply_cache_add cannot fail to add, or returns NULL when out of memory.
cached_reply *cached_reply_create(reply_cache *cache, const char *id);
// For one that is in no cache. It may be NULL.
void cached_reply_destroy(cached_reply *r);

// Takes `r` over. Its own reply is kept even if it is larger than `most_bytes`.
void reply_cache_add(reply_cache *cache, cached_reply *r, size_t most_ids, size_t most_bytes);
