// Turns a place into the cell where a body's route starts or ends.
#pragma once

#include "analysis/nearest.h"

// A large disc's way between a point and its route may cross a side that is open one way only. It
// joins the route where it can go both ways, and failing that, as its role needs.
typedef enum { AS_START, AS_GOAL, AS_EITHER } endpoint_role;

typedef struct {
    bool fits; // the body fits at `point`, and a straight leg joins it to the route point of `cell`
    bool snapped; // `point` is not where the place was
    nav_cell cell;
    nav_point point;
    nav_point world; // `point` as the caller gave it, with no rounding
    nav_point flat;  // `point` on floor 0
} endpoint;

endpoint nav_endpoint_at(grid_view *view, nav_place place, endpoint_role role);

// The same for a stored cell.
endpoint nav_endpoint_in(grid_view *view, nav_cell cell);

// The state of one call to `nav_endpoint_step` that paused. Zeroed, or after NAV_OK, it is ready.
typedef struct {
    nearest_search finder;
    bool seeking;
} snap_state;

// Like `nav_endpoint_at`, but moves a blocked place up to `snap`, in world units.
nav_result nav_endpoint_step(nav_search *search, snap_state *state, nav_place place,
                             endpoint_role role, double snap, endpoint *result);
