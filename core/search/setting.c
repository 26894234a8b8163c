#include "search/setting.h"

#include "search/input.h"

nav_result nav_setting_begin(nav_search *search, setting *state, nav_body given,
                             const nav_shape *avoid, size_t avoid_count) {
    TRY(nav_resolve_body(search, search->grid, given, &state->walker));
    return nav_draft_avoiding(search, &state->avoiding, search->grid, given.profile, avoid,
                              avoid_count);
}

nav_result nav_setting_step(nav_search *search, setting *state) {
    if (search->view.grid) return NAV_OK;
    if (state->avoiding.grid) TRY(nav_draft_step(search, &state->avoiding));
    nav_view_open(&search->view, state->avoiding.grid ? state->avoiding.grid : search->grid,
                  &state->walker);
    return NAV_OK;
}

void nav_setting_clean_up(void *task) {
    nav_draft_close(&((setting *)task)->avoiding);
}
