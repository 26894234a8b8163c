// The geometry of chasing and fleeing. A building is the solid ground about a target that lies on a
// wall.
#pragma once

#include "steering/avoidance.h"

enum { BUILDING_REACH = 32 }; // cells from such a target, within which the building must end

// Where a line from a point on a wall first meets open ground. False if that is too far.
bool nav_building_edge(map_reader *reader, nav_point target, vec way, nav_point *edge);

// Whether a wall within `reach` of a point belongs to the building about `target`.
bool nav_touches_building(map_reader *reader, nav_point point, double reach, nav_point target);

// Whether the first wall that an agent meets on its way straight to `target` is that building.
bool nav_faces_building(map_reader *reader, const agent *self, nav_point target);

// The velocity of a chaser that heads straight for `point`, which moves as its target does. It
// stops closing in at `stop` from there.
vec nav_intercept(const agent *self, const avoidance_query *query, nav_point point, float stop);

// The spot within a chaser's reach of its target that is nearest to it round the target, and where
// nobody stands. False if there is none.
bool nav_find_free_spot(map_reader *reader, const neighbour_grid *others, size_t index,
                        const agent *self, nav_point *spot);

// Where to run from a threat: the end of a straight walk of at most `stride`. It is the agent's own
// position if it is cornered.
nav_point nav_find_refuge(const profile_map *map, const agent *self, nav_point threat,
                          float stride);
