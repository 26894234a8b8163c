// Shares spans out among floors, on each of which no two lie above the same cell.
//
// Every span has one home floor. That floor also holds copies of the spans around it, as far as the
// widest disc that fits there can reach, so a body's moves at home are its true moves.
#pragma once

#include "base/heap.h"
#include "mesh/spans.h"
#include "nav/floors.h"

enum { NO_HOME = UINT8_MAX, OFF_FLOOR = INT16_MAX };

typedef struct {
    uint32_t flood;    // the last that reached it
    uint16_t distance; // what the current stage measures; OFF_FLOOR unless the floor holds it
    uint8_t home;
    uint8_t refusals; // how many floors held it, but had too little of its surroundings
} span_state;

typedef struct floor_plan floor_plan;
struct floor_plan {
    const span *spans;
    uint32_t span_count, column_count;
    span_state *states;
    uint32_t homeless;

    // The spans of each floor, one floor after another.
    ARRAY(uint32_t) members;
    size_t starts[NAV_MAX_FLOORS + 1];
    int floor; // that is being filled; in the end, how many there are

    uint32_t *occupants; // for each column, 1 + its entry in `members` on this floor, or 0
    nav_result (*next)(nav_search *search, floor_plan *plan);
    size_t done; // items of that stage
    int pass;
    ARRAY(uint32_t) in_order;   // the floor's spans, by column
    ARRAY(uint32_t) candidates; // these spans include every seed of the next floor

    // A flood adds one connected stretch of homeless ground to the floor, lowest first.
    heap seeds, higher, margin;
    ARRAY(uint32_t) level;
    float band;                  // how far above its last rise the flood takes ground as level
    float level_top;             // the height that this comes to
    uint32_t flood, first_flood; // the current one, and the first of this floor
    size_t flood_start;          // in `members`
    bool is_flood_blocked;       // by what another flood has put on this floor
};

// How far round a span its home floor must go on, unless the ground itself ends. A disc's step
// sweeps up to three cells beyond its radius, and distances over spans are up to a tenth out.
static inline int needed_margin(const span *own) {
    return own->clearance + own->clearance / 10 + 3 * SPAN_STEP;
}

// Zeroed but for `band`, `plan` is at the start.
nav_result nav_floor_plan_step(nav_search *search, floor_plan *plan, const span_graph *graph,
                               uint32_t column_count);

// floor_flood.c: fills the current floor from `seeds`.
nav_result nav_flood_floor(nav_search *search, floor_plan *plan);

// Orders spans by height in a heap.
static inline heap_entry by_height(const floor_plan *plan, uint32_t number) {
    uint32_t bits;
    memcpy(&bits, &plan->spans[number].height, sizeof bits);
    bits = bits >> 31 ? ~bits : bits | 1u << 31;
    return (heap_entry){(uint64_t)bits << 32 | number, number};
}
