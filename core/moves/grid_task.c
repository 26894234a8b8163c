#include "moves/grid_task.h"

static void reset_view(nav_search *search, size_t keep_bytes) {
    nav_view_close(search_view(search));
    nav_arena_reset(&search_view(search)->scratch, keep_bytes);
}

void nav_grid_search_init(grid_search *owner, nav_memory *memory, nav_simd simd) {
    nav_search *search = &owner->search;
    search->memory = memory;
    search->simd = simd;
    search->reset_owner = reset_view;
    search->scratch = (arena){.memory = memory, .out_of_memory = &search->out_of_memory};
    owner->view.scratch = search->scratch;
    owner->view.spent = &search->spent;
    nav_view_rewind(&owner->view);
}

nav_result nav_resolve_body(nav_search *search, const nav_grid *grid, nav_body given,
                            grid_body *body) {
    if (given.has_radius && given.size)
        return nav_fail(search, NAV_INVALID,
                        "radius and agentSize are both set; a body is a disc or a square");
    double radius = given.has_radius ? given.radius : given.size ? 0 : grid->def.radius;
    TRY(nav_check_finite(search, "radius", radius));
    TRY(check_not_negative(search, "radius", radius));
    TRY(check_not_negative(search, "agentSize", given.size));
    if (given.size > 1) TRY(nav_refuse_floors(search, grid, "agentSize"));
    if (has_hexagons(&grid->default_map)) {
        TRY(nav_check_hex_radius(search, &grid->def, radius));
        if (given.size > 1) TRY(nav_require_squares(search, &grid->def, "agentSize above 1"));
    }
    *body = nav_body_create(grid, radius / grid->def.cell_size, given.size);
    // One chunk of a large disc's moves is long work, and cannot be paused.
    if (body->kind == BODY_DISC && body->reach > CACHE_REACH[1] && !search->spent)
        search->startup_cost = 30000 * (int64_t)body->reach;
    body->profile = nav_find_profile(grid, given.profile);
    if (body->profile < 0)
        return nav_fail(search, NAV_NOT_FOUND,
                        "profile is \"%.128s\", which no edit of this grid has made",
                        given.profile);
    if (body->kind == BODY_TOO_LARGE || MAX(body->radius, (double)given.size) <= NAV_MAX_BODY_CELLS)
        return NAV_OK;
    if (given.size) return nav_check_range(search, "agentSize", given.size, 1, NAV_MAX_BODY_CELLS);
    return nav_check_range(search, "radius", radius, 0, NAV_MAX_BODY_CELLS * grid->def.cell_size);
}

nav_result nav_open_view(nav_search *search, nav_body given) {
    grid_body body;
    TRY(nav_resolve_body(search, search_grid(search), given, &body));
    nav_view_open(search_view(search), search_grid(search), &body);
    return NAV_OK;
}
