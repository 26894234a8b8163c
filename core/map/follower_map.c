// A follower as searches read it.
#include "map/grid.h"

#include <sched.h>
#include <stddef.h>
#include <string.h>

enum { MAP_EMPTY, MAP_FILLING, MAP_READY };

// Filling a map cannot fail, so the room for it is there beforehand.
typedef struct follower_maps {
    atomic_uchar states[NAV_MAX_FOLLOWING_PROFILES];
    int count;
    profile_map items[];
} follower_maps;

follower_maps *nav_follower_maps_create(nav_memory *memory, int count) {
    follower_maps *maps = nav_alloc(memory, sizeof *maps + (size_t)count * sizeof *maps->items);
    if (!maps) return NULL;
    memset(maps, 0, sizeof *maps);
    maps->count = count;
    return maps;
}

void nav_follower_maps_destroy(follower_maps *maps) {
    for (int i = 0; maps && i < maps->count; i++)
        if (atomic_load_explicit(&maps->states[i], memory_order_acquire) == MAP_READY)
            release(lazy_get(&maps->items[i].cheap_ground));
    nav_free(maps);
}

uint64_t nav_follower_last_cheaper_edit(const nav_grid *grid, const follower *item) {
    uint64_t of_default = grid->default_map.last_cheaper_edit;
    return MAX(of_default > item->known_until ? of_default : item->last_cheaper_edit,
               grid->first_edit);
}

static void fill(const nav_grid *grid, int index, profile_map *map) {
    const follower *item = grid_follower(grid, index);
    memset(map, 0, sizeof *map);
    memcpy(map, &grid->default_map, offsetof(profile_map, regions));
    map->name = &item->costs->record;
    map->last_cheaper_edit = nav_follower_last_cheaper_edit(grid, item);
    map->cheaper_cell_count += item->extra_cheaper_cells;
    map->follower = item;
    map->follower_cache = &grid->followers.caches->items[index];
    map->shared_regions =
        item->own_chunks.root ? &map->follower_cache->regions : &grid->default_map.regions;
    if (item->own_chunks.root) map->stats = nav_overlaid_stats(&map->chunk_tree, &item->own_chunks);
}

// Filling takes microseconds, so a thread that comes second waits for the first.
profile_map *nav_follower_map(const nav_grid *grid, int index) {
    follower_maps *maps = grid->followers.maps;
    atomic_uchar *state = &maps->states[index];
    while (atomic_load_explicit(state, memory_order_acquire) != MAP_READY) {
        if (!atomic_compare_exchange_strong(state, &(unsigned char){MAP_EMPTY}, MAP_FILLING)) {
            sched_yield();
            continue;
        }
        fill(grid, index, &maps->items[index]);
        atomic_store_explicit(state, MAP_READY, memory_order_release);
    }
    return &maps->items[index];
}

typedef struct {
    counted head;
    size_t count;
    lazy items[];
} chunk_caches;

static void destroy_chunk_caches(void *object) {
    chunk_caches *old = object;
    for (size_t i = 0; i < old->count; i++) release(lazy_get(&old->items[i]));
    nav_free(old);
}

const lazy *nav_follower_wide_cache(nav_memory *memory, const profile_map *map,
                                    const map_chunk *chunk) {
    if (!boxes_meet(box_grown(box_of_cell(chunk->pos), 1), map->follower->extent))
        return &chunk->body_caches[CACHE_LEVELS - 1];
    const chunk_caches *caches = lazy_get(&map->follower_cache->wide_masks);
    if (!caches) {
        size_t count = box_area(map->chunks);
        chunk_caches *made = nav_alloc_zeroed(memory, 1, sizeof *made + count * sizeof(lazy));
        if (!made) return NULL;
        counted_init(&made->head, destroy_chunk_caches);
        made->count = count;
        caches = lazy_set(&map->follower_cache->wide_masks, made);
    }
    return &caches->items[box_index(map->chunks, chunk->pos)];
}

typedef struct {
    const profile_map *before, *after;
    tree_visitor *visit;
    void *context;
    bool is_of_own_chunks;
} comparison;

static const map_chunk *own_chunk_of(const profile_map *map, nav_cell chunk_pos) {
    return map->follower ? follower_own_chunk(map->follower, chunk_pos) : NULL;
}

// A place where either map has a chunk of its own is visited once, with the own chunks.
static void visit_place(void *context, const void *before, const void *after) {
    const comparison *both = context;
    nav_cell pos = ((const map_chunk *)(before ? before : after))->pos;
    bool is_own = own_chunk_of(both->before, pos) || own_chunk_of(both->after, pos);
    if (is_own == both->is_of_own_chunks)
        both->visit(both->context, map_chunk_at(both->before, pos), map_chunk_at(both->after, pos));
}

void nav_maps_compare(const profile_map *before, const profile_map *after, tree_visitor *visit,
                      void *context) {
    if (!before->follower && !after->follower) {
        nav_tree_compare(&before->chunk_tree, &after->chunk_tree, visit, context);
        return;
    }
    comparison both = {before, after, visit, context, false};
    nav_tree_compare(&before->chunk_tree, &after->chunk_tree, visit_place, &both);
    const tree none = {NULL, after->chunk_tree.depth};
    both.is_of_own_chunks = true;
    nav_tree_compare(before->follower ? &before->follower->own_chunks : &none,
                     after->follower ? &after->follower->own_chunks : &none, visit_place, &both);
}
