// Areas: the kinds of ground and of obstacle to which a following profile gives costs of its own.
// A chunk stores the areas of its terrain as it stores costs, so a cell of area 0 is "not open".
#pragma once

#include "base/registry.h"
#include "map/cells.h"
#include "nav/edit.h"

// An area that no profile can name. A wall of this area is a wall to all of them.
enum { AREA_SOLID = NAV_MAX_AREA + 1 };

typedef struct {
    uint64_t words[AREA_SOLID / 64 + 1];
} area_set;

static inline void area_set_add(area_set *set, uint32_t area) {
    set->words[area / 64] |= bit((int)(area % 64));
}

static inline bool area_set_has(const area_set *set, uint32_t area) {
    return has_bit(set->words[area / 64], (int)(area % 64));
}

static inline bool area_sets_meet(const area_set *a, const area_set *b) {
    uint64_t common = 0;
    for (int i = 0; i < AREA_SOLID / 64; i++) common |= a->words[i] & b->words[i];
    return common;
}

// The definition of a following profile. The record's id is its name.
typedef struct {
    record record;
    area_set named;
    size_t count;
    nav_area_cost items[]; // in order of area
} area_costs;

// No area is given twice. NULL if memory runs out.
area_costs *nav_area_costs_create(nav_memory *memory, const nav_following_profile *given);
bool nav_area_costs_equal(const area_costs *a, const area_costs *b);

// The cost of something of this area that costs `cost` on the default profile. `costs` may be NULL.
static inline float cost_in_area(const area_costs *costs, uint32_t area, float cost) {
    if (!costs || !area_set_has(&costs->named, area)) return cost;
    int index = count_bits(costs->named.words[area / 64] & (bit((int)(area % 64)) - 1));
    for (uint32_t i = 0; i < area / 64; i++) index += count_bits(costs->named.words[i]);
    return costs->items[index].cost;
}

static inline uint32_t area_at(const cell_block *areas, int x, int y) {
    return (uint32_t)cells_cost(areas, x, y);
}
