// Adds points to a path over hills, so that straight lines between them stay near the ground.
#pragma once

#include "path/polyline.h"

// Zeroed, or after NAV_OK, it is ready.
typedef struct {
    size_t done; // points
    polyline result;
    polyline samples; // along the current leg
} ground_following;

// The grid has a relief. `line` has no links, and is changed in place.
nav_result nav_follow_ground_step(nav_search *search, ground_following *state, polyline *line);
