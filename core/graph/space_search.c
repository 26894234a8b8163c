// Hart, Nilsson and Raphael (1968). A node that is reached more cheaply is opened again, so the
// heuristic need only be a lower bound.
#include "graph/space_search.h"

#include "base/input.h"

enum { FIRST_SLOTS = 256, POP_COST = 100, STEP_COST = 40 };

static uint32_t *slot_of(const space_search *state, uint64_t node) {
    for (size_t at = mix_bits(node);; at++) {
        uint32_t *slot = &state->slots[at & (state->slot_count - 1)];
        if (!*slot || state->visits.items[*slot - 1].node == node) return slot;
    }
}

static bool make_room(space_search *state) {
    if (2 * state->visits.count < state->slot_count) return true;
    size_t count = state->slot_count ? 4 * state->slot_count : FIRST_SLOTS;
    uint32_t *slots = count <= UINT32_MAX
                          ? arena_take_zeroed(&state->search->scratch, count * sizeof *slots)
                          : NULL;
    if (!slots) {
        state->search->out_of_memory = true;
        return false;
    }
    state->slots = slots;
    state->slot_count = count;
    for (uint32_t i = 0; i < state->visits.count; i++)
        *slot_of(state, state->visits.items[i].node) = i + 1;
    return true;
}

static double estimate(const space_search *state, uint64_t node) {
    if (!state->has_goal || !state->space.heuristic) return 0;
    double bound = state->space.heuristic(state->space.context, node, state->goal);
    return bound > 0 ? bound : 0;
}

static void reach(space_search *state, uint64_t node, double cost, uint64_t label) {
    arena *pool = &state->search->scratch;
    if (!make_room(state)) return;
    uint32_t *slot = slot_of(state, node);
    if (!*slot) {
        visit unseen = {.node = node, .cost = INFINITY, .estimate = estimate(state, node)};
        if (!ARRAY_PUSH(pool, &state->visits, unseen)) return;
        *slot = (uint32_t)state->visits.count;
    }
    visit *seen = &state->visits.items[*slot - 1];
    if (cost >= seen->cost) return;
    *seen = (visit){node, label, cost, seen->estimate, state->current, true};
    heap_push(pool, &state->open, (heap_entry){key_of_cost(cost + seen->estimate), *slot - 1});
}

void nav_neighbours_add(nav_neighbours *list, uint64_t node, double cost, uint64_t label) {
    const visit *from = &list->visits.items[list->current];
    list->search->spent += STEP_COST;
    if (cost >= 0 && cost < INFINITY) {
        reach(list, node, from->cost + cost, label);
        return;
    }
    list->is_faulty = true;
    nav_fail(list->search, NAV_INVALID,
             "a step from node %llu costs %g; it must be finite, and 0 or more",
             (unsigned long long)from->node, cost);
}

static void note_if_nearest(space_search *state, const visit *at) {
    double distance = state->space.distance
                          ? state->space.distance(state->space.context, at->node, state->goal)
                          : at->estimate;
    if (distance < state->best_distance ||
        (distance == state->best_distance && at->cost < state->visits.items[state->best].cost)) {
        state->best = state->current;
        state->best_distance = distance;
    }
}

static void trace(space_search *state, uint32_t last) {
    const visit *visits = state->visits.items;
    size_t count = 1;
    for (uint32_t at = last; at; at = visits[at].parent) count++;
    uint64_t *nodes = arena_take(&state->search->scratch, 2 * count * sizeof *nodes);
    if (!nodes) return;
    uint64_t *labels = nodes + count;
    state->path.cost = visits[last].cost;
    state->path.nodes = nodes;
    state->path.labels = labels + 1;
    state->path.node_count = count;
    for (uint32_t at = last; count--; at = visits[at].parent) {
        nodes[count] = visits[at].node;
        labels[count] = visits[at].label;
    }
}

static void list_closed(space_search *state) {
    size_t count = state->closed.count;
    uint64_t *nodes = arena_take(&state->search->scratch, count * sizeof *nodes);
    double *costs = arena_take(&state->search->scratch, count * sizeof *costs);
    if (!nodes || !costs) return;
    for (size_t i = 0; i < count; i++) {
        nodes[i] = state->visits.items[state->closed.items[i]].node;
        costs[i] = state->visits.items[state->closed.items[i]].cost;
    }
    state->flood = (nav_space_flood){nodes, costs, count, state->is_truncated};
}

static nav_result finish(space_search *state, bool has_arrived) {
    bool ran_out = state->is_over_budget || state->is_truncated;
    state->path.expanded = state->expanded;
    state->path.status = has_arrived ? NAV_PATH_FOUND
                         : ran_out   ? NAV_PATH_BUDGET_EXCEEDED
                                     : NAV_PATH_UNREACHABLE;
    if (!state->has_goal)
        list_closed(state);
    else if (has_arrived || ran_out || state->options.partial)
        trace(state, has_arrived ? state->current : state->best);
    return NAV_OK;
}

// Takes the next node that is within the cost budget. False if there is none.
static bool take_next(space_search *state) {
    while (state->open.count) {
        state->current = (uint32_t)heap_pop(&state->open).value;
        visit *at = &state->visits.items[state->current];
        if (!at->is_open) continue;
        at->is_open = false;
        if (at->cost <= state->options.max_cost) return true;
        state->is_over_budget = true;
    }
    return false;
}

nav_result nav_explore_step(space_search *state) {
    do {
        if (!take_next(state)) return finish(state, false);
        const visit *at = &state->visits.items[state->current];
        if (state->has_goal && at->node == state->goal) return finish(state, true);
        if (state->has_goal) note_if_nearest(state, at);
        state->is_truncated = state->expanded == state->options.max_expanded;
        if (state->is_truncated) return finish(state, false);
        state->expanded++;
        if (!state->has_goal) ARRAY_PUSH(&state->search->scratch, &state->closed, state->current);
        state->space.neighbours(state->space.context, at->node, state);
        if (state->is_faulty) return NAV_INVALID;
    } while (!spend(state->search, POP_COST));
    return NAV_PENDING;
}

static nav_result start(nav_search *search, space_search *state, const nav_space *space,
                        uint64_t from) {
    TRY(check_not_negative(search, "maxCost", state->options.max_cost));
    if (!space->neighbours) return nav_fail(search, NAV_INVALID, "the space has no `neighbours`");
    state->search = search;
    state->space = *space;
    state->best_distance = INFINITY;
    reach(state, from, 0, 0);
    return NAV_OK;
}

nav_result nav_explore_path(nav_search *search, space_search *state, const nav_space *space,
                            uint64_t from, uint64_t to, nav_space_options options) {
    state->has_goal = true;
    state->goal = to;
    state->options = options;
    return start(search, state, space, from);
}

nav_result nav_explore_flood(nav_search *search, space_search *state, const nav_space *space,
                             uint64_t from, double max_cost, size_t max_nodes) {
    state->options = (nav_space_options){max_cost, max_nodes ? max_nodes : UINT64_MAX, false};
    return start(search, state, space, from);
}
