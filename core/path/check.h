// What has happened to one leg of a path since it was found.
#pragma once

#include "moves/floor_cast.h"
#include "moves/grid_task.h"

// Whether a link that the view's body can take leads from the one route point to the other.
bool nav_leg_is_link(grid_view *view, nav_point from, nav_point to);

// Whether the view's body can walk it.
bool nav_leg_is_open(grid_view *view, nav_point from, nav_point to);

// Whether an open leg got dearer after `edit_number`.
bool nav_leg_got_dearer(grid_view *view, nav_point from, nav_point to, uint64_t edit_number);

// Whether it is walked to another col and row, and so is dearer without diagonal steps.
bool nav_leg_is_slanted(grid_view *view, nav_point from, nav_point to);

// Gives the parts of a leg, each on one floor. It is one part on a grid of one floor, and also if
// it is a link.
typedef struct {
    nav_point from, to; // of the current part; stored

    floor_walk walk;
    bool is_whole, is_done;
} leg_parts;

// The ends are stored.
leg_parts nav_leg_parts(grid_view *view, nav_point from, nav_point to);
bool nav_next_leg_part(leg_parts *parts);

// The stored position of a point of a path. `heights` may be NULL.
static inline nav_point path_point(const nav_grid *grid, const nav_point *points,
                                   const float *heights, size_t index) {
    return nav_point_on_floor(grid, from_world(grid, points[index]),
                              heights ? heights[index] : NAN);
}
