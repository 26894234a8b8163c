#include "sweep/sweep.h"

void nav_sweep_set_unit(tile_sweep *sweep, nav_simd simd, float usual_cost, int64_t octile_weight) {
    const profile_map *map = sweep->view->map;
    sweep->unit = (double)(OCTILE_STRAIGHT * octile_weight) / usual_cost;
    sweep->scales[0] = (float)(OCTILE_STRAIGHT * octile_weight) / usual_cost;
    sweep->scales[1] = (float)(octile_diagonal(map) * octile_weight) / usual_cost;
    sweep->climb_scale = is_sloped(map) ? (float)(map->climb_cost * sweep->unit) : 0;
    double dearest = MAX(map->stats.max_cost * M_SQRT2 + map->stats.max_climb * map->climb_cost,
                         map->links ? map->links->max_cost : 0);
    if (1.001 * dearest * sweep->unit >= (double)sweep->kernel->range)
        sweep->kernel = nav_sweep_kernel(simd, true);
    sweep->limit = sweep->kernel->unreached;
    // A float may round a large weight down.
    sweep->octile_weight = octile_weight - (octile_weight >> 20) - (octile_weight > 1024);
    sweep->max_octile = (int64_t)sweep->kernel->range / octile_weight;
}

void nav_sweep_init(tile_sweep *sweep, nav_search *search, bool wide) {
    grid_view *view = search_view(search);
    const profile_map *map = view->map;
    *sweep = (tile_sweep){
        .view = view,
        .kernel = nav_sweep_kernel(search->simd, wide),
        .octile_diagonal =
            view->body.rule == NAV_DIAGONAL_NEVER ? 2 * OCTILE_STRAIGHT : octile_diagonal(map),
        .irregular = view->body.kind == BODY_DISC || map->stats.has_shut_sides || is_sloped(map),
        .cuts_corners = view->body.rule != NAV_DIAGONAL_NO_CORNER_CUTTING,
        .level_weights = arena_take(&view->scratch, 2 * TILE_CELLS * sizeof(uint64_t)),
        .best = UINT64_MAX,
    };
    nav_sweep_set_unit(sweep, search->simd, map->stats.min_cost, OCTILE_WEIGHT);
}

sweep_tile *nav_sweep_tile(tile_sweep *sweep, nav_cell cell) {
    grid_view *view = sweep->view;
    search_chunk *chunk = chunk_with_goals(view, sweep->goals, cell);
    sweep_tile **slot = &chunk->tiles[tile_number(cell.col, cell.row)];
    if (chunk == &view->outside) return NULL;
    if (*slot) return *slot;
    sweep_tile *tile =
        arena_take(&view->scratch, sizeof *tile + sweep->kernel->lane_size * 4 * TILE);
    if (!tile || !ARRAY_PUSH(&view->scratch, &sweep->tiles, tile)) return NULL;
    nav_cell first = tile_start(cell);
    // Copying it is faster than gcc's way to clear one.
    static const sweep_tile blank = {.key = UINT64_MAX};
    memcpy(tile, &blank, sizeof blank);
    tile->first = first;
    tile->chunk = chunk;
    if (sweep->store.find) tile->distances = (void *)sweep->store.find(sweep->store.context, first);
    sweep->kernel->load_edges(tile);
    return *slot = tile;
}

bool nav_sweep_claim(tile_sweep *sweep, sweep_tile *tile) {
    if (tile->owned) return true;
    size_t size = TILE_CELLS * sweep->kernel->lane_size;
    void *own = sweep->store.claim ? sweep->store.claim(sweep->store.context, tile->first)
                                   : arena_take(&sweep->view->scratch, size);
    if (!own) {
        *sweep->view->scratch.out_of_memory = true;
        return false;
    }
    if (!tile->distances) memcpy(own, sweep->kernel->unreached_tile, size);
    tile->distances = own;
    return tile->owned = true;
}

sweep_tile *nav_sweep_peek(tile_sweep *sweep) {
    for (; sweep->queue.count; heap_pop(&sweep->queue)) {
        heap_entry top = sweep->queue.items[0];
        sweep_tile *tile = (sweep_tile *)(uintptr_t)top.value;
        if (top.key == tile->key) return top.key < sweep->best ? tile : NULL;
    }
    return NULL;
}

uint64_t nav_sweep_climb(const tile_sweep *sweep, nav_cell from, nav_cell to) {
    return weigh(read_climb(&sweep->view->reader, from, to), sweep->climb_scale);
}

static void offer_link(tile_sweep *sweep, const sweep_tile *tile, const directed_link *link,
                       int entry) {
    const sweep_kernel *kernel = sweep->kernel;
    nav_cell from = link->ends[entry], to = link->ends[!entry];
    uint64_t offer = lane_at(kernel, tile->distances, index_in_tile(from.col, from.row)) +
                     link_weight(link, sweep->unit);
    sweep_tile *next =
        offer < sweep->limit && view_stands(sweep->view, to) ? nav_sweep_tile(sweep, to) : NULL;
    int index = index_in_tile(to.col, to.row);
    if (!next || (next->distances && lane_at(kernel, next->distances, index) <= offer)) return;
    if (!nav_sweep_claim(sweep, next)) return;
    set_lane(kernel, next->distances, index, offer);
    sweep_queue(sweep, next, offer + sweep_estimate(sweep, to));
}

void nav_sweep_prefetch(const tile_sweep *sweep, const sweep_tile *tile) {
    const cell_block *block = tile->chunk->source->cells;
    if (block->form == CELLS_BYTES)
        prefetch(block->costs + index_in_chunk(tile->first.col, tile->first.row), TILE_CELLS + 63);
    prefetch(tile->edges, 4 * TILE * sizeof(uint32_t));
    if (tile->distances) prefetch(tile->distances, TILE_CELLS * sweep->kernel->lane_size);
}

void nav_sweep_prefetch_queued(const tile_sweep *sweep) {
    const heap_entry *next = sweep->queue.items;
    if (sweep->queue.count < 3) return;
    nav_sweep_prefetch(sweep, (const sweep_tile *)(uintptr_t)next[0].value);
    for (int i = 1; i < 3; i++)
        prefetch((const sweep_tile *)(uintptr_t)next[i].value, sizeof(sweep_tile));
}

void nav_sweep_visit(tile_sweep *sweep, sweep_tile *tile) {
    if (!sweep->level_weights || (!tile->owned && !nav_sweep_claim(sweep, tile))) return;
    if (sweep->bound.table) tile->border = tile_border_at(sweep->bound.table, tile->first);
    sweep->kernel->visit(sweep, tile);
    int entry = sweep->forward ? LINK_FROM : LINK_TO;
    EACH_LINK(link, sweep->view->map->links, entry, tile->first, TILE_CELLS) {
        offer_link(sweep, tile, link, entry);
    }
}
