#include "edit/guard.h"

#include "analysis/endpoint.h"
#include "moves/grid_task.h"

#include <stdlib.h>

nav_result nav_guard_begin(nav_search *search, guard_check *state, const nav_guard *guard) {
    if (nav_check_places(search, "from", guard->from, guard->from_count) ||
        nav_check_places(search, "to", guard->to, guard->to_count))
        return nav_blame(search, "keepConnected");
    state->cut_off = arena_take(&search->scratch, guard->from_count * sizeof *state->cut_off);
    state->regions = arena_take(&search->scratch, guard->to_count * sizeof *state->regions);
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}

nav_result nav_guard_open(nav_search *search, const nav_grid *grid, const nav_guard *guard) {
    grid_body body;
    nav_result result = nav_resolve_body(search, grid, guard->body, &body);
    if (result == NAV_OK) nav_view_open(search_view(search), grid, &body);
    return result == NAV_INVALID ? nav_blame(search, "keepConnected") : result;
}

static nav_result flood_from_goals(nav_search *search, guard_check *state, const nav_guard *guard) {
    if (!state->to_goals.backward) {
        state->to_goals.backward = true;
        for (size_t i = 0; i < guard->to_count; i++) {
            endpoint end = nav_endpoint_at(search_view(search), guard->to[i], AS_GOAL);
            if (end.fits) nav_reach_seed(search_view(search), &state->to_goals, end.cell);
        }
    }
    TRY(nav_reach_step(search, &state->to_goals));
    state->to_goals = (reachability){0};
    return NAV_OK;
}

// Where moves are directed, all that leads to a `to` counts as one region, and the rest as another.
static uint32_t region_of(grid_view *view, nav_place place, endpoint_role role) {
    endpoint end = nav_endpoint_at(view, place, role);
    if (!end.fits) return 0;
    return is_directed(view->map) ? 1u + is_reached(view, end.cell) : nav_region_at(view, end.cell);
}

static int compare_regions(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

nav_result nav_guard_step(nav_search *search, guard_check *state, const nav_guard *guard) {
    grid_view *view = search_view(search);
    TRY(is_directed(view->map) ? flood_from_goals(search, state, guard) : nav_regions_step(search));
    for (size_t i = 0; i < guard->to_count; i++)
        state->regions[i] = region_of(view, guard->to[i], AS_GOAL);
    qsort(state->regions, guard->to_count, sizeof *state->regions, compare_regions);
    bool covered = state->regions[0] == 0;
    state->cut_off_count = 0;
    for (uint32_t i = 0; i < guard->from_count; i++) {
        uint32_t region = region_of(view, guard->from[i], AS_START);
        covered |= region == 0;
        if (!region ||
            !bsearch(&region, state->regions, guard->to_count, sizeof region, compare_regions))
            state->cut_off[state->cut_off_count++] = i;
    }
    spend(search, 100 * (int64_t)(guard->from_count + guard->to_count));
    state->verdict = covered                ? NAV_EDIT_COVERS_PLACE
                     : state->cut_off_count ? NAV_EDIT_CUTS_OFF
                                            : NAV_EDIT_ACCEPTED;
    return NAV_OK;
}
