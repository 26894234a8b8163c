// Dropping what can be rebuilt. It frees on the loop, because the memory is needed at once.
//
// A level and its clones share their derived data, and would each rebuild a copy of their own. So
// they keep it, and lose their fields only when nobody is using them, or as the last resort.
#include "world/world.h"

enum { UNUSED_MS = 10000, LEAST_WORTH_DROPPING = 8 << 10 };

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

static bool is_unused(const world *w, const resource_slot *slot) {
    return w->is_offline || uv_now(w->loop) - slot->last_used > UNUSED_MS;
}

void world_drop_unused_fields(world *w) {
    for (resource_slot *slot = NULL; (slot = world_next(w, RESOURCE_GRID, slot));)
        if (is_unused(w, slot)) fields_drop_cells(&slot->fields, slot->grid);
}

// Each pass takes the grids that own at least half as much as the largest that is left. A grid that
// owns very little shares its fields, and would own more if it had to build them again.
void world_drop_largest_fields(world *w, size_t target) {
    for (size_t least = SIZE_MAX; least >= LEAST_WORTH_DROPPING;) {
        size_t largest_left = 0;
        for (resource_slot *slot = NULL; (slot = world_next(w, RESOURCE_GRID, slot));) {
            if (nav_memory_used(w->memory) <= target) return;
            size_t owned = slot->fields.count ? nav_grid_owned_bytes(slot->grid) : 0;
            if (owned >= least)
                fields_drop_cells(&slot->fields, slot->grid);
            else if (owned > largest_left)
                largest_left = owned;
        }
        least = largest_left / 2;
    }
}

void world_drop_caches(world *w) {
    for (resource_slot *slot = NULL; (slot = world_next(w, RESOURCE_GRID, slot));) {
        if (!slot->shares_data || is_unused(w, slot)) fields_drop_cells(&slot->fields, slot->grid);
        if (slot->shares_data) continue;
        // The grid is replaced by a copy without caches. Its fields still hold the old one, so they
        // are dropped once more.
        drop_derived_data(slot);
        fields_drop_cells(&slot->fields, slot->grid);
    }
}
