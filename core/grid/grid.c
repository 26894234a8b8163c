#include "grid/grid.h"

#include "base/shelf.h"

nav_grid_def nav_grid_defaults(void) {
    return (nav_grid_def){.cell_size = 1, .revision = 1};
}

static void destroy_grid(void *object) {
    nav_grid *grid = object;
    release(grid->ground.sites.root);
    release(lazy_get(&grid->ground.regions));
    registry_clear(&grid->obstacles);
    registry_clear(&grid->targets);
    nav_free(grid);
}

nav_grid *nav_grid_create_empty(nav_memory *memory, const nav_grid_def *def) {
    nav_grid *grid = nav_alloc_zeroed(memory, 1, sizeof *grid);
    if (!grid) return NULL;
    counted_init(&grid->head, destroy_grid);
    grid->memory = memory;
    grid->def = *def;
    nav_cell first = def->first_cell;
    grid->ground.bounds = (box){first.col, first.row, first.col + def->cols, first.row + def->rows};
    grid->ground.chunks = chunks_of(grid->ground.bounds);
    grid->ground.sites = nav_tree_create((MAX(def->cols, def->rows) + 2 * CHUNK - 2) / CHUNK);
    return grid;
}

nav_grid *nav_grid_copy(const nav_grid *source) {
    const void *regions = nav_shelf_ensure(source->memory, &source->ground.regions);
    nav_grid *grid = regions ? nav_grid_create_empty(source->memory, &source->def) : NULL;
    if (!grid) return NULL;
    grid->tick = source->tick;
    grid->ground.sites = tree_copy(&source->ground.sites);
    grid->ground.cheapened = source->ground.cheapened;
    atomic_init(&grid->ground.regions, retain(regions));
    grid->obstacles = registry_copy(&source->obstacles);
    grid->targets = registry_copy(&source->targets);
    return grid;
}

nav_grid *nav_grid_clone(const nav_grid *grid, uint64_t revision, uint64_t epoch) {
    nav_grid *clone = nav_grid_copy(grid);
    if (!clone) return NULL;
    clone->def.revision = revision;
    clone->def.epoch = epoch;
    clone->ground.cheapened = clone->tick; // earlier revisions of this history are unknown
    return clone;
}

nav_grid *nav_grid_retain(const nav_grid *grid) {
    return retain(grid);
}

void nav_grid_release(const nav_grid *grid) {
    release(grid);
}

const nav_grid_def *nav_grid_definition(const nav_grid *grid) {
    return &grid->def;
}

static census census_of_site(const site *chunk) {
    census totals = chunk->cells->census;
    totals.bytes += sizeof *chunk;
    if (chunk->terrain != chunk->cells) totals.bytes += chunk->terrain->census.bytes;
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
        totals.min_cost = MIN(totals.min_cost, part.min_cost);
        totals.max_cost = MAX(totals.max_cost, part.max_cost);
        totals.bytes += part.bytes;
    }
    node->written = false;
    return node->census = totals;
}

void nav_surface_take_census(surface *map) {
    census_of_node(map->sites.root, map->sites.depth);
}

nav_grid_stats nav_grid_statistics(const nav_grid *grid) {
    const census *totals = surface_census(&grid->ground);
    return (nav_grid_stats){
        .walkable = totals->walkable,
        .bytes = sizeof *grid + totals->bytes,
        .obstacles = grid->obstacles.count,
        .targets = grid->targets.count,
        .min_cost = totals->walkable ? totals->min_cost : 0,
        .max_cost = totals->max_cost,
    };
}

float nav_grid_cost(const nav_grid *grid, nav_cell cell) {
    return cells_cost(site_at(&grid->ground, chunk_of(cell))->cells, cell.col, cell.row);
}

nav_cell nav_grid_cell_at(const nav_grid *grid, nav_point point) {
    return cell_holding(from_world(grid, point));
}

nav_point nav_grid_centre(const nav_grid *grid, nav_cell cell) {
    return to_world(grid, centre_of(cell));
}

static void list_obstacle(void *context, const void *entry) {
    nav_obstacle **next = context;
    const obstacle *item = entry;
    *(*next)++ = (nav_obstacle){item->record.id, item->shape, item->cost};
}

void nav_grid_obstacles(const nav_grid *grid, nav_obstacle *obstacles) {
    nav_registry_each(&grid->obstacles, list_obstacle, &obstacles);
}

static void list_target(void *context, const void *entry) {
    nav_target **next = context;
    *(*next)++ = ((const target_record *)entry)->target;
}

void nav_grid_targets(const nav_grid *grid, nav_target *targets) {
    nav_registry_each(&grid->targets, list_target, &targets);
}
