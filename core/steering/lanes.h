// Lanes round corners. If everyone aimed at the corner itself, a wide group would pinch to single
// file there. So each agent passes it as far out as the others on its inner side need.
#pragma once

#include "steering/avoidance.h"

// The direction in which to walk from a point so as to round a corner in a lane.
vec nav_lane_heading(nav_point from, nav_point corner, int side, float lane);

// How far outside a corner a disc can pass, up to `most`. `inward` and `onward` are the directions
// of the way before and after it.
float nav_corner_room(map_reader *reader, double radius, nav_point corner, vec inward, vec onward,
                      int side, float most);

// Moves an agent's lane to just outside those of its neighbours.
void nav_update_lane(map_reader *reader, agent *self, const avoidance_query *query);

// Narrows an agent's lane if a wall stands in it.
void nav_check_lane(map_reader *reader, agent *self);

// Bears aside from oncoming traffic. Those who walk the same way take it up from each other, so
// two groups that meet slide past each other as wholes, and two streams form lanes.
vec nav_veer(agent *self, const avoidance_query *query, vec velocity);
