#include "bake/labelling.h"

enum { MAX_LABEL_SIZE = 1 << SLOT_BITS };

bool nav_labelling_begin(nav_search *search, labelling *state, const subgoal_graph *graph) {
    size_t count = graph->vertices.count;
    state->outcome = NAV_DEEP_BUILT;
    state->searcher =
        (pruned_search){.graph = graph,
                        .states = arena_take(&search->scratch, count * sizeof(subgoal_state)),
                        .root_distances = arena_take(&search->scratch, count * sizeof(uint32_t))};
    return nav_hub_order_begin(search, &state->order, &state->searcher) && !search->out_of_memory;
}

static bool make_room(nav_search *search, subgoal_state *own) {
    if (own->label_size < own->label_capacity) return true;
    uint16_t capacity = (uint16_t)(own->label_capacity * 3 / 2 + 8);
    draft_entry *larger = nav_realloc(search->memory, own->label, capacity * sizeof *larger);
    if (!larger) return false;
    own->label = larger;
    own->label_capacity = capacity;
    return true;
}

// Adds the root of the running search to the label of a subgoal that it has settled.
static nav_result add_entry(nav_search *search, labelling *state, uint32_t subgoal) {
    subgoal_state *states = state->searcher.states, *own = &states[subgoal];
    if (own->distance >= MAX_HUB_DISTANCE) state->outcome = NAV_DEEP_TOO_LONG;
    if (own->label_size == MAX_LABEL_SIZE || state->entry_count == state->max_entries)
        state->outcome = NAV_DEEP_OVER_BUDGET;
    if (state->outcome != NAV_DEEP_BUILT) return NAV_OK;
    if (!make_room(search, own)) return fail_out_of_memory(search);
    draft_entry *added = &own->label[own->label_size++];
    unsigned slot = states[own->parent].label_size - 1u;
    *added = (draft_entry){
        {state->hub_count, own->distance},
        {own->parent & ((1u << SUBGOAL_BITS) - 1), slot & (MAX_LABEL_SIZE - 1), own->took_link}};
    state->entry_count++;
    return NAV_OK;
}

static nav_result advance(nav_search *search, labelling *state) {
    pruned_search *searcher = &state->searcher;
    if (!state->is_adding_hub) {
        uint32_t hub = nav_hub_order_advance(search, &state->order);
        state->is_adding_hub = hub != NO_SUBGOAL;
        if (state->is_adding_hub) nav_pruned_begin(search, searcher, hub);
    } else if (searcher->queue.count) {
        uint32_t subgoal = nav_pruned_settle(search, searcher);
        if (subgoal != NO_SUBGOAL) return add_entry(search, state, subgoal);
    } else {
        searcher->states[searcher->root].is_hub = true;
        state->hub_count++;
        state->is_adding_hub = false;
    }
    return NAV_OK;
}

nav_result nav_labelling_step(nav_search *search, labelling *state) {
    size_t count = state->searcher.graph->vertices.count;
    while (state->cleared < count) {
        state->searcher.states[state->cleared] = (subgoal_state){0};
        state->searcher.root_distances[state->cleared++] = UINT32_MAX;
        if (spend(search, 10)) return NAV_PENDING;
    }
    while (state->hub_count < count && state->outcome == NAV_DEEP_BUILT) {
        TRY(advance(search, state));
        if (state->searcher.work > state->max_work) state->outcome = NAV_DEEP_OVER_BUDGET;
        if (spend(search, 1)) return NAV_PENDING;
    }
    return NAV_OK;
}

void nav_labelling_clean_up(labelling *state) {
    while (state->cleared) nav_free(state->searcher.states[--state->cleared].label);
}
