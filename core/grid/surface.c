// Movement maps: copying them, their totals, and finding them by name.
#include "base/shelf.h"
#include "grid/grid.h"

#include <string.h>

surface nav_surface_create(const nav_grid_def *def) {
    nav_cell first = def->first_cell;
    box bounds = {first.col, first.row, first.col + def->cols, first.row + def->rows};
    return (surface){.sites = nav_tree_create((MAX(def->cols, def->rows) + 2 * CHUNK - 2) / CHUNK),
                     .bounds = bounds,
                     .chunks = chunks_of(bounds)};
}

bool nav_surface_copy(nav_memory *memory, surface *copy, const surface *source) {
    const void *regions = nav_shelf_ensure(memory, &source->regions);
    if (!regions) return false;
    *copy = (surface){.sites = tree_copy(&source->sites),
                      .bounds = source->bounds,
                      .chunks = source->chunks,
                      .regions = retain(regions),
                      .cheapened = source->cheapened,
                      .totals = source->totals,
                      .name = retain(source->name),
                      .hops = retain(source->hops),
                      .has_relief = source->has_relief,
                      .climb_cost = source->climb_cost,
                      .bake = retain(source->bake),
                      .undercuts = source->undercuts,
                      .has_short_cut = source->has_short_cut};
    return true;
}

void nav_surface_forget_regions(surface *map) {
    release(lazy_get(&map->regions));
    atomic_store_explicit(&map->regions, NULL, memory_order_relaxed);
}

void nav_surface_set_bake(surface *map, const struct bake_table *table) {
    release(map->bake);
    map->bake = retain(table);
    map->undercuts = 0;
    map->has_short_cut = false;
}

void nav_surface_destroy(surface *map) {
    release(map->bake);
    nav_surface_forget_regions(map);
    release(map->sites.root);
    release(map->name);
    release(map->hops);
}

static census census_of_site(const site *chunk) {
    census totals = chunk->cells->census;
    totals.bytes += sizeof *chunk + chunk->heights->census.bytes;
    if (chunk->terrain != chunk->cells) totals.bytes += chunk->terrain->census.bytes;
    if (chunk->exits) totals.bytes += sizeof *chunk->exits;
    totals.fenced = chunk->edges != &nav_no_edges;
    if (totals.fenced) totals.bytes += sizeof *chunk->edges;
    totals.one_way = chunk->edges->one_way;
    totals.max_climb = chunk->max_climb;
    return totals;
}

static census census_of_node(tree_node *node, int depth) {
    if (!node->written) return node->census;
    census totals = {.min_cost = INFINITY, .bytes = sizeof *node};
    for (int i = 0; i < TREE_FANOUT; i++) {
        void *child = node->children[i];
        if (!child) continue;
        census part = depth > 1 ? census_of_node(child, depth - 1) : census_of_site(child);
        totals.walkable += part.walkable;
        totals.corners += part.corners;
        totals.squares += part.squares;
        totals.min_cost = MIN(totals.min_cost, part.min_cost);
        totals.max_cost = MAX(totals.max_cost, part.max_cost);
        totals.max_climb = MAX(totals.max_climb, part.max_climb);
        totals.fenced |= part.fenced;
        totals.one_way |= part.one_way;
        totals.bytes += part.bytes;
    }
    node->written = false;
    return node->census = totals;
}

void nav_surface_take_census(surface *map) {
    map->totals = census_of_node(map->sites.root, map->sites.depth);
}

const char *nav_grid_profile(const nav_grid *grid, size_t index) {
    return index ? grid_surface(grid, (int)index)->name->id : "default";
}

int nav_find_profile(const nav_grid *grid, const char *name) {
    if (!name || !*name) return 0;
    for (int i = 0; i < grid->profile_count; i++)
        if (strcmp(nav_grid_profile(grid, (size_t)i), name) == 0) return i;
    return -1;
}

bool nav_add_profile(nav_grid *grid, const char *name) {
    surface *others =
        nav_realloc(grid->memory, grid->others, (size_t)grid->profile_count * sizeof *others);
    if (!others) return false;
    grid->others = others;
    surface *added = &others[grid->profile_count - 1];
    *added = nav_surface_create(&grid->def);
    added->cheapened = grid->tick;
    added->name = nav_record_create(grid->memory, sizeof(record), name);
    grid->profile_count += added->name != NULL;
    return added->name;
}

static bool drop_caches(nav_memory *memory, surface *map) {
    nav_surface_forget_regions(map);
    for (size_t i = 0; i < box_area(map->chunks); i++) {
        nav_cell chunk = box_cell(map->chunks, i);
        void **slot = nav_tree_slot(memory, &map->sites, chunk.col, chunk.row);
        site *bare = slot ? nav_site_copy_bare(memory, *slot, chunk) : NULL;
        if (!bare) return false;
        release(*slot);
        *slot = bare;
    }
    nav_surface_take_census(map);
    return true;
}

nav_grid *nav_grid_without_caches(const nav_grid *grid) {
    nav_grid *bare = nav_grid_copy(grid);
    for (int i = 0; bare && i < bare->profile_count; i++) {
        if (drop_caches(bare->memory, grid_surface(bare, i))) continue;
        release(bare);
        return NULL;
    }
    return bare;
}
