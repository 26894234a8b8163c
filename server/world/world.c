#include "world/world.h"

#include <string.h>

void world_init(world *w, nav_memory *memory, uv_loop_t *loop, pool *workers,
                void (*expire)(world *, resource_slot *)) {
    *w = (world){.memory = memory, .loop = loop, .pool = workers, .expire = expire};
    for (size_t i = 0; i < COUNT_OF(w->slots); i++) w->slots[i].memory = memory;
    job_queue_init(&w->free_jobs);
    for (size_t i = 0; i < COUNT_OF(w->bake_queues); i++) list_init(&w->bake_queues[i]);
    if (uv_random(NULL, NULL, &w->last_epoch, sizeof w->last_epoch, 0, NULL) != 0)
        w->last_epoch = uv_hrtime();
}

static void free_slots(world *w, table *slots) {
    for (table_item *item = table_next(slots, NULL), *next; item; item = next) {
        next = table_next(slots, item);
        resource_slot *slot = CONTAINER_OF(item, resource_slot, item);
        world_delete(w, slot);
        nav_free(slot);
    }
    table_free(slots);
}

void world_free(world *w) {
    for (size_t i = 0; i < COUNT_OF(w->slots); i++) free_slots(w, &w->slots[i]);
}

static resource_slot *add_slot(world *w, resource_kind kind, const char *name) {
    size_t size = strlen(name) + 1;
    resource_slot *slot =
        table_reserve(&w->slots[kind]) ? nav_alloc(w->memory, sizeof *slot + size) : NULL;
    if (!slot) return NULL;
    *slot = (resource_slot){.item.name = slot->name, .kind = kind, .fields.memory = w->memory};
    memcpy(slot->name, name, size);
    slot->crowds = name_map_of(&crowd_kind, w->memory);
    slot->trees = name_map_of(&tree_kind, w->memory);
    list_init(&slot->queue);
    list_init(&slot->calls);
    list_init(&slot->listeners);
    reply_cache_init(&slot->replies, w->memory);
    job_queue_init(&slot->jobs);
    table_add(&w->slots[kind], &slot->item);
    return slot;
}

static resource_slot *slot_of(const table_item *item) {
    return item ? CONTAINER_OF(item, resource_slot, item) : NULL;
}

resource_slot *world_find(const world *w, resource_kind kind, const char *name) {
    resource_slot *slot = slot_of(table_find(&w->slots[kind], name));
    return slot && resource_exists(slot) ? slot : NULL;
}

resource_slot *world_next(const world *w, resource_kind kind, const resource_slot *previous) {
    const table *slots = &w->slots[kind];
    resource_slot *slot = slot_of(table_next(slots, previous ? &previous->item : NULL));
    while (slot && !resource_exists(slot)) slot = slot_of(table_next(slots, &slot->item));
    return slot;
}

const nav_grid *world_peek(const world *w, const char *name) {
    const resource_slot *slot = world_find(w, RESOURCE_GRID, name);
    return slot ? slot->grid : NULL;
}

resource_slot *world_acquire(world *w, resource_kind kind, const char *name) {
    resource_slot *slot = slot_of(table_find(&w->slots[kind], name));
    if (!slot) slot = add_slot(w, kind, name);
    if (slot) slot->users++;
    return slot;
}

void world_release(world *w, resource_slot *slot) {
    if (--slot->users || resource_exists(slot)) return;
    table_remove(&w->slots[slot->kind], &slot->item);
    nav_free(slot);
}

uint64_t world_new_epoch(world *w) {
    return ++w->last_epoch;
}

void world_delete(world *w, resource_slot *slot) {
    world_clear_fields(w, &slot->fields);
    name_map_clear(w, &slot->crowds);
    name_map_clear(w, &slot->trees);
    world_discard_watches(w, slot->watches);
    reply_cache_clear(&slot->replies);
    lease_destroy(slot->lease);
    slot->field_dropped_at = 0;
    slot->watches = NULL;
    slot->has_lost_watches = false;
    slot->lease = NULL;
    w->counts[slot->kind] -= resource_exists(slot);
    w->resource_count -= resource_exists(slot);
    world_discard_grid(w, slot->grid);
    world_discard_graph(w, slot->graph);
    slot->grid = NULL;
    slot->graph = NULL;
}

void world_replace_grid(world *w, resource_slot *slot, const nav_grid *grid) {
    world_delete(w, slot);
    w->counts[RESOURCE_GRID]++;
    w->resource_count++;
    slot->grid = grid;
}

void world_replace_graph(world *w, resource_slot *slot, const nav_graph *graph) {
    world_delete(w, slot);
    w->counts[RESOURCE_GRAPH]++;
    w->resource_count++;
    slot->graph = graph;
}

void world_advance_grid(resource_slot *slot, const nav_grid *next) {
    nav_grid_release(slot->grid);
    slot->grid = next;
}

list *world_bake_queue(world *w, const nav_grid *grid) {
    const nav_grid_def *def = nav_grid_definition(grid);
    return &w->bake_queues[63 - __builtin_clzll((uint64_t)def->cols * (uint64_t)def->rows)];
}

watch_set *world_acquire_watches(world *w, resource_slot *slot) {
    if (!slot->watches) slot->watches = watch_set_create(w->memory);
    if (slot->watches) slot->watches->users++;
    return slot->watches;
}
