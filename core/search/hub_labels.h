// What a deep bake adds to a quick one. Each subgoal has a label: a short list of hubs, which are
// other subgoals, with its distance to each. The labels of any two subgoals share a hub that lies
// on a cheapest route between them (Cohen, Halperin, Kaplan and Zwick, "Reachability and Distance
// Queries via 2-Hop Labels", 2003).
//
// The labels measure the baked terrain as if every open cell had its lowest cost and every link led
// both ways. So their distances are lower bounds for as long as the bake is in use.
#pragma once

#include "map/baked_terrain.h"
#include "search/subgoals.h"

enum {
    SUBGOAL_BITS = 22,
    SLOT_BITS = 9, // a slot is the place of an entry in its label
    MAX_HUB_DISTANCE = 1 << 30,
};

typedef struct {
    uint32_t hub; // its rank, from 0 for the most important
    uint32_t distance;
} hub_entry;

// The next subgoal on the way to an entry's hub, and that hub's slot there. The leg leads from that
// subgoal to this one.
typedef struct {
    uint32_t subgoal : SUBGOAL_BITS, slot : SLOT_BITS, is_link : 1;
} hub_step;

typedef struct {
    uint16_t x, y;        // from the first cell of the terrain
    uint32_t first_entry; // of its label, which ends where that of the next subgoal begins
} subgoal_record;

// The part of a deep bake that is slow to make, in one block that can be saved. After it come a
// `subgoal_record` for each subgoal and one more, the entries, and a step for each entry.
typedef struct {
    uint64_t checksum;    // of all that follows
    uint64_t fingerprint; // of the subgoal graph
    uint32_t subgoal_count, entry_count;
    uint64_t outcome; // a nav_deep_outcome. Unless it is NAV_DEEP_BUILT, both counts are 0
} label_block;

typedef struct {
    bake_handle handle;
    label_block *block;
    // These are set only if the outcome is NAV_DEEP_BUILT.
    subgoal_grid grid;
    subgoal_record *subgoals;
    hub_entry *entries;
    hub_step *steps;
} hub_labels;

// The labels of a bake, or NULL if it has none.
static inline const hub_labels *hub_labels_of(const bake_handle *bake) {
    const hub_labels *labels = bake && bake->quick ? (const hub_labels *)bake : NULL;
    return labels && labels->entries ? labels : NULL;
}

static inline nav_cell subgoal_cell(const hub_labels *labels, uint32_t subgoal) {
    return (nav_cell){labels->grid.bounds.x0 + labels->subgoals[subgoal].x,
                      labels->grid.bounds.y0 + labels->subgoals[subgoal].y};
}
