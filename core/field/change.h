// Where one version of a field differs from the one before.
#pragma once

#include "map/floors.h"

// Zeroed, nothing differs.
typedef struct {
    box area;        // flat
    uint64_t floors; // see `floor_bit`
} changed_area;

// Floors that are 64 apart share a bit, so one may be taken as changed when it is not.
static inline uint64_t floor_bit(int floor) {
    return bit(floor % 64);
}

// `stored` lies within one chunk.
static inline void add_change(changed_area *changed, const floor_layout *floors, box stored) {
    if (box_is_empty(stored)) return;
    changed->area = box_union(changed->area, flat_box(floors, stored));
    changed->floors |= floor_bit(floor_of_box(floors, stored));
}

static inline bool is_change_known(const changed_area *changed, const floor_layout *floors,
                                   nav_cell stored) {
    return changed->floors & floor_bit(floor_of(floors, stored)) &&
           box_holds(changed->area, flat_cell(floors, stored));
}

// Adds the floors that show the same ground as a changed one, as a field reads alike on them all.
// Returns the work that this took.
int64_t nav_spread_change(changed_area *changed, const floor_layout *floors);
