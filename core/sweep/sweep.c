#include "sweep/sweep.h"

void nav_sweep_init(sweep *state, nav_search *search, bool wide) {
    view *scene = &search->view;
    const census *totals = surface_census(scene->map);
    *state = (sweep){
        .scene = scene,
        .kernel = nav_sweep_kernel(search->simd, wide),
        .scales = {SWEEP_STRAIGHT / totals->min_cost, SWEEP_DIAGONAL / totals->min_cost},
        .least_diagonal =
            scene->walker.rule == NAV_DIAGONAL_NEVER ? 2 * SWEEP_STRAIGHT : SWEEP_DIAGONAL,
        .best = UINT64_MAX,
    };
    if (weigh(totals->max_cost, state->scales[1]) >= state->kernel->range)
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
    nav_cell first = {cell.col & ~TILE_MASK, cell.row & ~TILE_MASK};
    *square = (tile){.first = first, .part = part, .key = UINT64_MAX};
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
