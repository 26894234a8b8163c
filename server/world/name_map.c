#include <stdlib.h>
#include <string.h>

#include "world/world.h"

typedef struct entry {
    table_item item;
    const void *object;
    char name[];
} entry;

static const void *retain_crowd(const void *crowd) {
    return nav_crowd_retain(crowd);
}

static void discard_crowd(world *w, const void *crowd) {
    world_discard_crowd(w, crowd);
}

static const void *retain_tree(const void *tree) {
    return nav_behaviour_retain(tree);
}

static void discard_tree(world *w, const void *tree) {
    (void)w;
    nav_behaviour_release(tree);
}

const name_map_kind crowd_kind = {"crowd", "crowds", "--max-crowds", retain_crowd, discard_crowd};
const name_map_kind tree_kind = {"tree", "trees", "--max-trees", retain_tree, discard_tree};

static entry *entry_of(const table_item *item) {
    return item ? CONTAINER_OF(item, entry, item) : NULL;
}

static void drop(world *w, const name_map *r, entry *e) {
    r->kind->discard(w, e->object);
    nav_free(e);
}

void name_map_clear(world *w, name_map *r) {
    for (table_item *item = table_next(&r->entries, NULL), *next; item; item = next) {
        next = table_next(&r->entries, item);
        drop(w, r, entry_of(item));
    }
    table_free(&r->entries);
}

const void *name_map_find(const name_map *r, const char *name) {
    const entry *e = entry_of(table_find(&r->entries, name));
    return e ? e->object : NULL;
}

bool name_map_add(name_map *r, const char *name, const void *object) {
    size_t size = strlen(name) + 1;
    entry *e = table_reserve(&r->entries) ? nav_alloc(r->entries.memory, sizeof *e + size) : NULL;
    if (!e) return false;
    *e = (entry){.item.name = e->name, .object = r->kind->retain(object)};
    memcpy(e->name, name, size);
    table_add(&r->entries, &e->item);
    return true;
}

bool name_map_put(world *w, name_map *r, const char *name, const void *object) {
    entry *e = entry_of(table_find(&r->entries, name));
    if (!e) return name_map_add(r, name, object);
    const void *old = e->object;
    e->object = r->kind->retain(object);
    r->kind->discard(w, old);
    return true;
}

bool name_map_copy(name_map *empty, const name_map *source) {
    for (const table_item *item = NULL; (item = table_next(&source->entries, item));)
        if (!name_map_add(empty, item->name, entry_of(item)->object)) return false;
    return true;
}

bool name_map_remove(world *w, name_map *r, const char *name) {
    entry *e = entry_of(table_find(&r->entries, name));
    if (!e) return false;
    table_remove(&r->entries, &e->item);
    drop(w, r, e);
    return true;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const struct name_list_entry *)a)->name,
                  ((const struct name_list_entry *)b)->name);
}

bool name_list_take(name_list *taken, const name_map *r, arena *a) {
    *taken = (name_list){r->kind, arena_array(a, r->entries.count, sizeof *taken->entries), 0};
    if (!taken->entries) return false;
    for (const table_item *item = NULL; (item = table_next(&r->entries, item));) {
        char *name = arena_string(a, text_of(item->name));
        if (!name) return false;
        taken->entries[taken->count++] =
            (struct name_list_entry){name, r->kind->retain(entry_of(item)->object)};
    }
    qsort(taken->entries, taken->count, sizeof *taken->entries, compare_names);
    return true;
}

void name_list_release(world *w, const name_list *taken) {
    for (size_t i = 0; i < taken->count; i++) taken->kind->discard(w, taken->entries[i].object);
}
