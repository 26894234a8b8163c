#include "watch/watch.h"

nav_watches *nav_watches_create(nav_memory *memory) {
    nav_watches *watches = nav_alloc(memory, sizeof *watches);
    if (watches) *watches = (nav_watches){memory, {0}, nav_tree_create(NAV_MAX_SIDE / CHUNK + 1)};
    return watches;
}

void nav_watches_destroy(nav_watches *watches) {
    if (!watches) return;
    registry_clear(&watches->by_key);
    release(watches->chunks.root);
    nav_free(watches);
}

static bool index_footprint(nav_watches *watches, footprint *print) {
    nav_cell at = chunk_of(print->first);
    void **slot = nav_tree_slot(watches->memory, &watches->chunks, at.col, at.row);
    if (!slot) return false;
    if (!*slot) {
        if (!(*slot = nav_alloc_zeroed(watches->memory, 1, sizeof(watched_chunk)))) return false;
        counted_init(*slot, nav_free);
    }
    watched_chunk *chunk = *slot;
    int number = block_number(print->first.col, print->first.row);
    print->link = &chunk->footprints[number];
    print->next = *print->link;
    if (print->next) print->next->link = &print->next;
    *print->link = print;
    chunk->covered[number] |= print->cells;
    chunk->count++;
    return true;
}

// The tree is never shared, so this allocates nothing.
static void unindex_footprints(nav_watches *watches, const nav_watch *watch, size_t count) {
    for (const footprint *print = watch->footprints; print < watch->footprints + count; print++) {
        *print->link = print->next;
        if (print->next) print->next->link = print->link;
        nav_cell at = chunk_of(print->first);
        watched_chunk *chunk = tree_get(&watches->chunks, at.col, at.row);
        if (--chunk->count) continue;
        *nav_tree_slot(watches->memory, &watches->chunks, at.col, at.row) = NULL;
        release(chunk);
        nav_tree_prune(&watches->chunks, at.col, at.row);
    }
}

bool nav_watches_add(nav_watches *watches, nav_watch *watch) {
    size_t filed = 0;
    while (filed < watch->footprint_count && index_footprint(watches, &watch->footprints[filed]))
        filed++;
    const nav_watch *old = retain(nav_registry_find(&watches->by_key, watch->record.id));
    bool added = filed == watch->footprint_count &&
                 nav_registry_put(watches->memory, &watches->by_key, watch->record.id, watch);
    if (!added)
        unindex_footprints(watches, watch, filed);
    else if (old)
        unindex_footprints(watches, old, old->footprint_count);
    release(old);
    release(watch);
    return added;
}

bool nav_watches_remove(nav_watches *watches, const char *key) {
    const nav_watch *watch = nav_registry_find(&watches->by_key, key);
    if (!watch) return false;
    unindex_footprints(watches, watch, watch->footprint_count);
    return nav_registry_put(watches->memory, &watches->by_key, key, NULL);
}

bool nav_watches_has(const nav_watches *watches, const char *key) {
    return nav_registry_find(&watches->by_key, key);
}

size_t nav_watches_count(const nav_watches *watches) {
    return watches->by_key.count;
}
