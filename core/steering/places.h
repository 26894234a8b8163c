// The places of agents that one order sends to one goal. With no formation, they fill a disc.
#pragma once

#include "base/arena.h"
#include "steering/agent.h"

// Sets each member's `offset` from the centre. A box or a line looks along `facing`, a unit vector.
// `spacing` is 0 to suit each agent's size. False if memory runs out.
bool nav_assign_places(arena *scratch, agent **members, size_t count, nav_formation shape,
                       vec facing, float spacing);

nav_point nav_centre_of_agents(agent *const *members, size_t count);

// The point near `centre`, and in sight of it for a disc, about which the fewest of these places
// lie in walls. Of equally good ones it is the nearest.
nav_point nav_roomiest_centre(map_reader *reader, double radius, nav_point centre,
                              const vec *offsets, size_t count);
