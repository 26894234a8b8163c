#include "moves/query_context.h"

nav_result nav_context_begin(nav_search *search, query_context *state, nav_body given,
                             const nav_shape *avoid, size_t avoid_count) {
    TRY(nav_resolve_body(search, search_grid(search), given, &state->body));
    return nav_draft_avoiding(search, &state->avoiding, search_grid(search), given.profile, avoid,
                              avoid_count);
}

nav_result nav_context_step(nav_search *search, query_context *state) {
    if (search_view(search)->grid) return NAV_OK;
    if (state->avoiding.grid) TRY(nav_draft_step(search, &state->avoiding));
    nav_view_open(search_view(search),
                  state->avoiding.grid ? state->avoiding.grid : search_grid(search), &state->body);
    return NAV_OK;
}

void nav_context_clean_up(void *task) {
    nav_draft_close(&((query_context *)task)->avoiding);
}
