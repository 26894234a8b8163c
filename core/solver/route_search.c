// Joining the regions of a revision takes time that grows with the grid, which a short path after
// an edit should not pay. So a search runs first, and the regions are asked once it has cost about
// as much as they would. The answer is the same whenever they are asked.
#include "solver/route_search.h"

#include "analysis/regions.h"

// A run goes to the first of these that suits it and does not decline. The last takes any run.
static const solver *const solvers[] = {
    &nav_turns_solver, &nav_astar_solver, &nav_direct_solver,
    &nav_hub_solver,   &nav_jps_solver,   &nav_sweep_solver,
};

void nav_route_search_begin(route_search *state, search_run run) {
    state->run = run;
    state->solver = NULL;
    state->regions = REGIONS_UNASKED;
    state->unreachable = state->finished = state->finding = false;
    state->next_row = state->next_goal = 0;
}

static nav_result begin_next_solver(nav_search *search, route_search *state) {
    while (!solvers[state->next_row]->suits(search_view(search), &state->run)) state->next_row++;
    const solver *chosen = solvers[state->next_row++];
    if (chosen->state_size > state->solver_state_size) {
        if (!(state->solver_state = arena_take(&search->scratch, chosen->state_size)))
            return NAV_NO_MEMORY;
        state->solver_state_size = chosen->state_size;
    }
    state->solver = chosen;
    chosen->begin(search, state->solver_state, &state->run);
    return NAV_OK;
}

static nav_result step_solvers(nav_search *search, route_search *state) {
    for (;; state->solver = NULL) {
        if (!state->solver) TRY(begin_next_solver(search, state));
        if (state->solver->step) TRY(state->solver->step(search, state->solver_state));
        if (state->run.end != RUN_DECLINED) return NAV_OK;
    }
}

// Sets `unreachable` if no goal is in the start's region.
static nav_result ask_regions(nav_search *search, route_search *state) {
    grid_view *view = search_view(search);
    const goal_set *goals = state->run.goals;
    TRY(nav_regions_step(search));
    uint32_t region = nav_region_at(view, state->run.start);
    for (; state->next_goal < goals->count; state->next_goal++) {
        const search_goal *goal = &goals->items[state->next_goal];
        if (goal->has_cell && nav_region_at(view, goal->cell) == region) return NAV_OK;
        if (goal->range == 0) continue;
        if (!state->finding)
            nav_nearest_begin(&state->finder, (nearest_rules){goal->range, region, false, false},
                              goal->point);
        state->finding = true;
        TRY(nav_nearest_step(search, &state->finder));
        state->finding = false;
        if (state->finder.cells.count) return NAV_OK;
    }
    state->unreachable = true;
    return NAV_OK;
}

// About what joining the regions would cost, in work units.
static int64_t region_effort(const grid_view *view) {
    return 50000 + 4000 * (int64_t)box_area(view->map->chunks);
}

static bool should_ask(grid_view *view, const route_search *state) {
    const search_run *run = &state->run;
    if (!state->finished) return run->effort >= region_effort(view) || nav_regions_ready(view);
    if (run->end == RUN_ARRIVED) return false;
    // A search that ran out of cells has its answer. The regions spare the next one that work.
    return has_budget(run) || run->effort >= region_effort(view) / 32;
}

// Like `step_solvers`, but also pauses when it is time to ask the regions.
static nav_result step_until_regions_pay(nav_search *search, route_search *state) {
    int64_t deadline = search->deadline;
    if (state->regions == REGIONS_UNASKED)
        search->deadline =
            MIN(deadline, search->spent + region_effort(search_view(search)) - state->run.effort);
    nav_result result = step_solvers(search, state);
    search->deadline = deadline;
    state->finished = result == NAV_OK;
    return result;
}

nav_result nav_route_search_step(nav_search *search, route_search *state) {
    for (;;) {
        if (state->regions == REGIONS_UNASKED && should_ask(search_view(search), state))
            state->regions = REGIONS_ASKING;
        if (state->regions == REGIONS_ASKING) {
            TRY(ask_regions(search, state));
            state->regions = REGIONS_ASKED;
        }
        if (state->finished || state->unreachable) break;
        nav_result result = step_until_regions_pay(search, state);
        if (result != NAV_OK && (result != NAV_PENDING || spend(search, 0))) return result;
    }
    if (state->finished && state->run.end == RUN_EXHAUSTED && state->run.max_cost == INFINITY)
        state->unreachable = true;
    if (state->unreachable) state->run.expanded = state->run.route.count = 0;
    return NAV_OK;
}
