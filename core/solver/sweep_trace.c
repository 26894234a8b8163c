// From any reached cell, some neighbour or link has a distance that is less by just the weight of
// the step between them. Following those leads to the seed by a cheapest route.
#include "solver/sweep_trace.h"

static uint64_t distance_in(const tile_sweep *sweep, const search_chunk *chunk, nav_cell cell) {
    const sweep_tile *tile = chunk->tiles[tile_number(cell.col, cell.row)];
    if (!tile || !tile->distances) return sweep->kernel->unreached;
    return lane_at(sweep->kernel, tile->distances, index_in_tile(cell.col, cell.row));
}

// The distance of the neighbour in `direction` if it accounts for that of `cell`, else UINT64_MAX.
ALWAYS_INLINE uint64_t descend(const tile_sweep *sweep, const search_chunk *own, nav_cell cell,
                               uint64_t distance, int direction) {
    uint64_t moves = masks_planes(own->masks, sweep->forward)[direction][cell.row & CHUNK_MASK];
    if (!has_bit(moves, cell.col & CHUNK_MASK)) return UINT64_MAX;
    nav_cell next = stepped(cell, direction), entered = sweep->forward ? cell : next;
    const search_chunk *chunk = view_chunk(sweep->view, chunk_of(next));
    const cell_block *block = (sweep->forward ? own : chunk)->source->cells;
    float cost = cells_open_cost(block, index_in_chunk(entered.col, entered.row));
    uint64_t there = distance_in(sweep, chunk, next);
    uint64_t weight = weigh(cost, sweep->scales[direction & 1]);
    if (sweep->climb_scale > 0)
        weight += nav_sweep_climb(sweep, sweep->forward ? next : cell, entered);
    return there + weight <= distance ? there : UINT64_MAX;
}

// The same for as many steps straight on as stay within the tile. Returns the distance there.
ALWAYS_INLINE uint64_t descend_within(const tile_sweep *sweep, const search_chunk *own,
                                      nav_cell *at, uint64_t distance, int direction) {
    const uint64_t *moves = masks_planes(own->masks, sweep->forward)[direction];
    const cell_block *block = own->source->cells;
    int number = tile_number(at->col, at->row), dx = DX[direction], dy = DY[direction];
    const void *lanes = own->tiles[number]->distances;
    float scale = sweep->scales[direction & 1];
    int col = at->col, row = at->row, stride = dy * TILE + dx, index = index_in_tile(col, row);
    int entered = number * TILE_CELLS + (sweep->forward ? 0 : stride);
    for (; !(((col ^ (col + dx)) | (row ^ (row + dy))) & ~TILE_MASK);
         col += dx, row += dy, index += stride) {
        uint64_t there = lane_at(sweep->kernel, lanes, index + stride);
        if (!has_bit(moves[row & CHUNK_MASK], col & CHUNK_MASK) ||
            there + weigh(cells_open_cost(block, entered + index), scale) > distance)
            break;
        distance = there;
    }
    *at = (nav_cell){col, row};
    return distance;
}

// Takes the link that accounts for the distance where no step does, and returns that at its end.
static uint64_t descend_link(nav_search *search, sweep_trace *state, uint64_t distance) {
    const tile_sweep *sweep = state->sweep;
    int end = sweep->forward ? LINK_TO : LINK_FROM;
    EACH_LINK(link, sweep->view->map->links, end, state->at, 1) {
        nav_cell next = link->ends[!end];
        uint64_t there = distance_in(sweep, view_chunk(sweep->view, chunk_of(next)), next);
        if (there + link_weight(link, sweep->unit) > distance) continue;
        nav_route_extend(&search->scratch, state->route, state->at = next, link);
        return there;
    }
    return 0; // only when memory has run out
}

// The order in which a walk tries to turn, in eighths.
static const int TURNS[DIRECTIONS] = {0, 1, -1, 2, -2, 3, -3, 4};

// As `trace_squares`. On hexagons the step that keeps a heading differs from line to line.
static nav_result trace_hexagons(nav_search *search, sweep_trace *state) {
    const tile_sweep *sweep = state->sweep;
    nav_layout layout = sweep->view->map->layout.kind;
    uint64_t distance = distance_in(sweep, view_chunk(sweep->view, chunk_of(state->at)), state->at);
    while (distance) {
        nav_cell at = state->at;
        const search_chunk *own = view_chunk(sweep->view, chunk_of(at));
        uint64_t there = UINT64_MAX;
        int direction = 0;
        for (int turn = 0; turn < DIRECTIONS && there == UINT64_MAX; turn++) {
            direction = step_for(layout, at, turned(state->heading, TURNS[turn]));
            there = descend(sweep, own, at, distance, direction);
        }
        if (there != UINT64_MAX) {
            state->heading = heading_of(layout, at, direction);
            state->at = stepped(at, direction);
            nav_route_extend(&search->scratch, state->route, state->at, NULL);
        }
        distance = there != UINT64_MAX ? there : descend_link(search, state, distance);
        if (spend(search, 20)) return NAV_PENDING;
    }
    if (sweep->forward) nav_route_reverse(state->route);
    return NAV_OK;
}

// Walks down the distances to the seed, and turns only when it must.
static nav_result trace_squares(nav_search *search, sweep_trace *state) {
    const tile_sweep *sweep = state->sweep;
    cell_route *route = state->route;
    uint64_t distance = distance_in(sweep, view_chunk(sweep->view, chunk_of(state->at)), state->at);
    while (distance) {
        nav_cell at = state->at;
        const search_chunk *own = view_chunk(sweep->view, chunk_of(at));
        if (sweep->climb_scale == 0 && !search->out_of_memory)
            distance = descend_within(sweep, own, &at, distance, state->heading);
        state->at = at;
        if (!distance) break;
        uint64_t there = UINT64_MAX;
        int turn = 0;
        for (; turn < DIRECTIONS && there == UINT64_MAX; turn++)
            there = descend(sweep, own, at, distance, turned(state->heading, TURNS[turn]));
        if (turn > 1) nav_route_extend(&search->scratch, route, at, NULL);
        if (there != UINT64_MAX) {
            state->heading = turned(state->heading, TURNS[turn - 1]);
            state->at = stepped(at, state->heading);
        }
        distance = there != UINT64_MAX ? there : descend_link(search, state, distance);
        if (spend(search, 50)) return NAV_PENDING;
    }
    nav_route_extend(&search->scratch, route, state->at, NULL);
    if (sweep->forward) nav_route_reverse(route);
    return NAV_OK;
}

void nav_trace_begin(nav_search *search, sweep_trace *state, const tile_sweep *sweep, nav_cell end,
                     cell_route *route) {
    *state = (sweep_trace){sweep, route, end, EAST};
    nav_route_extend(&search->scratch, route, end, NULL);
}

nav_result nav_trace_step(nav_search *search, sweep_trace *state) {
    return has_hexagons(state->sweep->view->map) ? trace_hexagons(search, state)
                                                 : trace_squares(search, state);
}
