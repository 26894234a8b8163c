#include "moves/view.h"

#include "map/body_cache.h"

// Jump point search pays for each corner, and sweeps for each cell. They break even at about one
// corner in this many cells.
enum { CELLS_PER_CORNER = 9 };

typedef struct kept_object {
    struct kept_object *next;
    const void *object;
} kept_object;

// A sweep follows only a few bends in each pass, so jumps also win in passages one cell wide.
static bool suits_jumps(const profile_map *map, const grid_body *body) {
    const cell_stats *stats = &map->stats;
    bool is_cluttered = stats->corners > stats->walkable / CELLS_PER_CORNER;

    return has_one_cost(map) && body->rule != NAV_DIAGONAL_NEVER && !has_hexagons(map) &&
           (!is_cluttered || is_narrow(map));
}

void nav_view_open(grid_view *view, const nav_grid *grid, const grid_body *body) {
    nav_view_close(view);
    view->grid = grid;
    view->map = grid_map(grid, body->profile);
    view->body = *body;
    reader_open(&view->reader, view->map);
    view->suits_jumps = suits_jumps(view->map, body);
}

void nav_view_rewind(grid_view *view) {
    for (view_page *page = view->used_pages; page; page = page->next) *page->slot = NULL;
    view->used_pages = NULL;
    view->outside = (search_chunk){.source = &nav_wall_chunk, .masks = &nav_closed_masks};
    nav_arena_reset(&view->scratch, SIZE_MAX);
}

void nav_view_close(grid_view *view) {
    if (!view->grid) return;
    nav_view_rewind(view);
    for (kept_object *next; view->kept; view->kept = next) {
        next = view->kept->next;
        release(view->kept->object);
        nav_free(view->kept);
    }
    view->regions = NULL;
    view->labelled = 0;
    view->grid = NULL;
}

static const void *or_fallback(grid_view *view, const void *object, const lazy *fallback) {
    if (object) return object;
    *view->scratch.out_of_memory = true;
    return fallback ? lazy_get(fallback) : NULL;
}

const void *nav_view_keep(grid_view *view, const lazy *body_cache, const void *object) {
    nav_memory *memory = view->scratch.memory;
    if (object && body_cache && nav_body_cache_add(memory, body_cache, view->body.key, object)) {
        release(object);
        return object;
    }
    kept_object *kept = object ? nav_alloc(memory, sizeof *kept) : NULL;
    if (!kept) {
        release(object);
        return or_fallback(view, NULL, NULL);
    }
    *kept = (kept_object){view->kept, object};
    view->kept = kept;
    return object;
}

static const jump_table *add_jumps(grid_view *view, const move_masks *masks,
                                   const stencil *source) {
    *view->spent += 3000;
    return lazy_set(&masks->jumps, nav_jumps_create(view->scratch.memory, source));
}

// False if memory runs out. Otherwise the caller releases the stencil's `disc`.
static bool fill_stencil(grid_view *view, stencil *source, nav_cell chunk_pos,
                         disc_history before) {
    source->disc = NULL;
    if (view->body.kind == BODY_DISC &&
        !(source->disc = counted_create(view->scratch.memory, sizeof *source->disc, nav_free)))
        return false;
    *view->spent += nav_stencil_fill(source, &view->reader, &view->body, chunk_pos, before);
    return true;
}

static const move_masks *create_masks(grid_view *view, const map_chunk *chunk,
                                      const outdated_cache *outdated) {
    const move_masks *old = nav_body_cache_find(&outdated->cache, view->body.key);
    stencil source;
    if (!fill_stencil(view, &source, chunk->pos,
                      (disc_history){old ? old->disc : NULL, outdated->changed}))
        return NULL;
    const move_masks *masks = nav_masks_create(view->scratch.memory, &source, view->body.rule);
    if (masks && view->suits_jumps && !lazy_get(&masks->jumps)) add_jumps(view, masks, &source);
    release(source.disc);
    return masks;
}

// A follower's chunks do not keep track of walls as far away as such a body reaches.
static const move_masks *find_wide_masks(grid_view *view, const map_chunk *chunk) {
    static const outdated_cache none;
    const lazy *cache = nav_follower_wide_cache(view->scratch.memory, view->map, chunk);
    const move_masks *masks = cache ? nav_body_cache_find(cache, view->body.key) : NULL;
    if (!masks) masks = nav_view_keep(view, cache, cache ? create_masks(view, chunk, &none) : NULL);
    return masks ? masks : &nav_closed_masks;
}

static const move_masks *find_masks(grid_view *view, const map_chunk *chunk) {
    if (!chunk->cells->stats.walkable || view->body.kind == BODY_TOO_LARGE)
        return &nav_closed_masks;
    int level = 0;
    while (CACHE_REACH[level] < view->body.reach) level++;
    if (view->map->follower && CACHE_REACH[level] > FOLLOWER_HALO)
        return find_wide_masks(view, chunk);
    const move_masks *masks = nav_body_cache_find(&chunk->body_caches[level], view->body.key);
    if (!masks)
        masks = nav_view_keep(view, &chunk->body_caches[level],
                              create_masks(view, chunk, &chunk->outdated_caches[level]));
    return masks ? masks : &nav_closed_masks;
}

static view_page *page_of(grid_view *view, nav_cell chunk_pos) {
    view_page **slot = &view->pages[view_index(chunk_pos, VIEW_PAGE_SHIFT, VIEW_PAGES)];
    if (*slot || !(*slot = arena_take_zeroed(&view->scratch, sizeof **slot))) return *slot;
    (*slot)->slot = slot;
    (*slot)->next = view->used_pages;
    return view->used_pages = *slot;
}

search_chunk *nav_view_add_chunk(grid_view *view, nav_cell chunk_pos) {
    view_page *page = box_holds(view->map->chunks, chunk_pos) ? page_of(view, chunk_pos) : NULL;
    search_chunk *chunk = page ? arena_take(&view->scratch, sizeof *chunk) : NULL;
    if (!chunk) return &view->outside;
    const map_chunk *found = map_chunk_at(view->map, chunk_pos);
    *chunk = (search_chunk){
        .pos = chunk_pos, .source = found, .masks = find_masks(view, found), .tiles = {0}};
    *view->spent += 40;
    return page->chunks[view_index(chunk_pos, 0, VIEW_PAGE)] = chunk;
}

const jump_table *nav_view_jumps(grid_view *view, const search_chunk *chunk) {
    const jump_table *jumps = lazy_get(&chunk->masks->jumps);
    if (jumps) return jumps;
    stencil source;
    if (fill_stencil(view, &source, chunk->pos, (disc_history){.layout = chunk->masks->disc})) {
        jumps = add_jumps(view, chunk->masks, &source);
        release(source.disc);
    }
    return or_fallback(view, jumps, &nav_closed_masks.jumps);
}

const tiled_moves *nav_view_tiled_moves(grid_view *view, const search_chunk *chunk, bool backward) {
    const move_masks *masks = chunk->masks;
    const lazy *slot = &masks->tiled[backward && masks->entries];
    if (lazy_get(slot)) return lazy_get(slot);
    *view->spent += 1200;
    const tiled_moves *made =
        nav_tiled_moves_create(view->scratch.memory, masks_planes(masks, backward));
    return or_fallback(view, lazy_set(slot, made), &nav_closed_masks.tiled[0]);
}

const direction_table *nav_view_directions(grid_view *view, const search_chunk *chunk) {
    const lazy *slot = &chunk->masks->directions;
    if (lazy_get(slot)) return lazy_get(slot);
    *view->spent += 3000;
    const direction_table *made = nav_directions_create(view->scratch.memory, chunk->masks->moves);
    return or_fallback(view, lazy_set(slot, made), &nav_closed_masks.directions);
}

const label_table *nav_view_labels(grid_view *view, const search_chunk *chunk) {
    const lazy *slot = &chunk->masks->labels;
    if (lazy_get(slot)) return lazy_get(slot);
    *view->spent += 5000;
    return or_fallback(view, lazy_set(slot, nav_labels_create(view->scratch.memory, chunk->masks)),
                       &nav_closed_masks.labels);
}
