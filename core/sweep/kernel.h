// Defines the tile kernel KERNEL from the vector operations of one SIMD level. See rows.h.
#pragma once

#include "sweep/neighbours.h"
#include "sweep/visit.h"

const sweep_kernel KERNEL = {
    .lane_size = sizeof(lane),
    .unreached = UNREACHED,
    .range = UNREACHED / 2,
    .unreached_tile = unreached_tile,
    .load_edges = load_edges,
    .visit = visit,
    .raise = raise_tile,
    .lower = lower_tile,
    .direct = direct_tile,
    .list_ways = list_ways,
};
