// The last two things that a query may ask of a path's shape: a margin, and following the ground.
#pragma once

#include "nav/path.h"
#include "path/follow_ground.h"
#include "path/margin.h"

// Zeroed, or after NAV_OK, it is ready.
typedef struct {
    enum { TAKING_PIECE, KEEPING_MARGIN, FOLLOWING_GROUND } stage;
    polyline uncut, piece;
    size_t next_leg; // of `uncut`, by its last point
    floor_walk walk; // along the leg before that one
    margin_keeping margin_keeping;
    ground_following ground_following;
} finishing;

// The view's body can walk `line`, which is changed in place and has no links.
nav_result nav_finishing_step(nav_search *search, finishing *state, const nav_path_query *query,
                              polyline *line);
