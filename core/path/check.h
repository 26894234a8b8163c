// What has happened to one leg of a path since it was found.
#pragma once

#include "moves/grid_task.h"

// Whether a link that the view's body can take leads from the one route point to the other.
bool nav_leg_is_link(grid_view *view, nav_point from, nav_point to);

// Whether the view's body can walk it.
bool nav_leg_is_open(grid_view *view, nav_point from, nav_point to);

// Whether an open leg got dearer after `edit_number`.
bool nav_leg_got_dearer(grid_view *view, nav_point from, nav_point to, uint64_t edit_number);

// Whether it is walked to another col and row, and so is dearer without diagonal steps.
bool nav_leg_is_slanted(grid_view *view, nav_point from, nav_point to);
