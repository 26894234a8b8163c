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

// Doubles the length of the stretches that it crosses at each turn.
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

nav_result nav_reach_from(nav_search *search, reachability *state, nav_cell start,
                          uint32_t *region) {
    grid_view *view = search_view(search);
    if (!is_directed(view->map)) {
        TRY(nav_regions_step(search));
        *region = nav_region_at(view, start);
        return NAV_OK;
    }
    if (!state->seeded) nav_reach_seed(view, state, start);
    *region = REGION_REACHED;
    return nav_reach_step(search, state);
}
