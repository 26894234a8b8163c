// Turns a place into the cell where a body's route starts or ends.
#pragma once

#include "search/nearest.h"

// A large disc's way between a point and its route may cross a side that is open one way only. It
// joins the route where it can go both ways, and failing that, as its role needs.
typedef enum { AS_START, AS_GOAL, AS_EITHER } anchor_role;

typedef struct {
    bool fits; // the body fits at `point`, and a straight leg joins it to the route point of `cell`
    bool snapped; // `point` is not where the place was
    nav_cell cell;
    nav_point point;
    nav_point world; // `point` as the caller gave it, with no rounding
} anchor;

anchor nav_anchor_at(view *scene, nav_place place, anchor_role role);

// The state of one call to `nav_anchor_step` that paused. Zeroed, or after NAV_OK, it is ready.
typedef struct {
    nearest finder;
    bool seeking;
} snapper;

// Like `nav_anchor_at`, but moves a blocked place up to `snap`, in world units.
nav_result nav_anchor_step(nav_search *search, snapper *state, nav_place place, anchor_role role,
                           double snap, anchor *result);
