#include "world/world.h"

#include <string.h>

void world_init(world *w, nav_memory *memory, uv_loop_t *loop, pool *workers,
                void (*expire)(world *, resource_slot *)) {
    *w = (world){.memory = memory, .loop = loop, .pool = workers, .expire = expire};
    w->slots.memory = memory;
    job_queue_init(&w->free_jobs);
    for (size_t i = 0; i < COUNT_OF(w->bake_queues); i++) list_init(&w->bake_queues[i]);
    if (uv_random(NULL, NULL, &w->last_epoch, sizeof w->last_epoch, 0, NULL) != 0)
        w->last_epoch = uv_hrtime();
}

void world_free(world *w) {
    for (table_item *item = table_next(&w->slots, NULL), *next; item; item = next) {
        next = table_next(&w->slots, item);
        resource_slot *slot = CONTAINER_OF(item, resource_slot, item);
        world_replace_grid(w, slot, NULL);
        nav_free(slot);
    }
    table_free(&w->slots);
}

static resource_slot *add_slot(world *w, const char *name) {
    size_t size = strlen(name) + 1;
    resource_slot *slot =
        table_reserve(&w->slots) ? nav_alloc(w->memory, sizeof *slot + size) : NULL;
    if (!slot) return NULL;
    *slot = (resource_slot){.item.name = slot->name, .fields.memory = w->memory};
    memcpy(slot->name, name, size);
    slot->crowds = name_map_of(&crowd_kind, w->memory);
    slot->trees = name_map_of(&tree_kind, w->memory);
    list_init(&slot->queue);
    list_init(&slot->listeners);
    reply_cache_init(&slot->replies, w->memory);
    job_queue_init(&slot->jobs);
    table_add(&w->slots, &slot->item);
    return slot;
}

const nav_grid *world_peek(const world *w, const char *name) {
    table_item *item = table_find(&w->slots, name);
    return item ? CONTAINER_OF(item, resource_slot, item)->grid : NULL;
}

resource_slot *world_acquire(world *w, const char *name) {
    table_item *item = table_find(&w->slots, name);
    resource_slot *slot = item ? CONTAINER_OF(item, resource_slot, item) : add_slot(w, name);
    if (slot) slot->users++;
    return slot;
}

void world_release(world *w, resource_slot *slot) {
    if (--slot->users || slot->grid || slot->graph) return;
    table_remove(&w->slots, &slot->item);
    nav_free(slot);
}

uint64_t world_new_epoch(world *w) {
    return ++w->last_epoch;
}

void world_replace_grid(world *w, resource_slot *slot, const nav_grid *grid) {
    world_clear_fields(w, &slot->fields);
    name_map_clear(w, &slot->crowds);
    name_map_clear(w, &slot->trees);
    world_discard_watches(w, slot->watches);
    reply_cache_clear(&slot->replies);
    lease_destroy(slot->lease);
    slot->field_dropped_at = 0;
    slot->watches = NULL;
    slot->lease = NULL;
    w->grid_count = w->grid_count + (grid != NULL) - (slot->grid != NULL);
    world_discard_grid(w, slot->grid);
    slot->grid = grid;
    w->graph_count -= slot->graph != NULL;
    world_discard_graph(w, slot->graph);
    slot->graph = NULL;
}

void world_replace_graph(world *w, resource_slot *slot, const nav_graph *graph) {
    world_replace_grid(w, slot, NULL);
    w->graph_count += graph != NULL;
    slot->graph = graph;
}

void world_advance_grid(resource_slot *slot, const nav_grid *next) {
    nav_grid_release(slot->grid);
    slot->grid = next;
}

watch_set *world_acquire_watches(world *w, resource_slot *slot) {
    if (!slot->watches) slot->watches = watch_set_create(w->memory);
    if (slot->watches) slot->watches->users++;
    return slot->watches;
}
