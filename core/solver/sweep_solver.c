// Finds a route by tile sweeps, on any map. It sweeps backward from the goal when it may, because
// that needs no costs from beyond a tile, and then walks down the distances.
#include "solver/solver.h"
#include "sweep/sweep.h"

typedef struct {
    search_run *run;
    tile_sweep sweep;
    // Once it is known that no goal is within `max_cost`, the sweep looks for the nearest cell that
    // is. Tiles with keys above `last_key` cannot lead to it.
    bool is_over_budget;
    uint64_t last_key, next_review; // the key is worked out again after so many visits
    bool tracing;
    nav_cell at;
    int heading;
} sweep_solver;

// Where a few cells are far cheaper than the rest, counting in their cost would soon outgrow narrow
// lanes. A long route is counted more coarsely, so that it is expected to fill a quarter of their
// range. That errs by less than 1 at each cheap cell, and those are too few to matter.
static int64_t octile_weight_for(const tile_sweep *sweep, const search_run *run, nav_cell seed,
                                 float usual_cost, bool wide) {
    double contrast = usual_cost / (double)sweep->view->map->stats.min_cost;
    double exact = ceil(OCTILE_WEIGHT * contrast);
    double expected =
        MIN((double)octile_estimate(sweep->goals, seed, OCTILE_STRAIGHT, sweep->octile_diagonal),
            run->max_cost / usual_cost * OCTILE_STRAIGHT);
    if (wide || expected * exact <= 0x1p28) return (int64_t)exact;
    double coarsest = MAX(ceil(contrast / OCTILE_STRAIGHT), (double)OCTILE_WEIGHT);
    return (int64_t)MAX(0x1p28 / expected, coarsest);
}

static void start_sweep(nav_search *search, sweep_solver *state, bool wide) {
    search_run *run = state->run;
    tile_sweep *sweep = &state->sweep;
    nav_sweep_init(sweep, search, wide);
    sweep->forward = !may_run_backward(run) || nav_landmarks_direction(sweep->view, run) == FORWARD;
    nav_cell seed = sweep->forward ? run->start : run->goals->items[0].cell;
    const goal_set *goals = sweep->forward ? run->goals : nav_reversed_goals(sweep->view, run);
    if (!state->is_over_budget)
        nav_landmark_bound_init(sweep->view, goals, seed, sweep->forward, &sweep->bound);
    state->last_key = UINT64_MAX;
    // Landmarks know the cheap ground already, and count in the cheapest cost.
    const cheap_ground *ground = sweep->bound.table ? NULL : nav_cheap_ground(sweep->view);
    sweep->goals = nav_goals_with_shortcuts(sweep->view, goals, seed,
                                            sweep->forward ? LINK_FROM : LINK_TO, ground);
    if (ground)
        nav_sweep_set_unit(sweep, search->simd, ground->usual_cost,
                           octile_weight_for(sweep, run, seed, ground->usual_cost, wide));
    // Weights are rounded, so this is a little generous. The caller trims the route.
    double limit = run->max_cost * (1 + 1e-4) * sweep->unit + 1;
    if (limit < (double)sweep->kernel->range) sweep->limit = (uint64_t)limit;

    sweep_tile *tile = nav_sweep_tile(sweep, seed);
    if (!tile || !nav_sweep_claim(sweep, tile)) return;
    set_lane(sweep->kernel, tile->distances, index_in_tile(seed.col, seed.row), 0);
    sweep_queue(sweep, tile, 0);
}

static void begin(nav_search *search, void *memory, search_run *run) {
    sweep_solver *state = memory;
    state->run = run;
    state->tracing = state->is_over_budget = false;
    state->next_review = 0;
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
    double budget = with_rounding(state->run->max_cost) * sweep->unit;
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

// A cell that is as near to a goal as the best so far has an estimate of at most so much, and the
// keys along its route are no more than that plus the budget.
static uint64_t last_useful_key(const sweep_solver *state) {
    const tile_sweep *sweep = &state->sweep;
    uint64_t at_goals = 0;
    for (int i = 0; i < sweep->goals->fallback_count; i++) {
        nav_cell goal = cell_holding(sweep->goals->fallbacks[i]);
        if (!box_holds(sweep->view->map->bounds, goal)) return UINT64_MAX;
        at_goals = MAX(at_goals, sweep_estimate(sweep, goal));
    }
    double cells = sqrt(nav_goal_distance(sweep->goals, nearest_reached(state))) + 2;
    double steepest = hypot(OCTILE_STRAIGHT, (double)(sweep->octile_diagonal - OCTILE_STRAIGHT));
    return sweep->limit + at_goals + (uint64_t)(cells * steepest * (double)sweep->octile_weight);
}

// For when the least key in the queue is over the budget. Landmarks say nothing of how near a cell
// lies, so the sweep starts again without them.
static void narrow_to_nearest(nav_search *search, sweep_solver *state) {
    const profile_map *map = search_view(search)->map;
    search_run *run = state->run;
    if (run->max_expanded < UINT64_MAX || has_hexagons(map) || map->floors) return;
    state->is_over_budget = true;
    if (state->sweep.bound.table) {
        nav_view_rewind(search_view(search));
        start_sweep(search, state, false);
    } else if (run->expanded >= state->next_review) {
        state->last_key = last_useful_key(state);
        state->next_review = run->expanded + run->expanded / 4 + 8;
    }
}

static nav_result run_sweep(nav_search *search, sweep_solver *state) {
    tile_sweep *sweep = &state->sweep;
    search_run *run = state->run;
    run->end = RUN_STOPPED;
    for (sweep_tile *tile; (tile = nav_sweep_peek(sweep)) && tile->key <= state->last_key;) {
        if (run->expanded == run->max_expanded) return NAV_OK;
        run->expanded++;
        bool is_over_budget = tile->key >= sweep->limit && run->max_cost < INFINITY;
        sweep_pop(sweep, tile);
        nav_sweep_visit(sweep, tile);
        if (sweep->overflowed && run->expanded < run->max_expanded) {
            nav_view_rewind(search_view(search));
            start_sweep(search, state, true);
        } else if (UNLIKELY(is_over_budget)) {
            narrow_to_nearest(search, state);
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
        if (there + link_weight(link, sweep->unit) > distance) continue;
        nav_route_extend(&search->scratch, &state->run->route, state->at = next, link);
        return there;
    }
    return 0; // only when memory has run out
}

static const int TURNS[DIRECTIONS] = {0, 1, -1, 2, -2, 3, -3, 4};

// As `trace`. On hexagons the step that keeps a heading differs from line to line.
static nav_result trace_hexagons(nav_search *search, sweep_solver *state) {
    const tile_sweep *sweep = &state->sweep;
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
            nav_route_extend(&search->scratch, &state->run->route, state->at, NULL);
        }
        distance = there != UINT64_MAX ? there : descend_link(search, state, distance);
        if (spend(search, 20)) return NAV_PENDING;
    }
    if (sweep->forward) nav_route_reverse(&state->run->route);
    return NAV_OK;
}

// Walks down the distances to the seed, and turns only when it must.
static nav_result trace(nav_search *search, sweep_solver *state) {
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
    return has_hexagons(state->sweep.view->map) ? trace_hexagons(search, state)
                                                : trace(search, state);
}

static bool suits(const grid_view *view, const search_run *run) {
    (void)view, (void)run;
    return true;
}

const solver nav_sweep_solver = {suits, sizeof(sweep_solver), begin, step};
