// Floors are made one by one. Each is flooded with homeless spans. Those that lie far enough from
// where the floor cuts the ground off get it as their home, and the floor keeps only them and their
// margins. The rest wait for the next floor.
#include "mesh/floor_plan.h"

enum { FAR = 1000, VISIT_COST = 10, BATCH = 256 };

static nav_result find_seeds(nav_search *search, floor_plan *plan);

// Round the post of a tight spiral stair, no floor can hold a span's whole margin. After some
// refusals the span makes do with less, which may only keep a disc from a gap that it just fits.
static int accepted_margin(const span *own, int refusals) {
    if (refusals < 2) return needed_margin(own);
    if (refusals == 2) return own->clearance + SPAN_STEP;
    return refusals < 5 ? SPAN_STEP : 0;
}

static void mark_cut(floor_plan *plan, uint32_t number) {
    bool is_cut = false;
    for (int side = 0; side < SIDES; side++) {
        uint32_t next = plan->spans[number].beside[side];
        is_cut |= next && plan->states[next].distance == OFF_FLOOR;
    }
    plan->states[number].distance = is_cut ? 0 : FAR;
}

ALWAYS_INLINE void lower_distance(floor_plan *plan, uint32_t number, int first_side) {
    int least = plan->states[number].distance;
#pragma GCC unroll 2
    for (int side = first_side; side < first_side + 2; side++) {
        uint32_t straight = plan->spans[number].beside[side];
        uint32_t diagonal = span_diagonal(plan->spans, number, side);
        least = MIN(least, plan->states[straight].distance + SPAN_STEP);
        least = MIN(least, plan->states[diagonal].distance + SPAN_DIAGONAL);
    }
    plan->states[number].distance = (uint16_t)least;
}

// From here on, a `distance` below FAR means that the span is in the margin of one at home.
static void settle(floor_plan *plan, uint32_t number) {
    span_state *state = &plan->states[number];
    const span *own = &plan->spans[number];
    bool is_settled =
        state->home == NO_HOME && state->distance >= accepted_margin(own, state->refusals);
    if (is_settled) state->home = (uint8_t)plan->floor;
    if (state->home == NO_HOME) state->refusals++;
    plan->homeless -= is_settled;
    state->distance = (uint16_t)(is_settled ? FAR - needed_margin(own) - 2 * SPAN_STEP : FAR);
}

// A span that has just got its home may leave a neighbour as the lowest of its stretch.
static void leave_floor(nav_search *search, floor_plan *plan, uint32_t number) {
    const span *own = &plan->spans[number];
    span_state *state = &plan->states[number];
    if (state->distance < FAR) plan->members.items[plan->members.count++] = number;
    plan->occupants[own->column] = 0;
    state->distance = OFF_FLOOR;
    for (int side = 0; state->home == plan->floor && side < SIDES; side++)
        if (own->beside[side] && plan->states[own->beside[side]].home == NO_HOME)
            ARRAY_PUSH(&search->scratch, &plan->candidates, own->beside[side]);
}

enum { MEASURE_CUTS, MEASURE_CUTS_BACK, SETTLE, MEASURE_MARGINS_BACK, LEAVE, PASSES };

static void run_batch(nav_search *search, floor_plan *plan, size_t first, size_t end) {
    const uint32_t *spans = plan->in_order.items, *last = spans + plan->in_order.count - 1;
    switch (plan->pass) {
    case MEASURE_CUTS:
        for (size_t i = first; i < end; i++) {
            mark_cut(plan, spans[i]);
            lower_distance(plan, spans[i], WEST_SIDE);
        }
        break;
    case SETTLE:
        for (size_t i = first; i < end; i++) {
            settle(plan, spans[i]);
            lower_distance(plan, spans[i], WEST_SIDE);
        }
        break;
    case LEAVE:
        for (size_t i = first; i < end; i++) leave_floor(search, plan, spans[i]);
        break;
    default:
        for (size_t i = first; i < end; i++) lower_distance(plan, *(last - i), EAST_SIDE);
    }
}

static nav_result settle_floor(nav_search *search, floor_plan *plan) {
    for (; plan->pass < PASSES; plan->pass++, plan->done = 0)
        while (plan->done < plan->in_order.count) {
            size_t first = plan->done;
            plan->done = MIN(first + BATCH, plan->in_order.count);
            run_batch(search, plan, first, plan->done);
            if (spend(search, BATCH * VISIT_COST)) return NAV_PENDING;
        }
    plan->starts[++plan->floor] = plan->members.count;
    plan->pass = 0;
    plan->in_order.count = 0;
    plan->next = plan->homeless ? find_seeds : NULL;
    return NAV_OK;
}

static nav_result list_in_order(nav_search *search, floor_plan *plan) {
    while (plan->done < plan->column_count) {
        size_t first = plan->done,
               end = plan->done = MIN(first + BATCH, (size_t)plan->column_count);
        for (const uint32_t *entry = plan->occupants + first; entry < plan->occupants + end;
             entry++)
            if (*entry)
                ARRAY_PUSH(&search->scratch, &plan->in_order, plan->members.items[*entry - 1]);
        if (spend(search, 2 * (int64_t)BATCH)) return NAV_PENDING;
    }
    plan->done = 0;
    plan->members.count = plan->starts[plan->floor]; // those that stay are put back in order
    plan->next = settle_floor;
    return NAV_OK;
}

static nav_result flood_floor(nav_search *search, floor_plan *plan) {
    TRY(nav_flood_floor(search, plan));
    plan->next = list_in_order;
    return NAV_OK;
}

// Every connected stretch of homeless ground has at least one seed.
static bool is_seed(const floor_plan *plan, uint32_t number) {
    if (plan->states[number].home != NO_HOME || plan->spans[number].is_cramped) return false;
    for (int side = 0; side < SIDES; side++) {
        uint32_t next = plan->spans[number].beside[side];
        if (next && plan->states[next].home == NO_HOME &&
            by_height(plan, next).key < by_height(plan, number).key)
            return false;
    }
    return true;
}

static nav_result find_seeds(nav_search *search, floor_plan *plan) {
    if (plan->floor == NAV_MAX_FLOORS)
        return nav_fail(
            search, NAV_LIMIT,
            "the mesh needs over %d floors; read a part of it, with minHeight and maxHeight",
            NAV_MAX_FLOORS);
    while (plan->done < plan->candidates.count) {
        uint32_t *number = &plan->candidates.items[plan->done];
        if (is_seed(plan, *number)) {
            heap_push(&search->scratch, &plan->seeds, by_height(plan, *number));
            plan->done++;
        } else {
            *number = plan->candidates.items[--plan->candidates.count];
        }
        if (spend(search, VISIT_COST)) return NAV_PENDING;
    }
    plan->done = 0;
    plan->first_flood = plan->flood + 1;
    plan->next = flood_floor;
    return NAV_OK;
}

static nav_result find_first_candidates(nav_search *search, floor_plan *plan) {
    while (plan->done + 1 < plan->span_count) {
        uint32_t number = (uint32_t)++plan->done;
        if (is_seed(plan, number)) ARRAY_PUSH(&search->scratch, &plan->candidates, number);
        if (spend(search, VISIT_COST)) return NAV_PENDING;
    }
    plan->done = 0;
    plan->next = find_seeds;
    return NAV_OK;
}

static nav_result clear_states(nav_search *search, floor_plan *plan) {
    while (plan->done < plan->span_count) {
        size_t number = plan->done++;
        plan->states[number] = (span_state){.distance = OFF_FLOOR, .home = NO_HOME};
        plan->homeless += number && !plan->spans[number].is_cramped;
        if (spend(search, 2)) return NAV_PENDING;
    }
    plan->done = 0;
    plan->next = find_first_candidates;
    return NAV_OK;
}

nav_result nav_floor_plan_step(nav_search *search, floor_plan *plan, const span_graph *graph,
                               uint32_t column_count) {
    if (!plan->spans) {
        plan->spans = graph->items;
        plan->span_count = graph->count;
        plan->column_count = column_count;
        plan->states = arena_take(&search->scratch, graph->count * sizeof *plan->states);
        plan->occupants = arena_take_zeroed(&search->scratch, column_count * sizeof(uint32_t));
        plan->next = clear_states;
    }
    while (plan->next && !search->out_of_memory) TRY(plan->next(search, plan));
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}
