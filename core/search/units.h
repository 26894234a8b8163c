// Solvers count distances in integers, so that every machine reaches the same values. These are
// the weights of a straight and a diagonal step into the map's cheapest cell.
#pragma once

#include "map/grid.h"

// The ratio of these is the square root of 2 to three parts in ten million. Estimates are worked
// out in these smaller octile units.
enum { OCTILE_STRAIGHT = 985, OCTILE_DIAGONAL = 1393 };

// Rounding any other cost errs by 0.0032% at most.
enum {
    OCTILE_WEIGHT = 16,
    SWEEP_STRAIGHT = OCTILE_WEIGHT * OCTILE_STRAIGHT,
    SWEEP_DIAGONAL = OCTILE_WEIGHT * OCTILE_DIAGONAL,
};

// The distance that stands for a cost of 1.
static inline double sweep_unit(const profile_map *map) {
    return SWEEP_STRAIGHT / (double)map->stats.min_cost;
}

// The length of a diagonal step in octile units, and its weight into the cheapest cell.
static inline int32_t octile_diagonal(const profile_map *map) {
    return has_hexagons(map) ? OCTILE_STRAIGHT : OCTILE_DIAGONAL;
}

static inline uint32_t sweep_diagonal(const profile_map *map) {
    return OCTILE_WEIGHT * (uint32_t)octile_diagonal(map);
}
