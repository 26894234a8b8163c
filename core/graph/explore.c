// Hart, Nilsson and Raphael (1968). A node that is reached more cheaply is opened again, so the
// heuristic need only be a lower bound.
#include "graph/explore.h"

#include "search/input.h"

enum { FIRST_SLOTS = 256, POP_COST = 100, STEP_COST = 40 };

static uint32_t *slot_of(const explorer *ex, uint64_t node) {
    for (size_t at = mix_bits(node);; at++) {
        uint32_t *slot = &ex->slots[at & (ex->slot_count - 1)];
        if (!*slot || ex->visits.items[*slot - 1].node == node) return slot;
    }
}

static bool make_room(explorer *ex) {
    if (2 * ex->visits.count < ex->slot_count) return true;
    size_t count = ex->slot_count ? 4 * ex->slot_count : FIRST_SLOTS;
    uint32_t *slots =
        count <= UINT32_MAX ? arena_take_zeroed(&ex->search->scratch, count * sizeof *slots) : NULL;
    if (!slots) return !starve(ex->search);
    ex->slots = slots;
    ex->slot_count = count;
    for (uint32_t i = 0; i < ex->visits.count; i++) *slot_of(ex, ex->visits.items[i].node) = i + 1;
    return true;
}

static double estimate(const explorer *ex, uint64_t node) {
    if (!ex->has_goal || !ex->space.heuristic) return 0;
    double bound = ex->space.heuristic(ex->space.context, node, ex->goal);
    return bound > 0 ? bound : 0;
}

static void reach(explorer *ex, uint64_t node, double cost, uint64_t label) {
    arena *pool = &ex->search->scratch;
    if (!make_room(ex)) return;
    uint32_t *slot = slot_of(ex, node);
    if (!*slot) {
        visit unseen = {.node = node, .cost = INFINITY, .estimate = estimate(ex, node)};
        if (!ARRAY_PUSH(pool, &ex->visits, unseen)) return;
        *slot = (uint32_t)ex->visits.count;
    }
    visit *seen = &ex->visits.items[*slot - 1];
    if (cost >= seen->cost) return;
    *seen = (visit){node, label, cost, seen->estimate, ex->current, true};
    heap_push(pool, &ex->open, (heap_entry){key_of_cost(cost + seen->estimate), *slot - 1});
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

static void note_if_nearest(explorer *ex, const visit *at) {
    double distance = ex->space.distance ? ex->space.distance(ex->space.context, at->node, ex->goal)
                                         : at->estimate;
    if (distance < ex->best_distance ||
        (distance == ex->best_distance && at->cost < ex->visits.items[ex->best].cost)) {
        ex->best = ex->current;
        ex->best_distance = distance;
    }
}

static void trace(explorer *ex, uint32_t last) {
    const visit *visits = ex->visits.items;
    size_t count = 1;
    for (uint32_t at = last; at; at = visits[at].parent) count++;
    uint64_t *nodes = arena_take(&ex->search->scratch, 2 * count * sizeof *nodes);
    if (!nodes) return;
    uint64_t *labels = nodes + count;
    ex->path.cost = visits[last].cost;
    ex->path.nodes = nodes;
    ex->path.labels = labels + 1;
    ex->path.node_count = count;
    for (uint32_t at = last; count--; at = visits[at].parent) {
        nodes[count] = visits[at].node;
        labels[count] = visits[at].label;
    }
}

static void list_closed(explorer *ex) {
    size_t count = ex->closed.count;
    uint64_t *nodes = arena_take(&ex->search->scratch, count * sizeof *nodes);
    double *costs = arena_take(&ex->search->scratch, count * sizeof *costs);
    if (!nodes || !costs) return;
    for (size_t i = 0; i < count; i++) {
        nodes[i] = ex->visits.items[ex->closed.items[i]].node;
        costs[i] = ex->visits.items[ex->closed.items[i]].cost;
    }
    ex->flood = (nav_space_flood){nodes, costs, count, ex->is_truncated};
}

static nav_result finish(explorer *ex, bool has_arrived) {
    bool ran_out = ex->is_over_budget || ex->is_truncated;
    ex->path.expanded = ex->expanded;
    ex->path.status = has_arrived ? NAV_PATH_FOUND
                      : ran_out   ? NAV_PATH_BUDGET_EXCEEDED
                                  : NAV_PATH_UNREACHABLE;
    if (!ex->has_goal)
        list_closed(ex);
    else if (has_arrived || ran_out || ex->options.partial)
        trace(ex, has_arrived ? ex->current : ex->best);
    return NAV_OK;
}

// Takes the next node that is within the cost budget. False if there is none.
static bool take_next(explorer *ex) {
    while (ex->open.count) {
        ex->current = (uint32_t)heap_pop(&ex->open).value;
        visit *at = &ex->visits.items[ex->current];
        if (!at->is_open) continue;
        at->is_open = false;
        if (at->cost <= ex->options.max_cost) return true;
        ex->is_over_budget = true;
    }
    return false;
}

nav_result nav_explore_step(explorer *ex) {
    do {
        if (!take_next(ex)) return finish(ex, false);
        const visit *at = &ex->visits.items[ex->current];
        if (ex->has_goal && at->node == ex->goal) return finish(ex, true);
        if (ex->has_goal) note_if_nearest(ex, at);
        ex->is_truncated = ex->expanded == ex->options.max_expanded;
        if (ex->is_truncated) return finish(ex, false);
        ex->expanded++;
        if (!ex->has_goal) ARRAY_PUSH(&ex->search->scratch, &ex->closed, ex->current);
        ex->space.neighbours(ex->space.context, at->node, ex);
        if (ex->is_faulty) return NAV_INVALID;
    } while (!spend(ex->search, POP_COST));
    return NAV_PENDING;
}

static nav_result start(nav_search *search, explorer *ex, const nav_space *space, uint64_t from) {
    TRY(check_not_negative(search, "maxCost", ex->options.max_cost));
    if (!space->neighbours) return nav_fail(search, NAV_INVALID, "the space has no `neighbours`");
    ex->search = search;
    ex->space = *space;
    ex->best_distance = INFINITY;
    reach(ex, from, 0, 0);
    return NAV_OK;
}

nav_result nav_explore_path(nav_search *search, explorer *ex, const nav_space *space, uint64_t from,
                            uint64_t to, nav_space_options options) {
    ex->has_goal = true;
    ex->goal = to;
    ex->options = options;
    return start(search, ex, space, from);
}

nav_result nav_explore_flood(nav_search *search, explorer *ex, const nav_space *space,
                             uint64_t from, double max_cost, size_t max_nodes) {
    ex->options = (nav_space_options){max_cost, max_nodes ? max_nodes : UINT64_MAX, false};
    return start(search, ex, space, from);
}
