// Finds the convex corners that a path could catch on as one of its turns is pulled straight.
// Points are flat here.
#pragma once

#include "path/polyline.h"

// A convex corner of an obstacle, grown by the body: the path stays `radius` away from `centre`.
typedef struct {
    nav_point centre;
    double radius;
    nav_point inside; // just within the grown obstacle: it tells which side of a leg that is on
    nav_cell ground;  // the stored cell that it faces
} obstacle_corner;

typedef ARRAY(obstacle_corner) corner_list;

// A straight leg. `direction` is a unit vector, also where the leg has no length.
typedef struct {
    nav_point from, to, direction;
} segment;

// Two legs that make a turn, and the straight leg that would replace them.
typedef struct {
    segment in, out, straight;
    double side;       // 1 if the turn is to the left, else -1
    nav_cell ground;   // a stored cell at the turn, which tells its floor
    float ground_cost; // cells that cost more than this are obstacles too
} turn_triangle;

// A point passes corners this far off, in cells, since it may not slide along a wall.
static const double CORNER_GAP = 1.0 / 1024;

// Lists the corners on the inner side of the turn that lie in the triangle or close to it.
void nav_find_corners(nav_search *search, const grid_body *body, const turn_triangle *turn,
                      corner_list *corners);
