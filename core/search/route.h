// A route is a path over cells, as a solver finds it.
#pragma once

#include "base/arena.h"
#include "map/links.h"

#include <stdlib.h>

typedef struct {
    nav_cell cell;
    const directed_link *via; // the link that leads here, or NULL for a walked leg
} waypoint;

// The first, turning and last cells of a route. Each leg is straight, diagonal or a link.
typedef ARRAY(waypoint) cell_route;

// How many steps a straight or diagonal leg takes.
static inline int steps_between(nav_cell from, nav_cell to) {
    return MAX(abs(to.col - from.col), abs(to.row - from.row));
}

// The next cell on the leg that ends at `end`.
static inline nav_cell step_towards(nav_cell at, const waypoint *end) {
    return end->via ? end->cell : stepped(at, direction_between(at, end->cell));
}

// Adds a cell on a row, column or diagonal of the last one, or at the end of `via`.
void nav_route_extend(arena *scratch, cell_route *route, nav_cell cell, const directed_link *via);
void nav_route_reverse(cell_route *route);
