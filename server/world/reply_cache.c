#include "world/reply_cache.h"

void reply_cache_init(reply_cache *book, nav_memory *memory) {
    *book = (reply_cache){.by_id.memory = memory};
    list_init(&book->bare);
    list_init(&book->whole);
}

static void forget_oldest_reply(reply_cache *book) {
    cached_reply *r = CONTAINER_OF(list_take(&book->whole), cached_reply, link);
    book->reply_bytes -= r->reply_size;
    nav_free(r->reply);
    r->reply = NULL;
    list_append(&book->bare, &r->link);
}

static void forget_oldest_id(reply_cache *book) {
    if (list_is_empty(&book->bare)) forget_oldest_reply(book);
    cached_reply *r = CONTAINER_OF(list_take(&book->bare), cached_reply, link);
    table_remove(&book->by_id, &r->item);
    cached_reply_destroy(r);
}

void reply_cache_clear(reply_cache *book) {
    while (book->by_id.count) forget_oldest_id(book);
    table_free(&book->by_id);
}

cached_reply *reply_cache_find(const reply_cache *book, const char *id) {
    table_item *item = table_find(&book->by_id, id);
    return item ? CONTAINER_OF(item, cached_reply, item) : NULL;
}

cached_reply *cached_reply_create(reply_cache *book, const char *id) {
    size_t size = strlen(id) + 1;
    table *ids = &book->by_id;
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

void reply_cache_add(reply_cache *book, cached_reply *r, size_t most_ids, size_t most_bytes) {
    while (book->by_id.count >= most_ids) forget_oldest_id(book);
    while (!list_is_empty(&book->whole) && book->reply_bytes + r->reply_size > most_bytes)
        forget_oldest_reply(book);
    table_add(&book->by_id, &r->item);
    list_append(&book->whole, &r->link);
    book->reply_bytes += r->reply_size;
}
