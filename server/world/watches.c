#include "world/watches.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

watch_set *watch_set_create(nav_memory *memory) {
    watch_set *set = nav_alloc(memory, sizeof *set);
    if (!set) return NULL;
    *set = (watch_set){.users = 1, .index = nav_watches_create(memory), .by_key.memory = memory};
    list_init(&set->queue);
    if (set->index && table_reserve(&set->by_key)) return set;
    watch_set_destroy(set);
    return NULL;
}

void watch_set_destroy(watch_set *set) {
    for (table_item *item = table_next(&set->by_key, NULL), *next; item; item = next) {
        next = table_next(&set->by_key, item);
        watch_destroy(CONTAINER_OF(item, watch, by_key));
    }
    table_free(&set->by_key);
    nav_watches_destroy(set->index);
    nav_free(set);
}

watch *watch_create(watch_set *set, nav_memory *memory, const char *key) {
    size_t size = strlen(key) + 1;
    watch *w = nav_alloc(memory, sizeof *w + size);
    if (!w) return NULL;
    *w = (watch){.by_key.name = w->key};
    snprintf(w->tag, sizeof w->tag, "%" PRIx64, (uint64_t)++set->last_tag);
    memcpy(w->key, key, size);
    return w;
}

void watch_destroy(watch *w) {
    if (w) nav_watch_destroy(w->path);
    nav_free(w);
}

size_t watch_set_count_with(const watch_set *set, watch *const *watches, size_t count) {
    size_t total = set->by_key.count;
    for (size_t i = 0; i < count; i++)
        total += watches[i] && watches[i]->path && !table_find(&set->by_key, watches[i]->key);
    return total;
}

static bool index_paths(watch_set *set, watch **watches, size_t count) {
    for (size_t i = 0; i < count; i++) {
        nav_watch *path = watches[i] ? watches[i]->path : NULL;
        if (!path) continue;
        watches[i]->path = NULL;
        if (nav_watches_add(set->index, path)) continue;
        while (i--)
            if (watches[i]) nav_watches_remove(set->index, watches[i]->tag);
        return false;
    }
    return true;
}

static void take_key(watch_set *set, watch *w) {
    watch_set_remove(set, w->key);
    if (!nav_watches_has(set->index, w->tag)) {
        watch_destroy(w);
        return;
    }
    table_reserve(&set->by_key); // if it cannot grow, it only gets slower
    table_add(&set->by_key, &w->by_key);
}

bool watch_set_put(watch_set *set, watch **watches, size_t count) {
    if (!index_paths(set, watches, count)) return false;
    for (size_t i = 0; i < count; i++) {
        if (watches[i]) take_key(set, watches[i]);
        watches[i] = NULL;
    }
    return true;
}

watch *watch_set_find(const watch_set *set, const char *key) {
    table_item *item = table_find(&set->by_key, key);
    return item ? CONTAINER_OF(item, watch, by_key) : NULL;
}

bool watch_set_remove(watch_set *set, const char *key) {
    watch *w = watch_set_find(set, key);
    if (!w) return false;
    nav_watches_remove(set->index, w->tag);
    table_remove(&set->by_key, &w->by_key);
    watch_destroy(w);
    return true;
}
