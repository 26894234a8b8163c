// Drops each point of a path that the body can skip by going straight.
#pragma once

#include "path/polyline.h"

// Zeroed, or after NAV_OK, it is ready.
typedef struct {
    size_t kept, next;
    ARRAY(float) crossed; // the costs of the ground under the legs to replace, in order
} shortcutting;

// Whether the body may go straight from the first of three points to the last.
bool nav_may_skip(nav_search *search, shortcutting *state, const grid_body *body,
                  const nav_point points[3]);

// Removes points, in place, until none may be skipped.
nav_result nav_shortcut_step(nav_search *search, shortcutting *state, const grid_body *body,
                             polyline *line);
