// Joining the regions of a revision takes time that grows with the grid, which a short path after
// an edit should not pay. So a search runs first, and the regions are asked once it has cost about
// as much as they would. Where moves are one-way the regions may not know, and later still a flood
// is asked in the same way. The answer is the same whenever they are asked.
#include "solver/route_search.h"

// A run goes to the first of these that suits it and does not decline. The last takes any run.
static const solver *const solvers[] = {
    &nav_turns_solver, &nav_astar_solver,    &nav_direct_solver, &nav_hub_solver,
    &nav_jps_solver,   &nav_corridor_solver, &nav_sweep_solver,
};

void nav_route_search_begin(route_search *state, search_run run) {
    state->run = run;
    state->solver = NULL;
    state->question = run.seeks_nearest ? ASK_NOTHING : ASK_REGIONS;
    state->unreachable = state->finished = state->finding = state->is_asking = false;
    state->next_row = state->next_goal = state->region = 0;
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

// A budget that stops a search is reported as such, whatever a flood might know.
static bool may_flood(const grid_view *view, const route_search *state) {
    return is_directed(view->map) && !has_budget(&state->run);
}

// Sets `region` to cells that hold all that can be reached from the start.
static nav_result find_region(nav_search *search, route_search *state) {
    grid_view *view = search_view(search);
    if (state->question == ASK_FLOOD)
        return nav_reach_from(search, &state->flood, state->run.start, &state->region);
    TRY(nav_regions_step(search));
    state->region = may_flood(view, state) ? nav_kept_reach(view, state->run.start) : 0;
    if (!state->region) state->region = nav_region_at(view, state->run.start);
    return NAV_OK;
}

// Sets `unreachable` if no goal is in the region.
static nav_result look_for_goals(nav_search *search, route_search *state) {
    const goal_set *goals = state->run.goals;
    for (; state->next_goal < goals->count; state->next_goal++) {
        const search_goal *goal = &goals->items[state->next_goal];
        if (goal->has_cell && nav_region_holds(search_view(search), state->region, goal->cell))
            return NAV_OK;
        if (goal->range == 0) continue;
        if (!state->finding)
            nav_nearest_begin(&state->finder,
                              (nearest_rules){.limit = goal->range, .region = state->region},
                              nav_goal_flat_point(goal));
        state->finding = true;
        TRY(nav_nearest_step(search, &state->finder));
        state->finding = false;
        if (state->finder.cells.count) return NAV_OK;
    }
    state->unreachable = true;
    return NAV_OK;
}

static nav_result ask(nav_search *search, route_search *state) {
    if (!state->region) TRY(find_region(search, state));
    TRY(look_for_goals(search, state));
    bool is_exact = state->region >= REGION_KEPT || !may_flood(search_view(search), state);
    state->question = is_exact ? ASK_NOTHING : ASK_FLOOD;
    if (state->question == ASK_FLOOD) state->flood = (reachability){0};
    state->is_asking = false;
    state->next_goal = state->region = 0;
    return NAV_OK;
}

// About what the next question would cost, in work units.
static int64_t question_effort(const grid_view *view, const route_search *state) {
    return 50000 +
           (state->question == ASK_FLOOD ? 12000 : 4000) * (int64_t)box_area(view->map->chunks);
}

static bool should_ask(grid_view *view, const route_search *state) {
    const search_run *run = &state->run;
    if (state->question == ASK_NOTHING || state->unreachable) return false;
    if (!state->finished)
        return run->effort >= question_effort(view, state) ||
               (state->question == ASK_REGIONS && nav_regions_ready(view));
    if (run->end == RUN_ARRIVED) return false;
    // A search that ran out of cells has its answer. Asking spares the next one that work.
    return has_budget(run) || run->effort >= question_effort(view, state) / 32;
}

// Like `step_solvers`, but also pauses when it is time to ask.
static nav_result step_until_asking_pays(nav_search *search, route_search *state) {
    int64_t deadline = search->deadline;
    if (state->question != ASK_NOTHING)
        search->deadline = MIN(deadline, search->spent - state->run.effort +
                                             question_effort(search_view(search), state));
    nav_result result = step_solvers(search, state);
    search->deadline = deadline;
    state->finished = result == NAV_OK;
    return result;
}

nav_result nav_route_search_step(nav_search *search, route_search *state) {
    for (;;) {
        while (state->is_asking || (state->is_asking = should_ask(search_view(search), state)))
            TRY(ask(search, state));
        if (state->finished || state->unreachable) break;
        nav_result result = step_until_asking_pays(search, state);
        if (result != NAV_OK && (result != NAV_PENDING || spend(search, 0))) return result;
    }
    if (state->finished && state->run.end == RUN_EXHAUSTED && state->run.max_cost == INFINITY &&
        !state->run.seeks_nearest)
        state->unreachable = true;
    if (state->unreachable) state->run.expanded = state->run.route.count = 0;
    return NAV_OK;
}
