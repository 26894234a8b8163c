// Finds a route by tile sweeps, on any map. It sweeps backward from the goal when it may, because
// that needs no costs from beyond a tile, and then walks down the distances.
#include "solver/solver.h"
#include "sweep/sweep.h"

typedef struct {
    search_run *run;
    tile_sweep sweep;
    bool tracing;
    nav_cell at;
    int heading;
} sweep_solver;

static void start_sweep(nav_search *search, sweep_solver *state, bool wide) {
    search_run *run = state->run;
    tile_sweep *sweep = &state->sweep;
    nav_sweep_init(sweep, search, wide);
    sweep->forward = !may_run_backward(run) || nav_landmarks_direction(sweep->view, run) == FORWARD;
    const goal_set *goals = sweep->forward ? run->goals : nav_reversed_goals(sweep->view, run);
    sweep->goals =
        nav_goals_with_link_bounds(sweep->view, goals, sweep->forward ? LINK_FROM : LINK_TO,
                                   SWEEP_STRAIGHT, sweep->least_diagonal);
    nav_landmark_bound_init(sweep->view, goals, sweep->forward, &sweep->bound);
    // Weights are rounded, so this is a little generous. The caller trims the route.
    double limit = run->max_cost * (1 + 1e-4) * sweep_unit(sweep->view->map) + 1;
    if (limit < (double)sweep->kernel->range) sweep->limit = (uint64_t)limit;

    nav_cell seed = sweep->forward ? run->start : run->goals->items[0].cell;
    sweep_tile *tile = nav_sweep_tile(sweep, seed);
    if (!tile || !nav_sweep_claim(sweep, tile)) return;
    set_lane(sweep->kernel, tile->distances, index_in_tile(seed.col, seed.row), 0);
    sweep_queue(sweep, tile, 0);
}

static void begin(nav_search *search, void *memory, search_run *run) {
    sweep_solver *state = memory;
    state->run = run;
    state->tracing = false;
    state->heading = EAST;
    start_sweep(search, state, false);
}

static uint64_t distance_in(const tile_sweep *sweep, const search_chunk *chunk, nav_cell cell) {
    const sweep_tile *tile = chunk->tiles[tile_number(cell.col, cell.row)];
    if (!tile || !tile->distances) return sweep->kernel->unreached;
    return lane_at(sweep->kernel, tile->distances, index_in_tile(cell.col, cell.row));
}

// The reached cell that is nearest to the goal, and the cheapest of those.
static nav_cell nearest_reached(const sweep_solver *state) {
    const tile_sweep *sweep = &state->sweep;
    nav_cell best = state->run->start;
    double least = nav_goal_distance(sweep->goals, best);
    double budget = with_rounding(state->run->max_cost) * sweep_unit(sweep->view->map);
    uint64_t cheapest = 0;
    for (size_t i = sweep->tiles.count; i-- > 0;) {
        const sweep_tile *tile = sweep->tiles.items[i];
        nav_cell middle = {tile->first.col + TILE / 2, tile->first.row + TILE / 2};
        if (!tile->distances || sqrt(nav_goal_distance(sweep->goals, middle)) > sqrt(least) + TILE)
            continue;
        for (int k = 0; k < TILE_CELLS; k++) {
            uint64_t cost = lane_at(sweep->kernel, tile->distances, k);
            if (cost >= sweep->limit || (double)cost > budget) continue;
            nav_cell cell = {tile->first.col + k % TILE, tile->first.row + k / TILE};
            double distance = nav_goal_distance(sweep->goals, cell);
            if (distance > least || (distance == least && cost >= cheapest)) continue;
            least = distance;
            cheapest = cost;
            best = cell;
        }
    }
    return best;
}

static nav_result run_sweep(nav_search *search, sweep_solver *state) {
    tile_sweep *sweep = &state->sweep;
    search_run *run = state->run;
    run->end = RUN_STOPPED;
    for (sweep_tile *tile; (tile = nav_sweep_peek(sweep));) {
        if (run->expanded == run->max_expanded) return NAV_OK;
        run->expanded++;
        sweep_pop(sweep, tile);
        nav_sweep_visit(sweep, tile);
        if (sweep->overflowed && run->expanded < run->max_expanded) {
            nav_view_rewind(search_view(search));
            start_sweep(search, state, true);
        }
        if (run_spend(search, run, VISIT_EFFORT)) return NAV_PENDING;
    }
    run->end = sweep->best == UINT64_MAX ? RUN_EXHAUSTED : RUN_ARRIVED;
    return NAV_OK;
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
static uint64_t descend_link(nav_search *search, sweep_solver *state, uint64_t distance) {
    const tile_sweep *sweep = &state->sweep;
    int end = sweep->forward ? LINK_TO : LINK_FROM;
    EACH_LINK(link, sweep->view->map->links, end, state->at, 1) {
        nav_cell next = link->ends[!end];
        uint64_t there = distance_in(sweep, view_chunk(sweep->view, chunk_of(next)), next);
        if (there + link_weight(link, sweep_unit(sweep->view->map)) > distance) continue;
        nav_route_extend(&search->scratch, &state->run->route, state->at = next, link);
        return there;
    }
    return 0; // only when memory has run out
}

// Walks down the distances to the seed, and turns only when it must.
static nav_result trace(nav_search *search, sweep_solver *state) {
    static const int TURNS[DIRECTIONS] = {0, 1, -1, 2, -2, 3, -3, 4};
    const tile_sweep *sweep = &state->sweep;
    cell_route *route = &state->run->route;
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

static nav_result step(nav_search *search, void *memory) {
    sweep_solver *state = memory;
    search_run *run = state->run;
    if (search->out_of_memory) return NAV_NO_MEMORY;
    if (!state->tracing) {
        TRY(run_sweep(search, state));
        if (run->end != RUN_ARRIVED && !has_budget(run)) return NAV_OK;
        state->at = run->end == RUN_ARRIVED ? state->sweep.arrival : nearest_reached(state);
        nav_route_extend(&search->scratch, &run->route, state->at, NULL);
        state->tracing = true;
    }
    return trace(search, state);
}

static bool suits(const grid_view *view, const search_run *run) {
    (void)view, (void)run;
    return true;
}

const solver nav_sweep_solver = {suits, sizeof(sweep_solver), begin, step};
