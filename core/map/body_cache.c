#include "map/body_cache.h"

enum { CAPACITY = 32 }; // bounds what a client that varies its radius can pile up

typedef struct entry {
    struct entry *next;
    uint64_t key;
    const void *object;
} entry;

typedef struct {
    counted head;
    _Atomic(entry *) first;
} body_cache;

static void destroy_cache(void *object) {
    body_cache *old = object;
    for (entry *item = atomic_load(&old->first), *next; item; item = next) {
        next = item->next;
        release(item->object);
        nav_free(item);
    }
    nav_free(old);
}

const void *nav_body_cache_ensure(nav_memory *memory, const lazy *slot) {
    const void *present = lazy_get(slot);
    if (present) return present;
    body_cache *new = counted_create(memory, sizeof *new, destroy_cache);
    if (new) atomic_init(&new->first, NULL);
    return lazy_set(slot, new);
}

const void *nav_body_cache_find(const lazy *slot, uint64_t key) {
    body_cache *cache = (body_cache *)lazy_get(slot);
    entry *item = cache ? atomic_load_explicit(&cache->first, memory_order_acquire) : NULL;
    while (item && item->key != key) item = item->next;
    return item ? item->object : NULL;
}

bool nav_body_cache_is_empty(const lazy *slot) {
    body_cache *cache = (body_cache *)lazy_get(slot);
    return !cache || !atomic_load_explicit(&cache->first, memory_order_acquire);
}

static bool has_room(const entry *item, uint64_t key) {
    int count = 0;
    for (; item; item = item->next, count++)
        if (item->key == key) return false;
    return count < CAPACITY;
}

bool nav_body_cache_add(nav_memory *memory, const lazy *slot, uint64_t key, const void *object) {
    body_cache *cache = (body_cache *)nav_body_cache_ensure(memory, slot);
    entry *item = cache ? nav_alloc(memory, sizeof *item) : NULL;
    if (!item) return false;
    *item = (entry){atomic_load(&cache->first), key, retain(object)};
    while (has_room(item->next, key))
        if (atomic_compare_exchange_weak(&cache->first, &item->next, item)) return true;
    release(object);
    nav_free(item);
    return false;
}
