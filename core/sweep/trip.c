// A trip sweeps backward from its goal if it may, which needs no costs from beyond a tile.
#include "sweep/trip.h"

static void start_sweep(nav_search *search, sweep_trip *state, bool wide) {
    trip *run = state->run;
    sweep *engine = &state->sweep;
    nav_sweep_init(engine, search, wide);
    engine->forward = !may_run_backward(run) || nav_landmarks_way(engine->scene, run) == FORWARD;
    const aim *target = engine->forward ? run->target : nav_aim_homeward(engine->scene, run);
    engine->target = nav_aim_over_hops(engine->scene, target, engine->forward ? HOP_FROM : HOP_TO,
                                       SWEEP_STRAIGHT, engine->least_diagonal);
    nav_aim_over_landmarks(engine->scene, target, engine->forward, &engine->bound);
    // Weights are rounded, so this is a little generous. The caller trims the route.
    double limit = run->max_cost * (1 + 1e-4) * sweep_unit(engine->scene->map) + 1;
    if (limit < (double)engine->kernel->range) engine->limit = (uint64_t)limit;

    nav_cell seed = engine->forward ? run->start : run->target->goals[0].cell;
    tile *square = nav_sweep_tile(engine, seed);
    if (!square || !nav_sweep_claim(engine, square)) return;
    set_lane(engine->kernel, square->distances, index_in_tile(seed.col, seed.row), 0);
    sweep_queue(engine, square, 0);
}

void nav_sweep_trip_begin(nav_search *search, sweep_trip *state, trip *run) {
    state->run = run;
    state->tracing = false;
    state->heading = EAST;
    start_sweep(search, state, false);
}

static uint64_t distance_in(const sweep *engine, const plot *part, nav_cell cell) {
    const tile *square = part->tiles[tile_number(cell.col, cell.row)];
    if (!square || !square->distances) return engine->kernel->unreached;
    return lane_at(engine->kernel, square->distances, index_in_tile(cell.col, cell.row));
}

// The reached cell that is nearest to the goal, and the cheapest of those.
static nav_cell nearest_reached(const sweep_trip *state) {
    const sweep *engine = &state->sweep;
    nav_cell best = state->run->start;
    double least = nav_aim_distance(engine->target, best);
    double budget = with_rounding(state->run->max_cost) * sweep_unit(engine->scene->map);
    uint64_t cheapest = 0;
    for (size_t i = engine->tiles.count; i-- > 0;) {
        const tile *square = engine->tiles.items[i];
        nav_cell middle = {square->first.col + TILE / 2, square->first.row + TILE / 2};
        if (!square->distances ||
            sqrt(nav_aim_distance(engine->target, middle)) > sqrt(least) + TILE)
            continue;
        for (int k = 0; k < TILE_CELLS; k++) {
            uint64_t cost = lane_at(engine->kernel, square->distances, k);
            if (cost >= engine->limit || (double)cost > budget) continue;
            nav_cell cell = {square->first.col + k % TILE, square->first.row + k / TILE};
            double distance = nav_aim_distance(engine->target, cell);
            if (distance > least || (distance == least && cost >= cheapest)) continue;
            least = distance;
            cheapest = cost;
            best = cell;
        }
    }
    return best;
}

static nav_result run_sweep(nav_search *search, sweep_trip *state) {
    sweep *engine = &state->sweep;
    trip *run = state->run;
    run->end = TRIP_STOPPED;
    for (tile *square; (square = nav_sweep_peek(engine));) {
        if (run->expanded == run->max_expanded) return NAV_OK;
        run->expanded++;
        sweep_pop(engine, square);
        nav_sweep_visit(engine, square);
        if (engine->overflowed && run->expanded < run->max_expanded) {
            nav_view_rewind(&search->view);
            start_sweep(search, state, true);
        }
        if (trip_spend(search, run, VISIT_EFFORT)) return NAV_PENDING;
    }
    run->end = engine->best == UINT64_MAX ? TRIP_EXHAUSTED : TRIP_ARRIVED;
    return NAV_OK;
}

// The distance of the neighbour in `direction` if it accounts for that of `cell`, else UINT64_MAX.
ALWAYS_INLINE uint64_t descend(const sweep *engine, const plot *own, nav_cell cell,
                               uint64_t distance, int direction) {
    uint64_t moves =
        passage_planes(own->passage, engine->forward)[direction][cell.row & CHUNK_MASK];
    if (!has_bit(moves, cell.col & CHUNK_MASK)) return UINT64_MAX;
    nav_cell next = stepped(cell, direction), entered = engine->forward ? cell : next;
    const plot *part = view_plot(engine->scene, chunk_of(next));
    const cell_block *block = (engine->forward ? own : part)->site->cells;
    float cost = cells_open_cost(block, index_in_chunk(entered.col, entered.row));
    uint64_t there = distance_in(engine, part, next);
    uint64_t weight = weigh(cost, engine->scales[direction & 1]);
    if (engine->climb_scale > 0)
        weight += nav_sweep_climb(engine, engine->forward ? next : cell, entered);
    return there + weight <= distance ? there : UINT64_MAX;
}

// The same for as many steps straight on as stay within the tile. Returns the distance there.
ALWAYS_INLINE uint64_t descend_within(const sweep *engine, const plot *own, nav_cell *at,
                                      uint64_t distance, int direction) {
    const uint64_t *moves = passage_planes(own->passage, engine->forward)[direction];
    const cell_block *block = own->site->cells;
    int number = tile_number(at->col, at->row), dx = DX[direction], dy = DY[direction];
    const void *lanes = own->tiles[number]->distances;
    float scale = engine->scales[direction & 1];
    int col = at->col, row = at->row, stride = dy * TILE + dx, index = index_in_tile(col, row);
    int entered = number * TILE_CELLS + (engine->forward ? 0 : stride);
    for (; !(((col ^ (col + dx)) | (row ^ (row + dy))) & ~TILE_MASK);
         col += dx, row += dy, index += stride) {
        uint64_t there = lane_at(engine->kernel, lanes, index + stride);
        if (!has_bit(moves[row & CHUNK_MASK], col & CHUNK_MASK) ||
            there + weigh(cells_open_cost(block, entered + index), scale) > distance)
            break;
        distance = there;
    }
    *at = (nav_cell){col, row};
    return distance;
}

// Takes the hop that accounts for the distance where no step does, and returns that at its end.
static uint64_t descend_hop(nav_search *search, sweep_trip *state, uint64_t distance) {
    const sweep *engine = &state->sweep;
    int end = engine->forward ? HOP_TO : HOP_FROM;
    EACH_HOP(jump, engine->scene->map->hops, end, state->at, 1) {
        nav_cell next = jump->ends[!end];
        uint64_t there = distance_in(engine, view_plot(engine->scene, chunk_of(next)), next);
        if (there + hop_weight(jump, sweep_unit(engine->scene->map)) > distance) continue;
        nav_route_extend(&search->scratch, &state->run->way, state->at = next, jump);
        return there;
    }
    return 0; // only when memory has run out
}

// Walks down the distances to the seed, and turns only when it must.
static nav_result trace(nav_search *search, sweep_trip *state) {
    static const int TURNS[DIRECTIONS] = {0, 1, -1, 2, -2, 3, -3, 4};
    const sweep *engine = &state->sweep;
    route *way = &state->run->way;
    uint64_t distance =
        distance_in(engine, view_plot(engine->scene, chunk_of(state->at)), state->at);
    while (distance) {
        nav_cell at = state->at;
        const plot *own = view_plot(engine->scene, chunk_of(at));
        if (engine->climb_scale == 0 && !search->starved)
            distance = descend_within(engine, own, &at, distance, state->heading);
        state->at = at;
        if (!distance) break;
        uint64_t there = UINT64_MAX;
        int turn = 0;
        for (; turn < DIRECTIONS && there == UINT64_MAX; turn++)
            there = descend(engine, own, at, distance, turned(state->heading, TURNS[turn]));
        if (turn > 1) nav_route_extend(&search->scratch, way, at, NULL);
        if (there != UINT64_MAX) {
            state->heading = turned(state->heading, TURNS[turn - 1]);
            state->at = stepped(at, state->heading);
        }
        distance = there != UINT64_MAX ? there : descend_hop(search, state, distance);
        if (spend(search, 50)) return NAV_PENDING;
    }
    nav_route_extend(&search->scratch, way, state->at, NULL);
    if (engine->forward) nav_route_reverse(way);
    return NAV_OK;
}

nav_result nav_sweep_trip_step(nav_search *search, sweep_trip *state) {
    trip *run = state->run;
    if (search->starved) return NAV_NO_MEMORY;
    if (!state->tracing) {
        TRY(run_sweep(search, state));
        if (run->end != TRIP_ARRIVED && !has_budget(run)) return NAV_OK;
        state->at = run->end == TRIP_ARRIVED ? state->sweep.arrival : nearest_reached(state);
        nav_route_extend(&search->scratch, &run->way, state->at, NULL);
        state->tracing = true;
    }
    return trace(search, state);
}
