// Turns what the labels of a deep bake say of a route into its cells.
#pragma once

#include "search/hub_labels.h"
#include "search/route.h"

// An entry of a subgoal's label.
typedef struct {
    uint32_t subgoal, slot;
} label_place;

// A route as the labels give it.
typedef struct {
    uint32_t weight;
    nav_cell start, goal;
    enum { BY_ONE_LEG, BY_TWO_LEGS, BY_HUB } kind;
    // BY_HUB: the hub's entries in the labels of the first and the last subgoal. BY_TWO_LEGS: both
    // name the subgoal where the legs meet.
    label_place ends[2];
} hub_route;

// Fills `route`, which is empty. False if memory runs out, or if the route needs a link that `map`
// lacks at the baked weight.
bool nav_hub_route_unpack(const hub_labels *labels, const profile_map *map, const hub_route *packed,
                          arena *scratch, cell_route *route);
