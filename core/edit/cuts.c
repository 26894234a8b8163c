// The walk starts from a root that is joined to every sink. A cell is needed if it is the only way
// to some cells that hold a source.
#include "edit/cuts.h"

static void leave(box bounds, cut_finder *state, dfs_frame *bottom) {
    uint8_t mark = state->mask[box_index(bounds, bottom->cell)];
    if (mark == CUT_SINK) bottom->low = 0;
    if (mark == CUT_SOURCE) state->last_source = MAX(state->last_source, bottom->order);
    bool holds_source = state->last_source >= bottom->order;
    const dfs_frame *gate = nav_articulation_pop(&state->walk);
    if (gate && holds_source && state->mask[box_index(bounds, gate->cell)] == CUT_SPARE)
        state->mask[box_index(bounds, gate->cell)] = CUT_NONE;
}

// Unless corners may always be cut, a diagonal step needs an open cell beside it, so it joins
// nothing that straight steps do not.
nav_result nav_cuts_step(nav_search *search, cut_finder *state) {
    articulation_search *walk = &state->walk;
    walk->takes_diagonals = search_view(search)->body.rule == NAV_DIAGONAL_ALWAYS;
    while (walk->stack.count || state->next_sink < state->sink_count) {
        if (walk->stack.count) {
            dfs_frame *bottom = nav_articulation_descend(search, walk);
            if (!bottom) return NAV_PENDING;
            leave(search_view(search)->map->bounds, state, bottom);
        } else {
            nav_articulation_push(search, walk, state->sinks[state->next_sink++]);
        }
        if (spend(search, 20)) return NAV_PENDING;
    }
    return NAV_OK;
}
