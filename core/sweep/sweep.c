#include "sweep/sweep.h"

void nav_sweep_init(sweep *state, nav_search *search, bool wide) {
    view *scene = &search->view;
    const surface *map = scene->map;
    const census *totals = surface_census(map);
    *state = (sweep){
        .scene = scene,
        .kernel = nav_sweep_kernel(search->simd, wide),
        .scales = {SWEEP_STRAIGHT / totals->min_cost, SWEEP_DIAGONAL / totals->min_cost},
        .least_diagonal =
            scene->walker.rule == NAV_DIAGONAL_NEVER ? 2 * SWEEP_STRAIGHT : SWEEP_DIAGONAL,
        .climb_scale = is_sloped(map) ? (float)(map->climb_cost * sweep_unit(map)) : 0,
        .irregular = scene->walker.kind == BODY_DISC || totals->fenced || is_sloped(map),
        .cuts_corners = scene->walker.rule != NAV_DIAGONAL_NO_CORNER_CUTTING,
        .best = UINT64_MAX,
    };
    double dearest = MAX(totals->max_cost * M_SQRT2 + totals->max_climb * map->climb_cost,
                         map->hops ? map->hops->max_cost : 0);
    if (1.001 * dearest * sweep_unit(map) >= (double)state->kernel->range)
        state->kernel = nav_sweep_kernel(search->simd, true);
    state->limit = state->kernel->unreached;
}

tile *nav_sweep_tile(sweep *state, nav_cell cell) {
    view *scene = state->scene;
    plot *part = view_plot(scene, chunk_of(cell));
    tile **slot = &part->tiles[tile_number(cell.col, cell.row)];
    if (part == &scene->outside) return NULL;
    if (*slot) return *slot;
    if (state->target && !part->prepared) nav_aim_mark(state->target, scene, part);
    part->prepared = true;
    tile *square =
        arena_take(&scene->scratch, sizeof *square + state->kernel->lane_size * 4 * TILE);
    if (!square || !ARRAY_PUSH(&scene->scratch, &state->tiles, square)) return NULL;
    nav_cell first = tile_start(cell);
    static const tile blank = {.key =
                                   UINT64_MAX}; // copying it is faster than gcc's way to clear one
    memcpy(square, &blank, sizeof blank);
    square->first = first;
    square->part = part;
    if (state->store.find)
        square->distances = (void *)state->store.find(state->store.context, first);
    state->kernel->load_edges(square);
    return *slot = square;
}

bool nav_sweep_claim(sweep *state, tile *square) {
    if (square->owned) return true;
    size_t size = TILE_CELLS * state->kernel->lane_size;
    void *own = state->store.claim ? state->store.claim(state->store.context, square->first)
                                   : arena_take(&state->scene->scratch, size);
    if (!own) {
        *state->scene->scratch.starved = true;
        return false;
    }
    if (!square->distances) memcpy(own, state->kernel->unreached_tile, size);
    square->distances = own;
    return square->owned = true;
}

tile *nav_sweep_peek(sweep *state) {
    for (; state->queue.count; heap_pop(&state->queue)) {
        heap_entry top = state->queue.items[0];
        tile *square = (tile *)(uintptr_t)top.value;
        if (top.key == square->key) return top.key < state->best ? square : NULL;
    }
    return NULL;
}

uint64_t nav_sweep_climb(const sweep *state, nav_cell from, nav_cell to) {
    return weigh(read_climb(&state->scene->cursor, from, to), state->climb_scale);
}

static void offer_hop(sweep *state, const tile *square, const hop *jump, int entry) {
    const sweep_kernel *kernel = state->kernel;
    nav_cell from = jump->ends[entry], to = jump->ends[!entry];
    uint64_t offer = lane_at(kernel, square->distances, index_in_tile(from.col, from.row)) +
                     hop_weight(jump, sweep_unit(state->scene->map));
    tile *next =
        offer < state->limit && view_stands(state->scene, to) ? nav_sweep_tile(state, to) : NULL;
    int index = index_in_tile(to.col, to.row);
    if (!next || (next->distances && lane_at(kernel, next->distances, index) <= offer)) return;
    if (!nav_sweep_claim(state, next)) return;
    set_lane(kernel, next->distances, index, offer);
    sweep_queue(state, next, offer + sweep_estimate(state, to));
}

void nav_sweep_prefetch(const sweep *state, const tile *square) {
    const cell_block *block = square->part->site->cells;
    if (block->form == CELLS_BYTES)
        prefetch(block->costs + index_in_chunk(square->first.col, square->first.row),
                 TILE_CELLS + 63);
    prefetch(square->edges, 4 * TILE * sizeof(uint32_t));
    if (square->distances) prefetch(square->distances, TILE_CELLS * state->kernel->lane_size);
}

void nav_sweep_prefetch_queued(const sweep *state) {
    const heap_entry *next = state->queue.items;
    if (state->queue.count < 3) return;
    nav_sweep_prefetch(state, (const tile *)(uintptr_t)next[0].value);
    for (int i = 1; i < 3; i++) prefetch((const tile *)(uintptr_t)next[i].value, sizeof(tile));
}

void nav_sweep_visit(sweep *state, tile *square) {
    if (!square->owned && !nav_sweep_claim(state, square)) return;
    if (state->bound.table) square->rim = rim_at(state->bound.table, square->first);
    state->kernel->visit(state, square);
    int entry = state->forward ? HOP_FROM : HOP_TO;
    EACH_HOP(jump, state->scene->map->hops, entry, square->first, TILE_CELLS) {
        offer_hop(state, square, jump, entry);
    }
}
