#include "base/shelf.h"

enum { CAPACITY = 32 }; // bounds what a client that varies its radius can pile up

typedef struct entry {
    struct entry *next;
    uint64_t key;
    const void *object;
} entry;

typedef struct {
    counted head;
    _Atomic(entry *) first;
} shelf;

static void destroy_shelf(void *object) {
    shelf *old = object;
    for (entry *item = atomic_load(&old->first), *next; item; item = next) {
        next = item->next;
        release(item->object);
        nav_free(item);
    }
    nav_free(old);
}

const void *nav_shelf_ensure(nav_memory *memory, const lazy *slot) {
    const void *present = lazy_get(slot);
    if (present) return present;
    shelf *new = counted_create(memory, sizeof *new, destroy_shelf);
    if (new) atomic_init(&new->first, NULL);
    return lazy_set(slot, new);
}

const void *nav_shelf_find(const lazy *slot, uint64_t key) {
    shelf *rack = (shelf *)lazy_get(slot);
    entry *item = rack ? atomic_load_explicit(&rack->first, memory_order_acquire) : NULL;
    while (item && item->key != key) item = item->next;
    return item ? item->object : NULL;
}

static bool has_room(const entry *item, uint64_t key) {
    int count = 0;
    for (; item; item = item->next, count++)
        if (item->key == key) return false;
    return count < CAPACITY;
}

bool nav_shelf_add(nav_memory *memory, const lazy *slot, uint64_t key, const void *object) {
    shelf *rack = (shelf *)nav_shelf_ensure(memory, slot);
    entry *item = rack ? nav_alloc(memory, sizeof *item) : NULL;
    if (!item) return false;
    *item = (entry){atomic_load(&rack->first), key, retain(object)};
    while (has_room(item->next, key))
        if (atomic_compare_exchange_weak(&rack->first, &item->next, item)) return true;
    release(object);
    nav_free(item);
    return false;
}
