#include "world/world.h"

#include <string.h>

void world_init(world *w, nav_memory *memory, pool *workers) {
    *w = (world){.memory = memory, .pool = workers, .slots = {.memory = memory}};
    job_queue_init(&w->chores);
    if (uv_random(NULL, NULL, &w->last_epoch, sizeof w->last_epoch, 0, NULL) != 0)
        w->last_epoch = uv_hrtime();
}

void world_free(world *w) {
    for (table_item *item = table_next(&w->slots, NULL), *next; item; item = next) {
        next = table_next(&w->slots, item);
        grid_slot *slot = CONTAINER_OF(item, grid_slot, item);
        world_replace_grid(w, slot, NULL);
        nav_free(slot);
    }
    table_free(&w->slots);
}

static grid_slot *add_slot(world *w, const char *name) {
    size_t size = strlen(name) + 1;
    grid_slot *slot = table_reserve(&w->slots) ? nav_alloc(w->memory, sizeof *slot + size) : NULL;
    if (!slot) return NULL;
    *slot = (grid_slot){.item.name = slot->name, .fields.memory = w->memory};
    memcpy(slot->name, name, size);
    list_init(&slot->queue);
    job_queue_init(&slot->jobs);
    table_add(&w->slots, &slot->item);
    return slot;
}

grid_slot *world_acquire(world *w, const char *name) {
    table_item *item = table_find(&w->slots, name);
    grid_slot *slot = item ? CONTAINER_OF(item, grid_slot, item) : add_slot(w, name);
    if (slot) slot->users++;
    return slot;
}

void world_release(world *w, grid_slot *slot) {
    if (--slot->users || slot->grid) return;
    table_remove(&w->slots, &slot->item);
    nav_free(slot);
}

uint64_t world_new_epoch(world *w) {
    return ++w->last_epoch;
}

void world_replace_grid(world *w, grid_slot *slot, const nav_grid *grid) {
    for (table_item *item = table_next(&slot->fields, NULL), *next; item; item = next) {
        next = table_next(&slot->fields, item);
        world_release_field(w, CONTAINER_OF(item, hosted_field, item));
    }
    table_free(&slot->fields);
    w->grid_count = w->grid_count + (grid != NULL) - (slot->grid != NULL);
    world_discard_grid(w, slot->grid);
    slot->grid = grid;
}

void world_advance_grid(grid_slot *slot, const nav_grid *next) {
    nav_grid_release(slot->grid);
    slot->grid = next;
}

hosted_field *world_find_field(const grid_slot *slot, const char *name) {
    table_item *item = table_find(&slot->fields, name);
    return item ? CONTAINER_OF(item, hosted_field, item) : NULL;
}

bool world_put_field(world *w, grid_slot *slot, const char *name, const nav_field *built) {
    size_t size = strlen(name) + 1;
    hosted_field *field =
        table_reserve(&slot->fields) ? nav_alloc(w->memory, sizeof *field + size) : NULL;
    if (!field) return false;
    *field = (hosted_field){.item.name = field->name, .users = 1, .built = nav_field_retain(built)};
    memcpy(field->name, name, size);
    list_init(&field->queue);
    hosted_field *old = world_find_field(slot, name);
    if (old) world_remove_field(w, slot, old);
    table_add(&slot->fields, &field->item);
    return true;
}

void world_remove_field(world *w, grid_slot *slot, hosted_field *field) {
    table_remove(&slot->fields, &field->item);
    world_release_field(w, field);
}

void world_release_field(world *w, hosted_field *field) {
    if (--field->users) return;
    world_discard_field(w, field->built);
    nav_free(field);
}
