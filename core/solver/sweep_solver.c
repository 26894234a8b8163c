// Finds a route by tile sweeps, on any map. It sweeps backward from the goal when it may, because
// that needs no costs from beyond a tile, and then walks down the distances.
#include "solver/solver.h"
#include "solver/sweep_trace.h"

typedef struct {
    search_run *run;
    tile_sweep sweep;
    // Once it is known that no goal is within `max_cost`, the sweep looks for the nearest cell that
    // is. Tiles with keys above `last_key` cannot lead to it.
    bool is_over_budget;
    uint64_t last_key, next_review; // the key is worked out again after so many visits
    sweep_trace trace;              // it has a `sweep` once the search is over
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
    state->trace.sweep = NULL;
    state->is_over_budget = false;
    state->next_review = 0;
    start_sweep(search, state, false);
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

static nav_result step(nav_search *search, void *memory) {
    sweep_solver *state = memory;
    search_run *run = state->run;
    if (search->out_of_memory) return NAV_NO_MEMORY;
    if (!state->trace.sweep) {
        TRY(run_sweep(search, state));
        if (run->end != RUN_ARRIVED && !has_budget(run)) return NAV_OK;
        nav_cell end = run->end == RUN_ARRIVED ? state->sweep.arrival : nearest_reached(state);
        nav_trace_begin(search, &state->trace, &state->sweep, end, &run->route);
    }
    return nav_trace_step(search, &state->trace);
}

static bool suits(const grid_view *view, const search_run *run) {
    (void)view, (void)run;
    return true;
}

const solver nav_sweep_solver = {suits, sizeof(sweep_solver), begin, step};
