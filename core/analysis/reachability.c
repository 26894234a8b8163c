#include "analysis/reachability.h"

// Adds the cells of a row whose bit 0 is the cell `first`.
static void add_cells(grid_view *view, reachability *state, nav_cell first, uint64_t cells) {
    search_chunk *chunk = cells ? view_chunk(view, chunk_of(first)) : NULL;
    if (!chunk || !(cells &= chunk->masks->stands[first.row & CHUNK_MASK])) return;
    if (!chunk->reached &&
        !(chunk->reached = arena_take_zeroed(&view->scratch, CHUNK * sizeof cells)))
        return;
    uint64_t *row = &chunk->reached[first.row & CHUNK_MASK];
    if (!(cells & ~*row)) return;
    *row |= cells;
    if (!chunk->pending) chunk->pending = ARRAY_PUSH(&view->scratch, &state->pending, chunk);
}

void nav_reach_seed(grid_view *view, reachability *state, nav_cell cell) {
    state->seeded = true;
    add_cells(view, state, (nav_cell){cell.col & ~CHUNK_MASK, cell.row},
              bit(cell.col & CHUNK_MASK));
}

// Spreads cells along a row by its moves east and west. Each round goes twice as far as the last.
static uint64_t spread_along(uint64_t cells, uint64_t east, uint64_t west) {
    for (int by = 1; by < CHUNK; by *= 2) {
        cells |= (cells & east) << by | (cells & west) >> by;
        east &= east >> by;
        west &= west << by;
    }
    return cells;
}

static uint64_t shifted(uint64_t cells, int dx) {
    return dx > 0 ? cells << 1 : dx < 0 ? cells >> 1 : cells;
}

static void flood_chunk(search_chunk *chunk, move_planes moves) {
    uint64_t *rows = chunk->reached;
    for (uint64_t waiting = ALL_BITS; waiting;) {
        int y = take_bit(&waiting);
        rows[y] = spread_along(rows[y], moves[EAST][y], moves[WEST][y]);
        for (int direction = 0; direction < DIRECTIONS && rows[y]; direction++) {
            int next = y + DY[direction];
            if (next == y || next < 0 || next >= CHUNK) continue;
            uint64_t added = shifted(rows[y] & moves[direction][y], DX[direction]) & ~rows[next];
            rows[next] |= added;
            if (added) waiting |= bit(next);
        }
    }
}

static void spill_over(grid_view *view, reachability *state, const search_chunk *chunk,
                       move_planes moves) {
    box area = box_of_chunk(chunk->pos);
    for (int direction = 0; direction < DIRECTIONS; direction++)
        for (int y = 0; y < CHUNK; y++) {
            uint64_t leaving = chunk->reached[y] & moves[direction][y];
            int dx = DX[direction];
            nav_cell first = {area.x0, area.y0 + y + DY[direction]};
            if (!box_holds(area, first)) add_cells(view, state, first, shifted(leaving, dx));
            first.col += dx * CHUNK;
            if (dx)
                add_cells(view, state, first,
                          dx > 0 ? leaving >> CHUNK_MASK : leaving << CHUNK_MASK);
        }
}

nav_result nav_reach_step(nav_search *search, reachability *state) {
    grid_view *view = search_view(search);
    int end = state->backward ? LINK_TO : LINK_FROM;
    while (state->pending.count) {
        search_chunk *chunk = state->pending.items[--state->pending.count];
        chunk->pending = false;
        state->flooded++;
        move_planes moves = masks_planes(chunk->masks, state->backward);
        flood_chunk(chunk, moves);
        spill_over(view, state, chunk, moves);
        nav_cell first = {chunk->pos.col * CHUNK, chunk->pos.row * CHUNK};
        EACH_LINK(link, view->map->links, end, first, CHUNK_CELLS) {
            if (is_reached(view, link->ends[end])) nav_reach_seed(view, state, link->ends[!end]);
        }
        if (spend(search, 4000)) return NAV_PENDING;
    }
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}

uint32_t nav_kept_reach(grid_view *view, nav_cell start) {
    size_t index = box_index(view->map->chunks, chunk_of(start));
    int y = start.row & CHUNK_MASK;
    for (uint32_t i = 0; i < KEPT_REACH_SETS; i++) {
        const reach_set *kept = lazy_get(&nav_kept_reach_sets(view)[i]);
        if (kept && has_bit(kept->chunks[index].onward[y] & kept->chunks[index].back[y],
                            start.col & CHUNK_MASK))
            return REGION_KEPT + i;
    }
    return 0;
}

// Moves the cells of a finished flood into the set that is being made, which clears them.
static nav_result move_cells(nav_search *search, reachability *state) {
    grid_view *view = search_view(search);
    while (state->moved < box_area(view->map->chunks)) {
        search_chunk *chunk = view_chunk(view, box_cell(view->map->chunks, state->moved));
        __auto_type own = &state->making->chunks[state->moved++];
        uint64_t *rows = state->backward ? own->back : own->onward;
        for (int y = 0; y < CHUNK; y++) rows[y] = chunk->reached ? chunk->reached[y] : 0;
        chunk->reached = NULL;
        if (spend(search, 100)) return NAV_PENDING;
    }
    return NAV_OK;
}

static bool is_worth_keeping(grid_view *view, const reachability *state) {
    return state->flooded > box_area(view->map->chunks) / 2 &&
           !lazy_get(&nav_kept_reach_sets(view)[KEPT_REACH_SETS - 1]);
}

// Follows the flood from `start` with one back to it, and offers both to the regions.
static nav_result keep_flood(nav_search *search, reachability *state, nav_cell start) {
    grid_view *view = search_view(search);
    size_t size = sizeof(reach_set) + box_area(view->map->chunks) * sizeof *state->making->chunks;
    if (!state->making)
        state->making =
            (reach_set *)nav_view_keep(view, NULL, counted_create(search->memory, size, nav_free));
    if (!state->making) return NAV_NO_MEMORY;
    if (!state->backward) {
        TRY(move_cells(search, state));
        state->backward = true;
        state->moved = 0;
        nav_reach_seed(view, state, start);
    }
    TRY(nav_reach_step(search, state));
    TRY(move_cells(search, state));
    if (search->out_of_memory) return NAV_NO_MEMORY;
    for (int i = 0; i < KEPT_REACH_SETS && !nav_kept_reach(view, start); i++)
        lazy_set(&nav_kept_reach_sets(view)[i], retain(state->making));
    return NAV_OK;
}

// If other tasks take the last places first, the flood is made once more.
static nav_result find_directed_reach(nav_search *search, reachability *state, nav_cell start) {
    grid_view *view = search_view(search);
    while (state->seeded || !(state->region = nav_kept_reach(view, start))) {
        if (!state->seeded) nav_reach_seed(view, state, start);
        if (!state->making) TRY(nav_reach_step(search, state));
        if (!state->making && !is_worth_keeping(view, state)) {
            state->region = REGION_REACHED;
            break;
        }
        TRY(keep_flood(search, state, start));
        *state = (reachability){0};
    }
    return NAV_OK;
}

nav_result nav_reach_from(nav_search *search, reachability *state, nav_cell start,
                          uint32_t *region) {
    grid_view *view = search_view(search);
    TRY(nav_regions_step(search));
    if (is_directed(view->map) && !state->region) TRY(find_directed_reach(search, state, start));
    *region = is_directed(view->map) ? state->region : nav_region_at(view, start);
    return NAV_OK;
}
