#include <string.h>

#include "world/world.h"

field_entry *fields_find(const table *fields, const char *name) {
    table_item *item = table_find(fields, name);
    return item ? CONTAINER_OF(item, field_entry, item) : NULL;
}

field_entry *fields_add(table *fields, const char *name, const nav_field *built) {
    size_t size = strlen(name) + 1;
    field_entry *field =
        table_reserve(fields) ? nav_alloc(fields->memory, sizeof *field + size) : NULL;
    if (!field) return NULL;
    *field = (field_entry){.item.name = field->name,
                           .users = 1,
                           .built = nav_field_retain(built),
                           .first_revision = nav_grid_definition(nav_field_grid(built))->revision};
    memcpy(field->name, name, size);
    list_init(&field->queue);
    table_add(fields, &field->item);
    return field;
}

bool world_put_field(world *w, resource_slot *slot, const char *name, const nav_field *built) {
    field_entry *old = fields_find(&slot->fields, name);
    field_entry *field = fields_add(&slot->fields, name, built);
    if (!field) return false;
    if (old) world_remove_field(w, slot, old);
    if (slot->field_dropped_at == field->first_revision) field->first_revision++;
    return true;
}

void world_remove_field(world *w, resource_slot *slot, field_entry *field) {
    slot->field_dropped_at = nav_grid_definition(slot->grid)->revision;
    table_remove(&slot->fields, &field->item);
    world_release_field(w, field);
}

void world_clear_fields(world *w, table *fields) {
    for (table_item *item = table_next(fields, NULL), *next; item; item = next) {
        next = table_next(fields, item);
        world_release_field(w, CONTAINER_OF(item, field_entry, item));
    }
    table_free(fields);
}

void world_release_field(world *w, field_entry *field) {
    if (--field->users) return;
    world_discard_field(w, field->built);
    nav_free(field);
}

void world_release_version(world *w, const resource_slot *slot, const char *name,
                           const nav_field *version) {
    const field_entry *field = fields_find(&slot->fields, name);
    if (field && field->built == version)
        nav_field_release(version);
    else
        world_discard_field(w, version);
}
