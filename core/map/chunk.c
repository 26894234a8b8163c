#include "map/chunk.h"

#include "map/body_cache.h"

#include <string.h>

const map_chunk nav_wall_chunk = {.terrain = &nav_wall_cells,
                                  .areas = &nav_wall_cells,
                                  .cells = &nav_wall_cells,
                                  .heights = &nav_no_floor,
                                  .edges = &nav_no_edges};

static void release_ground(map_chunk *chunk) {
    release(chunk->areas);
    release(chunk->obstacles.lists);
    release(chunk->heights);
    release(chunk->exits);
    release(chunk->edges);
}

static void retain_ground(map_chunk *chunk, const map_chunk *source) {
    chunk->areas = retain(source->areas);
    chunk->obstacles = (obstacle_set){retain(source->obstacles.lists), source->obstacles.effort};
    chunk->heights = retain(source->heights);
    chunk->exits = retain(source->exits);
    chunk->edges = retain(source->edges);
    chunk->max_climb = source->max_climb;
    memcpy(chunk->floor_shift, source->floor_shift, sizeof chunk->floor_shift);
}

void nav_chunk_share_ground(map_chunk *chunk, const map_chunk *followed) {
    release_ground(chunk);
    retain_ground(chunk, followed);
}

static void destroy_chunk(void *object) {
    map_chunk *old = object;
    release(old->terrain);
    release(old->cells);
    release(old->increases);
    release_ground(old);
    for (int i = 0; i < CACHE_LEVELS; i++) {
        release(lazy_get(&old->body_caches[i]));
        release(lazy_get(&old->outdated_caches[i].cache));
    }
    nav_free(old);
}

map_chunk *nav_chunk_copy_bare(nav_memory *memory, const map_chunk *source, nav_cell chunk_pos) {
    map_chunk *new = nav_alloc(memory, sizeof *new);
    if (!new) return NULL;
    *new = (map_chunk){.head = {1, destroy_chunk},
                       .pos = chunk_pos,

                       .terrain = retain(source->terrain),
                       .cells = retain(source->cells),
                       .increases = retain(source->increases)};
    retain_ground(new, source);
    return new;
}

map_chunk *nav_chunk_copy(nav_memory *memory, const map_chunk *source, nav_cell chunk_pos) {
    // Body caches are shared even while they are empty, so that what either chunk derives serves
    // both.
    for (int i = 0; i < CACHE_LEVELS && source->cells->stats.walkable; i++)
        if (!nav_body_cache_ensure(memory, &source->body_caches[i])) return NULL;
    map_chunk *new = nav_chunk_copy_bare(memory, source, chunk_pos);
    for (int i = 0; new &&i < CACHE_LEVELS; i++) {
        const outdated_cache *outdated = &source->outdated_caches[i];
        atomic_init(&new->body_caches[i], retain(lazy_get(&source->body_caches[i])));
        atomic_init(&new->outdated_caches[i].cache, retain(lazy_get(&outdated->cache)));
        new->outdated_caches[i].changed = outdated->changed;
    }
    return new;
}

// The first level has no discs that are slow to make.
static void drop_cache(map_chunk *chunk, int level, box changed) {
    outdated_cache *outdated = &chunk->outdated_caches[level];
    const void *dropped = lazy_get(&chunk->body_caches[level]);
    if (level && !nav_body_cache_is_empty(&chunk->body_caches[level])) {
        dropped = atomic_exchange_explicit(&outdated->cache, dropped, memory_order_relaxed);
        outdated->changed = (box){0};
    }
    outdated->changed = box_union(outdated->changed, changed);
    release(dropped);
    atomic_store_explicit(&chunk->body_caches[level], NULL, memory_order_relaxed);
}

void nav_chunk_drop_caches(map_chunk *chunk, box changed) {
    for (int i = 0; i < CACHE_LEVELS; i++)
        if (boxes_meet(box_grown(box_of_chunk(chunk->pos), CACHE_REACH[i]), changed))
            drop_cache(chunk, i, changed);
}

static uint64_t cells_between_heights(const map_chunk *chunk, const outline *shape, int y,
                                      uint64_t cells) {
    for (uint64_t left = cells; left;) {
        int x = take_bit(&left);
        float height = chunk_height(chunk, (nav_cell){x, y});
        if (!(height >= shape->min_height && height <= shape->max_height)) cells &= ~bit(x);
    }
    return cells;
}

box nav_chunk_cover(const map_chunk *chunk, const outline *shape, box area, uint64_t rows[CHUNK]) {
    int32_t east = chunk->floor_shift[0] * CHUNK, south = chunk->floor_shift[1] * CHUNK;
    box flat = box_overlap(shape->bounds, flat_area_of(chunk, area));
    if (box_is_empty(flat)) return (box){0};
    nav_outline_cover(shape, flat, rows);
    for (int32_t row = flat.y0; shape->has_heights && row < flat.y1; row++)
        rows[row & CHUNK_MASK] = cells_between_heights(chunk, shape, row, rows[row & CHUNK_MASK]);
    return (box){flat.x0 + east, flat.y0 + south, flat.x1 + east, flat.y1 + south};
}

// Lays a cost on cells of a row, where no obstacle has laid a higher one.
static bool lay_cost(nav_memory *memory, map_chunk *chunk, int y, uint64_t mask, uint64_t laid,
                     float cost) {
    for (uint64_t contested = mask & laid; contested;) {
        int x = take_bit(&contested);
        if (cells_cost(chunk->cells, x, y) > cost) mask &= ~bit(x);
    }
    return nav_cells_paint(memory, &chunk->cells, y, mask & chunk->terrain->open[y], cost);
}

// Paints the obstacles that carry a cost, and collects the cells under the others.
static bool lay_obstacles(nav_memory *memory, map_chunk *chunk, const area_costs *costs,
                          uint64_t blocked[CHUNK]) {
    uint64_t laid[CHUNK] = {0}, covered[CHUNK];
    obstacle_cursor near = nav_obstacles_near(&chunk->obstacles, chunk->dirty);
    for (const obstacle *item; (item = nav_obstacles_next(&near));) {
        box area = nav_chunk_cover(chunk, &item->outline, chunk->dirty, covered);
        float cost = cost_in_area(costs, item->area, item->cost);
        for (int32_t row = area.y0; row < area.y1; row++) {
            int y = row & CHUNK_MASK;
            if (cost != 0 && !lay_cost(memory, chunk, y, covered[y], laid[y], cost)) return false;
            if (cost == 0)
                blocked[y] |= covered[y];
            else
                laid[y] |= covered[y];
        }
    }
    return true;
}

bool nav_chunk_compose(nav_memory *memory, map_chunk *chunk, bool has_relief,
                       const area_costs *costs) {
    nav_cells_seal(memory, &chunk->terrain);
    uint64_t blocked[CHUNK] = {0}, any_water = 0;
    for (int y = 0; has_relief && y < CHUNK; y++)
        any_water |= blocked[y] = chunk->terrain->open[y] & ~chunk->heights->open[y];
    if (!chunk->obstacles.lists && !any_water) {
        release(chunk->cells);
        chunk->cells = retain(chunk->terrain);
        return true;
    }
    box bounds = box_of_chunk(chunk->pos);
    int from = chunk->dirty.y0 - bounds.y0, to = chunk->dirty.y1 - bounds.y0;
    uint64_t span = bit_span(chunk->dirty.x0 - bounds.x0, chunk->dirty.x1 - bounds.x0);
    for (int y = from; y < to; y++)
        if (!nav_cells_copy(memory, &chunk->cells, y, span, chunk->terrain)) return false;
    if (!lay_obstacles(memory, chunk, costs, blocked)) return false;
    for (int y = from; y < to; y++)
        if (!nav_cells_paint(memory, &chunk->cells, y, blocked[y], 0)) return false;
    nav_cells_seal(memory, &chunk->cells);
    return true;
}

bool nav_chunk_log_increases(nav_memory *memory, map_chunk *chunk, increase_kind kind,
                             const uint64_t rows[CHUNK], uint64_t edit_number, uint64_t horizon) {
    size_t old_count = chunk->increases ? chunk->increases->count : 0, most = old_count;
    for (int y = 0; y < CHUNK; y++) most += rows[y] != 0;
    increase_log *log =
        counted_create(memory, sizeof *log + most * sizeof(cost_increase), nav_free);
    if (!log) return false;
    log->count = 0;
    for (size_t i = 0; i < old_count; i++) {
        cost_increase kept = chunk->increases->items[i];
        if (kept.kind == kind) kept.cells &= ~rows[kept.row];
        if (kept.cells && kept.edit_number > horizon) log->items[log->count++] = kept;
    }
    for (int y = 0; y < CHUNK; y++)
        if (rows[y]) log->items[log->count++] = (cost_increase){edit_number, rows[y], y, kind};
    release(chunk->increases);
    chunk->increases = log;
    return true;
}

void nav_chunk_dearer_cells(const map_chunk *chunk, increase_kind kinds, uint64_t edit_number,
                            uint64_t rows[CHUNK]) {
    memset(rows, 0, CHUNK * sizeof *rows);
    for (size_t i = chunk->increases ? chunk->increases->count : 0; i-- > 0;) {
        const cost_increase *entry = &chunk->increases->items[i];
        if (entry->edit_number <= edit_number) break;
        if (entry->kind & kinds) rows[entry->row] |= entry->cells;
    }
}

// Adds an obstacle's cells within `dirty` to `taken`, and says whether any was there already.
static bool claim_cells(const obstacle *item, const map_chunk *chunk, uint64_t taken[CHUNK]) {
    uint64_t covered[CHUNK], clash = 0;
    box area = nav_chunk_cover(chunk, &item->outline, chunk->dirty, covered);
    for (int32_t row = area.y0; row < area.y1; row++) {
        clash |= taken[row & CHUNK_MASK] & covered[row & CHUNK_MASK];
        taken[row & CHUNK_MASK] |= covered[row & CHUNK_MASK];
    }
    return clash;
}

bool nav_chunk_has_overlap(const map_chunk *chunk, uint64_t edit_number, bool has_relief) {
    if (!chunk->obstacles.lists) return false;
    uint64_t taken[CHUNK];
    for (int y = 0; y < CHUNK; y++)
        taken[y] = ~chunk->terrain->open[y] | (has_relief ? ~chunk->heights->open[y] : 0);
    obstacle_cursor older = nav_obstacles_near(&chunk->obstacles, chunk->dirty), newer = older;
    for (const obstacle *item; (item = nav_obstacles_next(&older));)
        if (item->edit_number != edit_number) claim_cells(item, chunk, taken);
    for (const obstacle *item; (item = nav_obstacles_next(&newer));)
        if (item->edit_number == edit_number && claim_cells(item, chunk, taken)) return true;
    return false;
}
