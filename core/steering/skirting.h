// Going round agents that stand still. Sidesteps treat each neighbour alone, so those for two that
// stand side by side cancel out. Here they count together, as one obstacle.
#pragma once

#include "steering/avoidance.h"

// Whether a neighbour stands, and this agent cannot or will not push it aside.
bool nav_is_immovable(const avoidance_query *query, const neighbour *next);

// Turns `heading` to the nearest direction in which no standing neighbour is met within
// `distance`, if there is one. Returns whether an immovable neighbour was in the way.
bool nav_skirt(map_reader *reader, agent *self, const avoidance_query *query, float distance,
               vec *heading);
