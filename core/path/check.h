// What has happened to one leg of a path since it was found.
#pragma once

#include "search/task.h"

// Whether a hop that the view's body can take leads from the one route point to the other.
bool nav_leg_is_hop(view *scene, nav_point from, nav_point to);

// Whether the view's body can walk it.
bool nav_leg_is_open(view *scene, nav_point from, nav_point to);

// Whether an open leg got dearer after `tick`.
bool nav_leg_has_risen(view *scene, nav_point from, nav_point to, uint64_t tick);

// Whether it is walked to another col and row, and so is dearer without diagonal steps.
bool nav_leg_is_slanted(view *scene, nav_point from, nav_point to);
