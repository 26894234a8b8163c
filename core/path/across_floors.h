// Shapes a path whose legs may lead from one floor to another.
#pragma once

#include "nav/path.h"
#include "path/follow_ground.h"
#include "path/margin.h"
#include "path/smooth.h"

typedef struct {
    nav_point point; // stored
    bool is_joint;   // the path was cut here because it changes floor
} floor_point;

typedef ARRAY(floor_point) floor_line;

// Zeroed, or after an earlier use, it is ready for points to be added.
typedef struct floor_shaping floor_shaping;
struct floor_shaping {
    const nav_path_query *query;
    floor_line line, result;
    nav_result (*next)(nav_search *search, floor_shaping *state);
    size_t done; // points that the current stage has dealt with
    int round;
    bool is_last_round; // in which the pieces get their margin and follow the ground
    bool has_moved;     // some joint in this round
    polyline piece;     // of the line, on one floor
    smoothing smoothing;
    margin_keeping margin_keeping;
    ground_following ground_following;
};

// Appends stored points that lie on one floor. They go on from where the line ends, if it has
// begun.
void nav_floor_line_add(nav_search *search, floor_line *line, const polyline *piece);

// Changes `state->line` in place, as the query asks.
void nav_floor_shaping_begin(floor_shaping *state, const nav_path_query *query);
nav_result nav_floor_shaping_step(nav_search *search, floor_shaping *state);
