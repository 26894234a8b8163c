#include "edit/guard.h"

#include "search/anchor.h"
#include "search/input.h"

#include <stdlib.h>

nav_result nav_guard_begin(nav_search *search, guard_check *state, const nav_guard *guard) {
    if (nav_check_places(search, "from", guard->from, guard->from_count) ||
        nav_check_places(search, "to", guard->to, guard->to_count))
        return nav_blame(search, "keepConnected");
    state->cut_off = arena_take(&search->scratch, guard->from_count * sizeof *state->cut_off);
    state->regions = arena_take(&search->scratch, guard->to_count * sizeof *state->regions);
    return search->starved ? NAV_NO_MEMORY : NAV_OK;
}

nav_result nav_guard_open(nav_search *search, const nav_grid *grid, const nav_guard *guard) {
    body walker;
    nav_result result = nav_resolve_body(search, grid, guard->body, &walker);
    if (result == NAV_OK) nav_view_open(&search->view, grid, &walker);
    return result == NAV_INVALID ? nav_blame(search, "keepConnected") : result;
}

static nav_result flood_homeward(nav_search *search, guard_check *state, const nav_guard *guard) {
    if (!state->homeward.backward) {
        state->homeward.backward = true;
        for (size_t i = 0; i < guard->to_count; i++) {
            anchor end = nav_anchor_at(&search->view, guard->to[i], AS_GOAL);
            if (end.fits) nav_reach_seed(&search->view, &state->homeward, end.cell);
        }
    }
    TRY(nav_reach_step(search, &state->homeward));
    state->homeward = (reach){0};
    return NAV_OK;
}

// Where moves are directed, all that leads to a `to` counts as one region, and the rest as another.
static uint32_t region_of(view *scene, nav_place place, anchor_role role) {
    anchor end = nav_anchor_at(scene, place, role);
    if (!end.fits) return 0;
    return is_directed(scene->map) ? 1u + is_reached(scene, end.cell)
                                   : nav_region_at(scene, end.cell);
}

static int compare_regions(const void *left, const void *right) {
    uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;
    return (a > b) - (a < b);
}

nav_result nav_guard_step(nav_search *search, guard_check *state, const nav_guard *guard) {
    view *scene = &search->view;
    TRY(is_directed(scene->map) ? flood_homeward(search, state, guard) : nav_regions_step(search));
    for (size_t i = 0; i < guard->to_count; i++)
        state->regions[i] = region_of(scene, guard->to[i], AS_GOAL);
    qsort(state->regions, guard->to_count, sizeof *state->regions, compare_regions);
    bool covered = state->regions[0] == 0;
    state->cut_off_count = 0;
    for (uint32_t i = 0; i < guard->from_count; i++) {
        uint32_t region = region_of(scene, guard->from[i], AS_START);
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
