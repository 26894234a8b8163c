#include "body/reach.h"

// Adds the cells of a row whose bit 0 is the cell `first`.
static void add_cells(view *scene, reach *state, nav_cell first, uint64_t cells) {
    plot *part = cells ? view_plot(scene, chunk_of(first)) : NULL;
    if (!part || !(cells &= part->passage->stands[first.row & CHUNK_MASK])) return;
    if (!part->reached &&
        !(part->reached = arena_take_zeroed(&scene->scratch, CHUNK * sizeof cells)))
        return;
    uint64_t *row = &part->reached[first.row & CHUNK_MASK];
    if (!(cells & ~*row)) return;
    *row |= cells;
    if (!part->pending) part->pending = ARRAY_PUSH(&scene->scratch, &state->pending, part);
}

void nav_reach_seed(view *scene, reach *state, nav_cell cell) {
    state->seeded = true;
    add_cells(scene, state, (nav_cell){cell.col & ~CHUNK_MASK, cell.row},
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

static void flood_chunk(plot *part, move_planes moves) {
    uint64_t *rows = part->reached;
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

static void spill_over(view *scene, reach *state, const plot *part, move_planes moves) {
    box area = box_of_chunk(part->chunk);
    for (int direction = 0; direction < DIRECTIONS; direction++)
        for (int y = 0; y < CHUNK; y++) {
            uint64_t leaving = part->reached[y] & moves[direction][y];
            int dx = DX[direction];
            nav_cell first = {area.x0, area.y0 + y + DY[direction]};
            if (!box_holds(area, first)) add_cells(scene, state, first, shifted(leaving, dx));
            first.col += dx * CHUNK;
            if (dx)
                add_cells(scene, state, first,
                          dx > 0 ? leaving >> CHUNK_MASK : leaving << CHUNK_MASK);
        }
}

nav_result nav_reach_step(nav_search *search, reach *state) {
    view *scene = &search->view;
    int end = state->backward ? HOP_TO : HOP_FROM;
    while (state->pending.count) {
        plot *part = state->pending.items[--state->pending.count];
        part->pending = false;
        move_planes moves = passage_planes(part->passage, state->backward);
        flood_chunk(part, moves);
        spill_over(scene, state, part, moves);
        nav_cell first = {part->chunk.col * CHUNK, part->chunk.row * CHUNK};
        EACH_HOP(jump, scene->map->hops, end, first, CHUNK_CELLS) {
            if (is_reached(scene, jump->ends[end])) nav_reach_seed(scene, state, jump->ends[!end]);
        }
        if (spend(search, 4000)) return NAV_PENDING;
    }
    return search->starved ? NAV_NO_MEMORY : NAV_OK;
}

nav_result nav_reach_from(nav_search *search, reach *state, nav_cell start, uint32_t *region) {
    view *scene = &search->view;
    if (!is_directed(scene->map)) {
        TRY(nav_regions_step(search));
        *region = nav_region_at(scene, start);
        return NAV_OK;
    }
    if (!state->seeded) nav_reach_seed(scene, state, start);
    *region = REGION_REACHED;
    return nav_reach_step(search, state);
}
