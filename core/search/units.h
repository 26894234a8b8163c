// Solvers count distances in integers, so that every machine reaches the same values. These are
// the weights of a straight and a diagonal step into the map's cheapest cell.
#pragma once

#include "map/grid.h"

// Their ratio, 1393/985, is the square root of 2 to three parts in ten million. Rounding any
// other cost errs by 0.0032% at most.
enum { SWEEP_STRAIGHT = 16 * 985, SWEEP_DIAGONAL = 16 * 1393 };

// The distance that stands for a cost of 1.
static inline double sweep_unit(const profile_map *map) {
    return SWEEP_STRAIGHT / (double)map->stats.min_cost;
}
