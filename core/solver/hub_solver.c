// Finds a route from the labels of a deep bake, with no search. hub_labels.h explains labels and
// hubs, and subgoals.h explains subgoals and legs. The start and the goal are each joined to the
// subgoals that their legs reach, and the best hub that those subgoals share gives the route. The
// solver declines if edits have made that route dearer.
#include "base/heap.h"
#include "search/heuristic.h"
#include "search/landmark_table.h"
#include "solver/hub_route.h"
#include "solver/solver.h"
#include "solver/verify.h"

static const uint32_t NO_ROUTE = UINT32_MAX;

enum { AT_START, AT_GOAL };

// The arrays of two have one item for each of those ends.
typedef struct {
    search_run *run;
    const hub_labels *labels;
    size_t next_goal;          // to be put into `goals`
    heap goals;                // by a lower bound on their distances
    subgoal_edges all_legs[2]; // the goal is the one that is being tried
    ARRAY(uint32_t) bounds[2]; // for each of `all_legs`, the least weight of a route that takes it
    subgoal_edges legs[2];     // those of `all_legs` whose subgoals' labels are being compared
    // For each hub, its distance from the start in the high half. The low half says which of the
    // start's `legs`, and which slot of that label, give this distance.
    uint64_t *hubs;
    hub_route best; // so far
} hub_solver;

static const hub_labels *labels_for(const grid_view *view) {
    return hub_labels_of(nav_bake_in_use(view->grid, view->map));
}

static bool suits(const grid_view *view, const search_run *run) {
    if (!labels_for(view) || view->body.key != nav_body_create(view->grid, 0, 0).key) return false;
    for (size_t i = 0; i < run->goals->count; i++)
        if (run->goals->items[i].range > 0) return false;
    return true;
}

static void find_legs(nav_search *search, hub_solver *state, int end, nav_cell cell) {
    const hub_labels *labels = state->labels;
    subgoal_edges *legs = &state->all_legs[end];
    size_t index = box_index(labels->grid.bounds, cell);
    legs->count = 0;
    if (is_subgoal(&labels->grid, index))
        ARRAY_PUSH(&search->scratch, legs, (subgoal_edge){subgoal_number(&labels->grid, index), 0});
    else
        nav_subgoal_legs(&labels->grid, cell, &search->scratch, legs);
    spend(search, 100 + 30 * (int64_t)legs->count);
}

static void begin(nav_search *search, void *memory, search_run *run) {
    hub_solver *state = memory;
    const hub_labels *labels = labels_for(search_view(search));
    *state = (hub_solver){
        .run = run,
        .labels = labels,
        .hubs = arena_take(&search->scratch, labels->block->subgoal_count * sizeof *state->hubs),
        .best.weight = NO_ROUTE};
    find_legs(search, state, AT_START, run->start);
}

typedef struct {
    const hub_entry *entries;
    uint32_t size;
} hub_label;

static hub_label label_at_end_of(const hub_labels *labels, subgoal_edge leg) {
    const subgoal_record *own = &labels->subgoals[leg.subgoal];
    return (hub_label){labels->entries + own->first_entry, own[1].first_entry - own->first_entry};
}

// Fills `hubs` from the labels at the start. Only the hubs in the goal's labels will be read, so
// only those are cleared first.
static void find_hub_distances(hub_solver *state) {
    uint64_t *hubs = state->hubs;
    for (size_t i = 0; i < state->legs[AT_GOAL].count; i++) {
        hub_label label = label_at_end_of(state->labels, state->legs[AT_GOAL].items[i]);
        for (uint32_t slot = 0; slot < label.size; slot++)
            hubs[label.entries[slot].hub] = UINT64_MAX;
    }
    for (size_t i = 0; i < state->legs[AT_START].count; i++) {
        hub_label label = label_at_end_of(state->labels, state->legs[AT_START].items[i]);
        uint64_t leg = (uint64_t)state->legs[AT_START].items[i].weight << 32 | i << SLOT_BITS;
        for (uint32_t slot = 0; slot < label.size; slot++) {
            hub_entry entry = label.entries[slot];
            hubs[entry.hub] = MIN(hubs[entry.hub], ((uint64_t)entry.distance << 32) + leg + slot);
        }
    }
}

// Keeps the best route through a hub that the labels of both ends' `legs` have.
static void try_hubs(hub_solver *state, nav_cell goal) {
    find_hub_distances(state);
    const uint64_t *hubs = state->hubs;
    uint64_t least = state->best.weight;
    for (size_t i = 0; i < state->legs[AT_GOAL].count; i++) {
        subgoal_edge leg = state->legs[AT_GOAL].items[i];
        hub_label label = label_at_end_of(state->labels, leg);
        for (uint32_t slot = 0; slot < label.size; slot++) {
            uint64_t way = hubs[label.entries[slot].hub];
            uint64_t weight = (way >> 32) + label.entries[slot].distance + leg.weight;
            if (!UNLIKELY(weight < least)) continue;
            least = weight;
            label_place start = {state->legs[AT_START].items[(uint32_t)way >> SLOT_BITS].subgoal,
                                 way % (1 << SLOT_BITS)};
            state->best = (hub_route){
                (uint32_t)weight, state->run->start, goal, BY_HUB, {start, {leg.subgoal, slot}}};
        }
    }
}

static uint32_t leg_weight(const hub_solver *state, nav_cell from, nav_cell to) {
    int64_t diagonal = state->labels->grid.has_diagonals ? SWEEP_DIAGONAL : 2 * SWEEP_STRAIGHT;
    return (uint32_t)octile_to_box(box_of_cell(to), from, SWEEP_STRAIGHT, diagonal);
}

static bool has_links(const hub_solver *state) {
    return state->labels->handle.terrain->default_map.links;
}

// A route may turn at just one subgoal. The goal's own legs may pass over that subgoal, so the
// labels would miss it.
static void try_two_legs(hub_solver *state, nav_cell goal) {
    for (size_t i = 0; i < state->all_legs[AT_START].count; i++) {
        subgoal_edge leg = state->all_legs[AT_START].items[i];
        nav_cell middle = subgoal_cell(state->labels, leg.subgoal);
        uint32_t weight = leg.weight + leg_weight(state, goal, middle);
        if (weight < state->best.weight &&
            nav_subgoal_leg_is_open(&state->labels->grid, goal, middle))
            state->best = (hub_route){
                weight, state->run->start, goal, BY_TWO_LEGS, {{leg.subgoal, 0}, {leg.subgoal, 0}}};
    }
}

// Sets the `bounds` of one end, and returns the index of the least. The quick bake's landmarks help
// only on terrain of one cost, since the labels count every cell at the lowest cost.
static size_t bound_legs(nav_search *search, hub_solver *state, int end, nav_cell other_end) {
    const hub_labels *labels = state->labels;
    const landmark_table *table = landmark_table_of(&labels->handle);
    bool has_landmarks = has_one_cost(&labels->handle.terrain->default_map);
    const landmark_distances *there = landmark_distances_at(table, other_end);
    const landmark_range range = {*there, *there};
    uint64_t least = UINT64_MAX;
    state->bounds[end].count = 0;
    for (size_t i = 0; i < state->all_legs[end].count; i++) {
        subgoal_edge leg = state->all_legs[end].items[i];
        nav_cell cell = subgoal_cell(labels, leg.subgoal);
        uint64_t gap = has_landmarks ? landmark_gap(landmark_distances_at(table, cell), &range) : 0;
        uint64_t rest =
            MAX((gap - (gap > 0)) << table->shift, (uint64_t)leg_weight(state, cell, other_end));
        uint64_t bound = has_links(state) ? 0 : MIN(leg.weight + rest, (uint64_t)NO_ROUTE - 1);
        ARRAY_PUSH(&search->scratch, &state->bounds[end], (uint32_t)bound);
        least = MIN(least, bound << 32 | i);
    }
    return (uint32_t)least;
}

// Adds one of `all_legs` to `legs`.
static void choose_leg(nav_search *search, hub_solver *state, int end, size_t place) {
    subgoal_edge leg = state->all_legs[end].items[place];
    hub_label label = label_at_end_of(state->labels, leg);
    prefetch(label.entries, label.size * sizeof *label.entries);
    ARRAY_PUSH(&search->scratch, &state->legs[end], leg);
    spend(search, 2 * (int64_t)label.size);
}

// On open ground an end has dozens of legs. The likeliest of each end give a first route, and only
// the legs that might beat it are then compared.
static void try_legs(nav_search *search, hub_solver *state, nav_cell goal) {
    try_two_legs(state, goal);
    if (!state->all_legs[AT_START].count || !state->all_legs[AT_GOAL].count) return;
    for (int end = AT_START; end <= AT_GOAL; end++) {
        state->legs[end].count = 0;
        choose_leg(search, state, end,
                   bound_legs(search, state, end, end == AT_GOAL ? state->run->start : goal));
    }
    if (search->out_of_memory) return;
    try_hubs(state, goal);
    if (state->all_legs[AT_START].count + state->all_legs[AT_GOAL].count == 2) return;
    for (int end = AT_START; end <= AT_GOAL; end++) {
        state->legs[end].count = 0;
        for (size_t i = 0; i < state->all_legs[end].count; i++)
            if (state->bounds[end].items[i] < state->best.weight) choose_leg(search, state, end, i);
        if (!state->legs[end].count) return;
    }
    try_hubs(state, goal);
}

static void try_goal(nav_search *search, hub_solver *state, nav_cell goal) {
    uint32_t weight = leg_weight(state, state->run->start, goal);
    if (weight < state->best.weight &&
        nav_subgoal_leg_is_open(&state->labels->grid, state->run->start, goal)) {
        state->best = (hub_route){weight, state->run->start, goal, .kind = BY_ONE_LEG};
        if (!has_links(state)) return;
    }
    find_legs(search, state, AT_GOAL, goal);
    try_legs(search, state, goal);
}

// While a bake is in use, a map can only have lost cells and moves, and gained dearer ground.
static bool is_as_baked(const profile_map *map, const hub_labels *labels) {
    return has_one_cost(map) && !map->stats.has_shut_sides &&
           map->stats.walkable == labels->handle.terrain->default_map.stats.walkable;
}

static run_outcome find_route(nav_search *search, const hub_solver *state) {
    grid_view *view = search_view(search);
    search_run *run = state->run;
    if (state->best.weight == NO_ROUTE) return has_budget(run) ? RUN_DECLINED : RUN_EXHAUSTED;
    if (state->best.weight > with_rounding(run->max_cost) * sweep_unit(view->map))
        return RUN_DECLINED;
    cell_route baked = {0}, verified = {0};
    bool is_changed = !is_as_baked(view->map, state->labels);
    if (!nav_hub_route_unpack(state->labels, view->map, &state->best, &search->scratch, &baked))
        return RUN_DECLINED;
    spend(search, 10 * (int64_t)baked.count);
    if (is_changed && !nav_verify_route(view, &baked, &search->scratch, &verified))
        return RUN_DECLINED;
    run->route = is_changed ? verified : baked;
    return RUN_ARRIVED;
}

static nav_result step(nav_search *search, void *memory) {
    hub_solver *state = memory;
    const goal_set *goals = state->run->goals;
    if (search->out_of_memory) return NAV_NO_MEMORY;
    while (state->next_goal < goals->count) {
        const search_goal *goal = &goals->items[state->next_goal++];
        if (!goal->has_cell) continue;
        uint32_t bound = has_links(state) ? 0 : leg_weight(state, state->run->start, goal->cell);
        heap_push(&search->scratch, &state->goals, (heap_entry){bound, state->next_goal - 1});
        if (spend(search, 20)) return NAV_PENDING;
    }
    while (state->goals.count && state->goals.items[0].key < state->best.weight) {
        try_goal(search, state, goals->items[heap_pop(&state->goals).value].cell);
        if (spend(search, 50)) return NAV_PENDING;
    }
    state->run->end = find_route(search, state);
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}

const solver nav_hub_solver = {suits, sizeof(hub_solver), begin, step};
