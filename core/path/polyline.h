// A path as straight legs between points, and what walking it costs. The points are stored
// ones, and a leg follows the ground, so on a grid with several floors it may end on another.
#pragma once

#include "base/vector.h"
#include "moves/floor_cast.h"
#include "moves/grid_task.h"

typedef ARRAY(nav_point) polyline;

// Appends a point, unless the line already ends there.
static inline void polyline_add(nav_search *search, polyline *line, nav_point point) {
    if (!line->count || !same_point(line->items[line->count - 1], point))
        ARRAY_PUSH(&search->scratch, line, point);
}

static inline void polyline_swap(polyline *a, polyline *b) {
    polyline swapped = *a;
    *a = *b;
    *b = swapped;
}

static inline double leg_length(const profile_map *map, nav_point from, nav_point to) {
    return map_distance(map, flat_point(map->floors, from), flat_point(map->floors, to));
}

// The stored point at which a leg from a stored point to a flat one ends.
static inline nav_point leg_end_point(const profile_map *map, nav_point from, nav_point flat) {
    return map->floors ? nav_floor_walk_end(map->floors, from, flat) : flat;
}

// The point a share of the way along a leg.
static inline nav_point point_on_leg(const profile_map *map, nav_point from, nav_point to,
                                     double share) {
    return leg_end_point(
        map, from,
        point_between(flat_point(map->floors, from), flat_point(map->floors, to), share));
}

// The most work units that a cast along a leg takes.
static inline int64_t leg_effort(const profile_map *map, const grid_body *body, nav_point from,
                                 nav_point to) {
    return cast_effort(body, flat_point(map->floors, from), flat_point(map->floors, to));
}

// Visits the cells of a leg, each on its home floor.
typedef struct {
    nav_cell cell;
    nav_cell offset; // from `flat.cell` to `cell`
    cell_walk flat;
    const floor_layout *floors;
} leg_walk;

static inline leg_walk leg_walk_begin(const profile_map *map, nav_point from, nav_point to) {
    const floor_layout *floors = map->floors;
    leg_walk walk = {.flat = map_walk_begin(map, flat_point(floors, from), flat_point(floors, to)),
                     .floors = floors};
    if (floors) walk.offset = floor_offset(floors, home_of(floors, cell_holding(from)));
    walk.cell = cell_plus(walk.flat.cell, walk.offset);
    return walk;
}

ALWAYS_INLINE bool leg_walk_next(leg_walk *walk) {
    if (!nav_walk_next(&walk->flat)) return false;
    walk->cell = walk->flat.cell;
    if (!UNLIKELY(walk->floors)) return true;
    walk->cell = cell_plus(walk->flat.cell, walk->offset);
    if (!is_copy(walk->floors, walk->cell)) return true;
    walk->offset = floor_offset(walk->floors, home_of(walk->floors, walk->cell));
    walk->cell = cell_plus(walk->flat.cell, walk->offset);
    return true;
}

// The share of the leg that lies in the current cell.
static inline double leg_walk_share(const leg_walk *walk) {
    return walk->flat.left - walk->flat.entered;
}

// What the rises along a leg add to its cost.
double nav_leg_climb_cost(map_reader *reader, nav_point from, nav_point to);

// Each cell's cost times the length of the leg within it, and the cost of its rises.
double nav_leg_cost(nav_search *search, nav_point from, nav_point to);
