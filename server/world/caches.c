// Dropping what can be rebuilt. It frees on the loop, because the memory is needed at once.
//
// A level and its clones share their derived data, and would each rebuild a copy of their own. So
// they keep it, apart from the fields of those that nobody is using.
#include "world/world.h"

enum { UNUSED_MS = 10000 };

static void drop_derived_data(resource_slot *slot) {
    const nav_grid *uncached = nav_grid_without_caches(slot->grid);
    if (uncached) world_advance_grid(slot, uncached);
}

void fields_drop_cells(table *fields, const nav_grid *grid) {
    for (table_item *item = NULL; (item = table_next(fields, item));) {
        field_entry *field = CONTAINER_OF(item, field_entry, item);
        const nav_field *empty =
            field->users == 1 ? nav_field_without_data(field->built, grid) : NULL;
        if (!empty) continue;
        nav_field_release(field->built);
        field->built = empty;
        field->is_inherited = field->is_evicted = true;
    }
}

void world_drop_caches(world *w) {
    for (resource_slot *slot = NULL; (slot = world_next(w, RESOURCE_GRID, slot));) {
        bool is_unused = w->is_offline || uv_now(w->loop) - slot->last_used > UNUSED_MS;
        if (!slot->shares_data || is_unused) fields_drop_cells(&slot->fields, slot->grid);
        if (slot->shares_data) continue;
        // That made room for this copy, and the fields then let go of the old one.
        drop_derived_data(slot);
        fields_drop_cells(&slot->fields, slot->grid);
    }
}
