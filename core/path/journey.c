// Joining the regions of a revision takes time that grows with the grid, which a short path after
// an edit should not pay. So a search runs first, and the regions are asked once it has cost about
// as much as they would. The answer is the same whenever they are asked.
#include "path/journey.h"

#include "body/regions.h"

#include <stdlib.h>

void nav_journey_begin(journey *state, trip run, bool pruning) {
    state->run = run;
    state->pruning = pruning;
    state->kernel = KERNEL_NONE;
    state->regions = REGIONS_UNASKED;
    state->unreachable = state->finished = state->finding = false;
    state->next_goal = 0;
}

enum { SHORT_TRIP = 32 }; // cells

static bool can_go(view *scene, nav_cell from, nav_cell to) {
    for (int direction = direction_between(from, to); !same_cell(from, to);
         from = stepped(from, direction))
        if (!passage_allows(view_passage(scene, from), from, direction)) return false;
    return true;
}

// On ground of one cost nothing beats one diagonal and one straight leg, and most short trips can
// take them in one order or the other.
static bool goes_directly(nav_search *search, trip *run) {
    view *scene = &search->view;
    const goal *wanted = run->target->goals;
    if (!has_one_cost(scene->map) || scene->map->hops || has_budget(run)) return false;
    if (run->target->goal_count > 1 || wanted->range > 0) return false;
    nav_cell from = run->start, to = wanted->cell;
    int dx = to.col - from.col, dy = to.row - from.row, slant = MIN(abs(dx), abs(dy));
    nav_cell turns[] = {{from.col + sign(dx) * slant, from.row + sign(dy) * slant},
                        {to.col - sign(dx) * slant, to.row - sign(dy) * slant}};
    for (int i = 0; i < 2 && MAX(abs(dx), abs(dy)) <= SHORT_TRIP; i++) {
        if (!can_go(scene, from, turns[i]) || !can_go(scene, turns[i], to)) continue;
        nav_route_extend(&search->scratch, &run->way, from, NULL);
        nav_route_extend(&search->scratch, &run->way, turns[i], NULL);
        nav_route_extend(&search->scratch, &run->way, to, NULL);
        run->end = TRIP_ARRIVED;
        return true;
    }
    return false;
}

static void start_kernel(nav_search *search, journey *state) {
    bool jumps = search->view.suits_jumps && state->kernel == KERNEL_NONE;
    state->kernel = !state->pruning ? KERNEL_ASTAR : jumps ? KERNEL_JUMPS : KERNEL_SWEEPS;
    if (state->kernel == KERNEL_ASTAR)
        nav_astar_begin(search, &state->astar, &state->run);
    else if (state->kernel == KERNEL_JUMPS)
        nav_jps_begin(search, &state->jps, &state->run);
    else
        nav_sweep_trip_begin(search, &state->sweeps, &state->run);
}

static nav_result step_kernel(nav_search *search, journey *state) {
    if (state->kernel == KERNEL_NONE && state->pruning && goes_directly(search, &state->run))
        return NAV_OK;
    if (state->kernel == KERNEL_NONE) start_kernel(search, state);
    if (state->kernel == KERNEL_ASTAR) return nav_astar_step(search, &state->astar);
    if (state->kernel == KERNEL_JUMPS) {
        TRY(nav_jps_step(search, &state->jps));
        if (state->run.end != TRIP_EXHAUSTED || state->run.max_cost == INFINITY) return NAV_OK;
        // Jump points are too sparse to give the best cell within a cost.
        nav_view_rewind(&search->view);
        start_kernel(search, state);
    }
    return nav_sweep_trip_step(search, &state->sweeps);
}

// Sets `unreachable`.
static nav_result ask_regions(nav_search *search, journey *state) {
    view *scene = &search->view;
    const aim *target = state->run.target;
    TRY(nav_regions_step(search));
    uint32_t region = nav_region_at(scene, state->run.start);
    for (; state->next_goal < target->goal_count; state->next_goal++) {
        const goal *wanted = &target->goals[state->next_goal];
        if (wanted->has_cell && nav_region_at(scene, wanted->cell) == region) return NAV_OK;
        if (wanted->range == 0) continue;
        if (!state->finding)
            nav_nearest_begin(&state->finder, (nearest_rules){wanted->range, region, false, false},
                              wanted->point);
        state->finding = true;
        TRY(nav_nearest_step(search, &state->finder));
        state->finding = false;
        if (state->finder.cells.count) return NAV_OK;
    }
    state->unreachable = true;
    return NAV_OK;
}

static int64_t patience(const view *scene) {
    return 50000 + 4000 * (int64_t)box_area(scene->map->chunks);
}

static bool should_ask(view *scene, const journey *state) {
    const trip *run = &state->run;
    if (!state->finished) return run->effort >= patience(scene) || nav_regions_ready(scene);
    if (run->end == TRIP_ARRIVED) return false;
    // A search that ran dry needs no proof, but the next one should not scan again.
    return has_budget(run) || run->effort >= patience(scene) / 32;
}

// Like `step_kernel`, but also pauses when it is time to ask the regions.
static nav_result step_patiently(nav_search *search, journey *state) {
    int64_t deadline = search->deadline;
    if (state->regions == REGIONS_UNASKED)
        search->deadline =
            MIN(deadline, search->spent + patience(&search->view) - state->run.effort);
    nav_result result = step_kernel(search, state);
    search->deadline = deadline;
    state->finished = result == NAV_OK;
    return result;
}

nav_result nav_journey_step(nav_search *search, journey *state) {
    for (;;) {
        if (state->regions == REGIONS_UNASKED && should_ask(&search->view, state))
            state->regions = REGIONS_ASKING;
        if (state->regions == REGIONS_ASKING) {
            TRY(ask_regions(search, state));
            state->regions = REGIONS_ASKED;
        }
        if (state->finished || state->unreachable) break;
        nav_result result = step_patiently(search, state);
        if (result != NAV_OK && (result != NAV_PENDING || spend(search, 0))) return result;
    }
    if (state->finished && state->run.end == TRIP_EXHAUSTED && state->run.max_cost == INFINITY)
        state->unreachable = true;
    if (state->unreachable) state->run.expanded = state->run.way.count = 0;
    return NAV_OK;
}
