// Who gives way in a crush. An agent retreats from a neighbour of higher priority, and passes that
// priority on to those behind it, so a jam opens instead of locking (after Okumura, Machida, Défago
// and Tamura, 2019). If oncoming traffic keeps it from any progress, it also stops pressing forward
// until that has gone by, and so do those behind it. That is how one side backs out of a passage.
#pragma once

#include "steering/avoidance.h"

// Updates the agent's `push` and `yield_time`, and returns the velocity at which it must retreat.
vec nav_yield(agent *self, const avoidance_query *query);
