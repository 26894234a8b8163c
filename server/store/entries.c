#include "convert/convert.h"
#include "store/store_private.h"

// Saving a grid reads every cell, and writes its image.
enum { SAVE_WEIGHT = 1024, CELLS_PER_WEIGHT = 16 };

stored_name stored_name_of(resource_kind kind, const char *name) {
    stored_name stored;
    snprintf(stored.text, sizeof stored.text, "%s%s", kind == RESOURCE_GRAPH ? GRAPH_PREFIX : "",
             name);
    return stored;
}

entry *entry_find(const store *s, const char *name) {
    table_item *item = table_find(&s->entries, name);
    return item ? CONTAINER_OF(item, entry, item) : NULL;
}

entry *entry_get(store *s, const char *name) {
    entry *e = entry_find(s, name);
    if (e) return e;
    size_t size = strlen(name) + 1;
    if (!table_reserve(&s->entries) || !(e = nav_alloc(s->memory, sizeof *e + size))) return NULL;
    *e = (entry){.item.name = e->name};
    memcpy(e->name, name, size);
    list_init(&e->dirty_link);
    list_init(&e->checkpoint_link);
    table_add(&s->entries, &e->item);
    return e;
}

resource_kind entry_kind(const entry *e) {
    return is_graph_name(e->name) ? RESOURCE_GRAPH : RESOURCE_GRID;
}

const char *entry_resource_name(const entry *e) {
    return e->name + (is_graph_name(e->name) ? strlen(GRAPH_PREFIX) : 0);
}

resource_slot *entry_slot(const store *s, const entry *e) {
    return world_find(&s->service->world, entry_kind(e), entry_resource_name(e));
}

void entry_set_dirty(store *s, entry *e, bool is_dirty) {
    if (is_dirty == list_is_linked(&e->dirty_link)) return;
    if (is_dirty) {
        list_append(&s->dirty, &e->dirty_link);
        s->dirty_weight += e->weight;
    } else {
        list_remove(&e->dirty_link);
        s->dirty_weight -= e->weight;
    }
}

void entry_weigh(store *s, entry *e) {
    const resource_slot *slot = entry_slot(s, e);
    bool is_dirty = list_is_linked(&e->dirty_link);
    entry_set_dirty(s, e, false);
    e->weight = slot ? SAVE_WEIGHT + e->image_size : 0;
    if (slot && slot->grid)
        e->weight += area_cells(grid_area(slot->grid)) * nav_grid_statistics(slot->grid).profiles /
                     CELLS_PER_WEIGHT;
    entry_set_dirty(s, e, is_dirty);
}

void entry_drop_if_idle(store *s, entry *e) {
    if (list_is_linked(&e->dirty_link) || entry_slot(s, e)) return;
    table_remove(&s->entries, &e->item);
    nav_free(e);
}

void entries_free(store *s) {
    for (table_item *item = table_next(&s->entries, NULL), *next; item; item = next) {
        next = table_next(&s->entries, item);
        nav_free(CONTAINER_OF(item, entry, item));
    }
    table_free(&s->entries);
}
