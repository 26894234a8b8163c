// Fills a floor. Each flood starts at the lowest homeless span left, and rises until the ground
// would pass over itself. Before it rises, it copies a margin from the floors that it borders on.
// A flood that meets an earlier one is taken back whole, so a storey is not split round the holes
// in the storey below.
#include "mesh/floor_plan.h"

enum { VISIT_COST = 30 };

// False if another span has its column.
ALWAYS_INLINE bool place(nav_search *search, floor_plan *plan, uint32_t number) {
    uint32_t *occupant = &plan->occupants[plan->spans[number].column];
    if (*occupant) return plan->members.items[*occupant - 1] == number;
    if (!ARRAY_PUSH(&search->scratch, &plan->members, number)) return false;
    *occupant = (uint32_t)plan->members.count;
    plan->states[number].distance = 0;
    return true;
}

// In the margin, a span's `distance` is how much further the margin must go on.
static void extend_margin(nav_search *search, floor_plan *plan, uint32_t number, int left) {
    span_state *state = &plan->states[number];
    if (left <= 0 || !number || state->home == NO_HOME || !place(search, plan, number) ||
        state->distance >= left)
        return;
    state->distance = (uint16_t)left;
    heap_push(&search->scratch, &plan->margin, (heap_entry){(uint64_t)(UINT16_MAX - left), number});
}

static void spread_margin(nav_search *search, floor_plan *plan) {
    heap_entry next = heap_pop(&plan->margin);
    uint32_t number = (uint32_t)next.value;
    int left = plan->states[number].distance;
    if (left != UINT16_MAX - (int)next.key) return;
    for (int side = 0; side < SIDES; side++) {
        extend_margin(search, plan, plan->spans[number].beside[side], left - SPAN_STEP);
        extend_margin(search, plan, span_diagonal(plan->spans, number, side), left - SPAN_DIAGONAL);
    }
}

ALWAYS_INLINE void reach(nav_search *search, floor_plan *plan, const span *from, uint32_t number) {
    span_state *state = &plan->states[number];
    if (!number || state->flood == plan->flood) return;
    if (state->home != NO_HOME) {
        extend_margin(search, plan, number,
                      needed_margin(from) + from->clearance / 5 + 2 * SPAN_STEP);
        return;
    }
    plan->is_flood_blocked |= state->flood >= plan->first_flood;
    state->flood = plan->flood;
    if (plan->spans[number].height > MAX(from->height, plan->level_top))
        heap_push(&search->scratch, &plan->higher, by_height(plan, number));
    else
        ARRAY_PUSH(&search->scratch, &plan->level, number);
}

static void visit(nav_search *search, floor_plan *plan, uint32_t number) {
    const span *own = &plan->spans[number];
    if (!place(search, plan, number)) {
        plan->is_flood_blocked |= plan->occupants[own->column] <= plan->flood_start;
        return;
    }
    // East and west are visited first, since spans lie in memory row by row.
    static const int ORDER[SIDES] = {SOUTH_SIDE, NORTH_SIDE, WEST_SIDE, EAST_SIDE};
#pragma GCC unroll 4
    for (int i = 0; i < SIDES; i++) reach(search, plan, own, own->beside[ORDER[i]]);
}

// Sorting every span of a gentle slope by height would take long, so a flood rises by bands.
static void rise_to(nav_search *search, floor_plan *plan, uint32_t number) {
    plan->level_top = plan->spans[number].height + plan->band;
    visit(search, plan, number);
}

static void take_back_one(floor_plan *plan) {
    plan->level.count = plan->higher.count = plan->margin.count = 0;
    plan->is_flood_blocked = plan->members.count > plan->flood_start;
    if (!plan->is_flood_blocked) return;
    uint32_t number = plan->members.items[--plan->members.count];
    plan->occupants[plan->spans[number].column] = 0;
    plan->states[number].distance = OFF_FLOOR;
}

static void start_flood(nav_search *search, floor_plan *plan, uint32_t seed) {
    if (plan->states[seed].flood >= plan->first_flood) return;
    plan->states[seed].flood = ++plan->flood;
    plan->flood_start = plan->members.count;
    rise_to(search, plan, seed);
}

nav_result nav_flood_floor(nav_search *search, floor_plan *plan) {
    do {
        if (plan->is_flood_blocked)
            take_back_one(plan);
        else if (plan->level.count)
            visit(search, plan, plan->level.items[--plan->level.count]);
        else if (plan->margin.count)
            spread_margin(search, plan);
        else if (plan->higher.count)
            rise_to(search, plan, (uint32_t)heap_pop(&plan->higher).value);
        else if (plan->seeds.count)
            start_flood(search, plan, (uint32_t)heap_pop(&plan->seeds).value);
        else
            return NAV_OK;
    } while (!spend(search, VISIT_COST));
    return NAV_PENDING;
}
