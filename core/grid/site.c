#include "grid/site.h"

#include "base/shelf.h"

#include <string.h>

const site nav_wall_site = {.terrain = &nav_wall_cells,
                            .cells = &nav_wall_cells,
                            .heights = &nav_no_floor,
                            .edges = &nav_no_edges};

static void destroy_site(void *object) {
    site *old = object;
    release(old->terrain);
    release(old->cells);
    release(old->obstacles.lists);
    release(old->rises);
    release(old->heights);
    release(old->exits);
    release(old->edges);
    for (int i = 0; i < SHELVES; i++) release(lazy_get(&old->shelves[i]));
    nav_free(old);
}

site *nav_site_copy_bare(nav_memory *memory, const site *source, nav_cell chunk) {
    site *new = nav_alloc(memory, sizeof *new);
    if (!new) return NULL;
    *new = (site){.head = {1, destroy_site},
                  .chunk = chunk,
                  .terrain = retain(source->terrain),
                  .cells = retain(source->cells),
                  .obstacles = {retain(source->obstacles.lists), source->obstacles.effort},
                  .heights = retain(source->heights),
                  .exits = retain(source->exits),
                  .edges = retain(source->edges),
                  .max_climb = source->max_climb,
                  .rises = retain(source->rises)};
    return new;
}

site *nav_site_copy(nav_memory *memory, const site *source, nav_cell chunk) {
    // Shelves are shared even while they are empty, so that what either site derives serves both.
    for (int i = 0; i < SHELVES && source->cells->census.walkable; i++)
        if (!nav_shelf_ensure(memory, &source->shelves[i])) return NULL;
    site *new = nav_site_copy_bare(memory, source, chunk);
    for (int i = 0; new &&i < SHELVES; i++)
        atomic_init(&new->shelves[i], retain(lazy_get(&source->shelves[i])));
    return new;
}

void nav_site_forget(site *own, box changed) {
    for (int i = 0; i < SHELVES; i++)
        if (boxes_meet(box_grown(box_of_chunk(own->chunk), SHELF_REACH[i]), changed)) {
            release(lazy_get(&own->shelves[i]));
            atomic_store_explicit(&own->shelves[i], NULL, memory_order_relaxed);
        }
}

// Lays a cost on cells of a row, where no obstacle has laid a higher one.
static bool lay_cost(nav_memory *memory, site *own, int y, uint64_t mask, uint64_t laid,
                     float cost) {
    for (uint64_t contested = mask & laid; contested;) {
        int x = take_bit(&contested);
        if (cells_cost(own->cells, x, y) > cost) mask &= ~bit(x);
    }
    return nav_cells_paint(memory, &own->cells, y, mask & own->terrain->open[y], cost);
}

// Paints the obstacles that carry a cost, and collects the cells under the others.
static bool lay_obstacles(nav_memory *memory, site *own, uint64_t blocked[CHUNK]) {
    uint64_t laid[CHUNK] = {0}, covered[CHUNK];
    obstacle_cursor near = nav_obstacles_near(&own->obstacles, own->dirty);
    for (const obstacle *item; (item = nav_obstacles_next(&near));) {
        box area = box_overlap(item->outline.bounds, own->dirty);
        if (box_is_empty(area)) continue;
        nav_outline_cover(&item->outline, area, covered);
        for (int32_t row = area.y0; row < area.y1; row++) {
            int y = row & CHUNK_MASK;
            if (item->cost != 0 && !lay_cost(memory, own, y, covered[y], laid[y], item->cost))
                return false;
            (item->cost == 0 ? blocked : laid)[y] |= covered[y];
        }
    }
    return true;
}

bool nav_site_compose(nav_memory *memory, site *own, bool has_relief) {
    nav_cells_seal(memory, &own->terrain);
    uint64_t blocked[CHUNK] = {0}, any_water = 0;
    for (int y = 0; has_relief && y < CHUNK; y++)
        any_water |= blocked[y] = own->terrain->open[y] & ~own->heights->open[y];
    if (!own->obstacles.lists && !any_water) {
        release(own->cells);
        own->cells = retain(own->terrain);
        return true;
    }
    box chunk = box_of_chunk(own->chunk);
    int from = own->dirty.y0 - chunk.y0, to = own->dirty.y1 - chunk.y0;
    uint64_t span = bit_span(own->dirty.x0 - chunk.x0, own->dirty.x1 - chunk.x0);
    for (int y = from; y < to; y++)
        if (!nav_cells_copy(memory, &own->cells, y, span, own->terrain)) return false;
    if (!lay_obstacles(memory, own, blocked)) return false;
    for (int y = from; y < to; y++)
        if (!nav_cells_paint(memory, &own->cells, y, blocked[y], 0)) return false;
    nav_cells_seal(memory, &own->cells);
    return true;
}

bool nav_site_log_rises(nav_memory *memory, site *own, rise_kind kind, const uint64_t rows[CHUNK],
                        uint64_t tick, uint64_t horizon) {
    size_t old_count = own->rises ? own->rises->count : 0, most = old_count;
    for (int y = 0; y < CHUNK; y++) most += rows[y] != 0;
    rise_log *log = counted_create(memory, sizeof *log + most * sizeof(rise), nav_free);
    if (!log) return false;
    log->count = 0;
    for (size_t i = 0; i < old_count; i++) {
        rise kept = own->rises->items[i];
        if (kept.kind == kind) kept.cells &= ~rows[kept.row];
        if (kept.cells && kept.tick > horizon) log->items[log->count++] = kept;
    }
    for (int y = 0; y < CHUNK; y++)
        if (rows[y]) log->items[log->count++] = (rise){tick, rows[y], y, kind};
    release(own->rises);
    own->rises = log;
    return true;
}

void nav_site_risen(const site *chunk, rise_kind kinds, uint64_t tick, uint64_t rows[CHUNK]) {
    memset(rows, 0, CHUNK * sizeof *rows);
    for (size_t i = chunk->rises ? chunk->rises->count : 0; i-- > 0;) {
        const rise *entry = &chunk->rises->items[i];
        if (entry->tick <= tick) break;
        if (entry->kind & kinds) rows[entry->row] |= entry->cells;
    }
}

// Adds an obstacle's cells within `limit` to `taken`, and says whether any was there already.
static bool claim_cells(const obstacle *item, box limit, uint64_t taken[CHUNK]) {
    uint64_t covered[CHUNK], clash = 0;
    box area = box_overlap(item->outline.bounds, limit);
    if (box_is_empty(area)) return false;
    nav_outline_cover(&item->outline, area, covered);
    for (int32_t row = area.y0; row < area.y1; row++) {
        clash |= taken[row & CHUNK_MASK] & covered[row & CHUNK_MASK];
        taken[row & CHUNK_MASK] |= covered[row & CHUNK_MASK];
    }
    return clash;
}

bool nav_site_is_crowded(const site *chunk, uint64_t tick, bool has_relief) {
    if (!chunk->obstacles.lists) return false;
    uint64_t taken[CHUNK];
    for (int y = 0; y < CHUNK; y++)
        taken[y] = ~chunk->terrain->open[y] | (has_relief ? ~chunk->heights->open[y] : 0);
    obstacle_cursor older = nav_obstacles_near(&chunk->obstacles, chunk->dirty), newer = older;
    for (const obstacle *item; (item = nav_obstacles_next(&older));)
        if (item->tick != tick) claim_cells(item, chunk->dirty, taken);
    for (const obstacle *item; (item = nav_obstacles_next(&newer));)
        if (item->tick == tick && claim_cells(item, chunk->dirty, taken)) return true;
    return false;
}
