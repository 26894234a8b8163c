#include "search/goal_sight.h"

static goal_sight *create_sight(nav_search *search, const nav_eye *eye) {
    const nav_grid *grid = search_grid(search);
    goal_sight *sight = arena_take_zeroed(&search->scratch, sizeof *sight);
    if (sight)
        nav_sight_rules_init(&sight->rules, grid,
                             hiding_profile(grid, eye, search_view(search)->body.profile), eye);
    return sight;
}

nav_result nav_goal_sight_step(nav_search *search, goal_sight **sight, const nav_eye *eye,
                               search_goal *goal) {
    if (!*sight && !(*sight = create_sight(search, eye))) return NAV_NO_MEMORY;
    goal_sight *state = *sight;
    if (!state->is_looking)
        TRY(nav_field_of_view_begin(search, &state->view, &state->rules,
                                    (view_def){goal->point, goal->range, .is_inward = true}));
    state->is_looking = true;
    TRY(nav_field_of_view_step(search, &state->view));
    state->is_looking = false;
    cell_set *seeing = arena_take(&search->scratch, sizeof *seeing);
    if (!seeing) return NAV_NO_MEMORY;
    *seeing = visible_cells(&state->view);
    goal->only = seeing;
    if (goal->has_cell)
        goal->has_cell =
            nav_sight_share(&state->rules, map_centre(state->rules.walls.map, goal->cell),
                            goal->point) > 1;
    return NAV_OK;
}
