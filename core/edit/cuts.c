// Articulation points (Hopcroft and Tarjan, 1973), from a root that is joined to every sink. A cell
// is needed if one of its subtrees holds a source and has no way back above it.
#include "edit/cuts.h"

static void enter(nav_search *search, cut_finder *state, nav_cell cell) {
    size_t index = box_index(search->view.map->bounds, cell);
    state->order[index] = ++state->count;
    uint32_t low = state->mask[index] == CUT_SINK ? 0 : state->count;
    ARRAY_PUSH(&search->scratch, &state->stack,
               (cut_frame){cell, low, 0, state->mask[index] == CUT_SOURCE});
}

static void leave(const view *scene, cut_finder *state) {
    cut_frame child = state->stack.items[--state->stack.count];
    if (!state->stack.count) return;
    cut_frame *parent = &state->stack.items[state->stack.count - 1];
    size_t index = box_index(scene->map->bounds, parent->cell);
    if (child.has_source && child.low >= state->order[index]) state->mask[index] = CUT_NONE;
    parent->low = MIN(parent->low, child.low);
    parent->has_source |= child.has_source;
}

// Unless corners may always be cut, a diagonal step needs an open cell beside it, so it joins
// nothing that straight steps do not.
static void advance(nav_search *search, cut_finder *state) {
    view *scene = &search->view;
    cut_frame *frame = &state->stack.items[state->stack.count - 1];
    const passage *way = view_passage(scene, frame->cell);
    while (frame->next_direction < DIRECTIONS) {
        int direction = frame->next_direction;
        frame->next_direction =
            (uint8_t)(direction + (scene->walker.rule == NAV_DIAGONAL_ALWAYS ? 1 : 2));
        if (!passage_allows(way, frame->cell, direction)) continue;
        nav_cell next = stepped(frame->cell, direction);
        uint32_t order = state->order[box_index(scene->map->bounds, next)];
        if (!order) {
            enter(search, state, next);
            return;
        }
        frame->low = MIN(frame->low, order);
    }
    leave(scene, state);
}

nav_result nav_cuts_step(nav_search *search, cut_finder *state) {
    while (state->stack.count || state->next_sink < state->sink_count) {
        if (state->stack.count) {
            advance(search, state);
        } else {
            nav_cell sink = state->sinks[state->next_sink++];
            if (!state->order[box_index(search->view.map->bounds, sink)])
                enter(search, state, sink);
        }
        if (spend(search, 20)) return NAV_PENDING;
    }
    return NAV_OK;
}
