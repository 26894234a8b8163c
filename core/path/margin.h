// Moves a smoothed path away from the walls, as far as there is room.
#pragma once

#include "path/polyline.h"

typedef struct {
    nav_point at;
    double clearance; // up to a little more than is wanted
    double aim;       // the clearance to push it to
    double leg_room;  // the clearance that a shortcut must keep along the leg that ends here
    bool is_new;      // it has yet to be pushed away from the walls
    bool waits;       // it stays new for another pass
} margin_point;

typedef ARRAY(margin_point) margin_points;

// Zeroed, or after an earlier use, it is ready to begin.
typedef struct margin_keeping margin_keeping;
struct margin_keeping {
    polyline *line;
    double wanted; // the radius and the margin, in cells
    nav_result (*next)(nav_search *search, margin_keeping *state);
    margin_points points, split; // `split` becomes the points of the next pass
    size_t done;
    int passes;
};

// The view's body, a point or a disc, can walk `line`, which is changed in place and has no links.
void nav_margin_begin(margin_keeping *state, polyline *line, double wanted);
nav_result nav_margin_step(nav_search *search, margin_keeping *state);
