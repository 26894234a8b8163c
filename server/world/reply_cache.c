#include "world/reply_cache.h"

void reply_cache_init(reply_cache *cache, nav_memory *memory) {
    *cache = (reply_cache){.by_id.memory = memory};
    list_init(&cache->ids_only);
    list_init(&cache->with_replies);
}

static void forget_oldest_reply(reply_cache *cache) {
    cached_reply *r = CONTAINER_OF(list_take(&cache->with_replies), cached_reply, link);
    cache->reply_bytes -= r->reply_size;
    nav_free(r->reply);
    r->reply = NULL;
    list_append(&cache->ids_only, &r->link);
}

static void forget_oldest_id(reply_cache *cache) {
    if (list_is_empty(&cache->ids_only)) forget_oldest_reply(cache);
    cached_reply *r = CONTAINER_OF(list_take(&cache->ids_only), cached_reply, link);
    table_remove(&cache->by_id, &r->item);
    cached_reply_destroy(r);
}

void reply_cache_clear(reply_cache *cache) {
    while (cache->by_id.count) forget_oldest_id(cache);
    table_free(&cache->by_id);
}

cached_reply *reply_cache_find(const reply_cache *cache, const char *id) {
    table_item *item = table_find(&cache->by_id, id);
    return item ? CONTAINER_OF(item, cached_reply, item) : NULL;
}

cached_reply *cached_reply_create(reply_cache *cache, const char *id) {
    size_t size = strlen(id) + 1;
    table *ids = &cache->by_id;
    cached_reply *r = table_reserve(ids) ? nav_alloc(ids->memory, sizeof *r + size) : NULL;
    if (!r) return NULL;
    *r = (cached_reply){.item.name = r->id};
    memcpy(r->id, id, size);
    return r;
}

void cached_reply_destroy(cached_reply *r) {
    if (r) nav_free(r->reply);
    nav_free(r);
}

void reply_cache_add(reply_cache *cache, cached_reply *r, size_t most_ids, size_t most_bytes) {
    while (cache->by_id.count >= most_ids) forget_oldest_id(cache);
    while (!list_is_empty(&cache->with_replies) && cache->reply_bytes + r->reply_size > most_bytes)
        forget_oldest_reply(cache);
    table_add(&cache->by_id, &r->item);
    list_append(&cache->with_replies, &r->link);
    cache->reply_bytes += r->reply_size;
}
