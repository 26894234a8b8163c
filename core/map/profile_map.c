// Profile maps: copying them, their totals, and finding them by name.
#include "map/body_cache.h"
#include "map/grid.h"

#include <string.h>

profile_map nav_map_create(const nav_grid_def *def) {
    nav_cell first = def->first_cell;
    box bounds = {first.col, first.row, first.col + def->cols, first.row + def->rows};
    nav_point unit = frame_of(def).unit;
    return (profile_map){
        .chunk_tree = nav_tree_create((MAX(def->cols, def->rows) + 2 * CHUNK - 2) / CHUNK),
        .bounds = bounds,
        .chunks = chunks_of(bounds),
        .layout = {def->layout, {unit.x / def->cell_size, unit.y / def->cell_size}}};
}

bool nav_map_copy(nav_memory *memory, profile_map *copy, const profile_map *source) {
    const void *regions = nav_body_cache_ensure(memory, &source->regions);
    if (!regions) return false;
    *copy = (profile_map){.chunk_tree = tree_copy(&source->chunk_tree),
                          .bounds = source->bounds,
                          .chunks = source->chunks,
                          .layout = source->layout,
                          .regions = retain(regions),
                          .last_cheaper_edit = source->last_cheaper_edit,
                          .stats = source->stats,
                          .name = retain(source->name),
                          .links = retain(source->links),
                          .floors = retain(source->floors),
                          .has_relief = source->has_relief,
                          .climb_cost = source->climb_cost,
                          .bake = retain(source->bake),
                          .cheaper_cell_count = source->cheaper_cell_count,
                          .has_cheaper_link = source->has_cheaper_link};
    return true;
}

void nav_map_drop_regions(profile_map *map) {
    release(lazy_get(&map->regions));
    atomic_store_explicit(&map->regions, NULL, memory_order_relaxed);
}

void nav_map_set_bake(profile_map *map, const bake_handle *bake) {
    release(map->bake);
    map->bake = retain(bake);
    map->cheaper_cell_count = 0;
    map->has_cheaper_link = false;
}

void nav_map_destroy(profile_map *map) {
    release(map->bake);
    nav_map_drop_regions(map);
    release(lazy_get(&map->cheap_ground));
    release(map->chunk_tree.root);
    release(map->name);
    release(map->links);
    release(map->floors);
}

static cell_stats stats_of_chunk(const map_chunk *chunk) {
    cell_stats stats = chunk->cells->stats;
    stats.bytes += sizeof *chunk + chunk->heights->stats.bytes + chunk->areas->stats.bytes;
    if (chunk->terrain != chunk->cells) stats.bytes += chunk->terrain->stats.bytes;
    if (chunk->exits) stats.bytes += sizeof *chunk->exits;
    stats.has_shut_sides = chunk->edges != &nav_no_edges;
    if (stats.has_shut_sides) stats.bytes += sizeof *chunk->edges;
    stats.one_way = chunk->edges->one_way;
    stats.max_climb = chunk->max_climb;
    return stats;
}

static void add_stats(cell_stats *stats, cell_stats part) {
    stats->walkable += part.walkable;
    stats->corners += part.corners;
    stats->squares += part.squares;
    stats->min_cost = MIN(stats->min_cost, part.min_cost);
    stats->max_cost = MAX(stats->max_cost, part.max_cost);
    stats->max_climb = MAX(stats->max_climb, part.max_climb);
    stats->has_shut_sides |= part.has_shut_sides;
    stats->one_way |= part.one_way;
    stats->bytes += part.bytes;
}

static cell_stats stats_of_node(tree_node *node, int depth) {
    _Static_assert(sizeof(cell_stats) <= sizeof node->summary, "a node must hold its statistics");
    cell_stats stats = {.min_cost = INFINITY, .bytes = sizeof *node};
    if (!node->written) {
        memcpy(&stats, node->summary, sizeof stats);
        return stats;
    }
    for (int i = 0; i < TREE_FANOUT; i++) {
        void *child = node->children[i];
        if (!child) continue;
        cell_stats part = depth > 1 ? stats_of_node(child, depth - 1) : stats_of_chunk(child);
        add_stats(&stats, part);
    }
    node->written = false;
    memcpy(node->summary, &stats, sizeof stats);
    return stats;
}

void nav_map_update_stats(profile_map *map) {
    map->stats = stats_of_node(map->chunk_tree.root, map->chunk_tree.depth);
}

// The summaries under `node` are up to date, so this writes nothing.
static cell_stats overlaid_stats(void *node, void *own, int depth) {
    if (!depth) return stats_of_chunk(own ? own : node);
    if (!own) return stats_of_node(node, depth);
    cell_stats stats = {.min_cost = INFINITY};
    for (int i = 0; i < TREE_FANOUT; i++) {
        void *child = node ? ((tree_node *)node)->children[i] : NULL;
        void *own_child = ((tree_node *)own)->children[i];
        if (child || own_child) add_stats(&stats, overlaid_stats(child, own_child, depth - 1));
    }
    return stats;
}

cell_stats nav_overlaid_stats(const tree *chunks, const tree *own_chunks) {
    return overlaid_stats(chunks->root, own_chunks->root, chunks->depth);
}

static size_t bytes_of_own_chunk(const tree *chunks, const map_chunk *own) {
    const map_chunk *followed = tree_get(chunks, own->pos.col, own->pos.row);
    size_t bytes = sizeof *own;
    if (!followed || own->terrain != followed->terrain) bytes += own->terrain->stats.bytes;
    if (own->cells != own->terrain && (!followed || own->cells != followed->cells))
        bytes += own->cells->stats.bytes;
    return bytes;
}

// A node that an edit did not write is shared, and keeps its total.
static size_t bytes_of_own_node(const tree *chunks, tree_node *node, int depth) {
    if (!node->written) return node->summary[0];
    size_t bytes = sizeof *node;
    for (int i = 0; i < TREE_FANOUT; i++)
        if (node->children[i])
            bytes += depth > 1 ? bytes_of_own_node(chunks, node->children[i], depth - 1)
                               : bytes_of_own_chunk(chunks, node->children[i]);
    node->written = false;
    return node->summary[0] = bytes;
}

size_t nav_own_chunks_bytes(const tree *chunks, const tree *own_chunks) {
    return own_chunks->root ? bytes_of_own_node(chunks, own_chunks->root, own_chunks->depth) : 0;
}

const char *nav_grid_profile(const nav_grid *grid, size_t index) {
    if (index >= FIRST_FOLLOWER)
        return follower_name(grid_follower(grid, (int)index - FIRST_FOLLOWER));
    return index ? grid_map(grid, (int)index)->name->id : "default";
}

int nav_find_profile(const nav_grid *grid, const char *name) {
    if (!name || !*name) return 0;
    for (int i = 0; i < grid->profile_count; i++)
        if (strcmp(nav_grid_profile(grid, (size_t)i), name) == 0) return i;
    int index = nav_followers_find(&grid->followers, name);
    return index < 0 ? -1 : FIRST_FOLLOWER + index;
}

// On several floors there is nowhere to go but the ground, so every map has the relief.
static profile_map empty_map_for(const nav_grid *grid) {
    const profile_map *ground = &grid->default_map;
    nav_grid_def stored = grid->def;
    stored.cols = ground->bounds.x1 - ground->bounds.x0;
    stored.rows = ground->bounds.y1 - ground->bounds.y0;
    profile_map map = nav_map_create(&stored);
    if (!ground->floors) return map;
    map.floors = ground->floors;
    map.has_relief = true;
    map.climb_cost = ground->climb_cost;
    return map;
}

bool nav_add_profile(nav_grid *grid, const char *name) {
    profile_map *other_maps = nav_realloc(grid->memory, grid->other_maps,
                                          (size_t)grid->profile_count * sizeof *other_maps);
    if (!other_maps) return false;
    grid->other_maps = other_maps;
    profile_map *added = &other_maps[grid->profile_count - 1];
    *added = empty_map_for(grid);
    added->last_cheaper_edit = grid->edit_number;
    added->name = nav_record_create(grid->memory, sizeof(record), name);
    if (!added->name) return false;
    retain(added->floors);
    grid->profile_count++;
    return true;
}

static bool drop_chunk_caches(nav_memory *memory, tree *chunks, box extent) {
    for (size_t i = 0; i < box_area(extent); i++) {
        nav_cell chunk_pos = box_cell(extent, i);
        if (!tree_get(chunks, chunk_pos.col, chunk_pos.row)) continue;
        void **slot = nav_tree_slot(memory, chunks, chunk_pos.col, chunk_pos.row);
        map_chunk *bare = slot ? nav_chunk_copy_bare(memory, *slot, chunk_pos) : NULL;
        if (!bare) return false;
        release(*slot);
        *slot = bare;
    }
    return true;
}

static bool drop_caches(nav_grid *grid) {
    for (int i = 0; i < grid->profile_count; i++) {
        profile_map *map = grid_map(grid, i);
        nav_map_drop_regions(map);
        if (!drop_chunk_caches(grid->memory, &map->chunk_tree, map->chunks)) return false;
        nav_map_update_stats(map);
    }
    for (int i = 0; i < follower_count(&grid->followers); i++) {
        follower *item = nav_followers_own(grid->memory, &grid->followers, i);
        if (!item || !drop_chunk_caches(grid->memory, &item->own_chunks, item->extent))
            return false;
        item->bytes = nav_own_chunks_bytes(&grid->default_map.chunk_tree, &item->own_chunks);
    }
    return !grid->followers.list || nav_followers_renew_caches(grid->memory, &grid->followers);
}

nav_grid *nav_grid_without_caches(const nav_grid *grid) {
    nav_grid *bare = nav_grid_copy(grid);
    if (!bare || drop_caches(bare)) return bare;
    release(bare);
    return NULL;
}
