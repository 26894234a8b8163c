// Runs a trip on the kernel that suits it, and gives up early when the regions show that no goal
// can be reached.
#pragma once

#include "search/astar.h"
#include "search/jps.h"
#include "search/nearest.h"
#include "sweep/trip.h"

typedef struct {
    trip run;
    bool unreachable; // then `run` holds nothing
    enum { KERNEL_NONE, KERNEL_ASTAR, KERNEL_JUMPS, KERNEL_SWEEPS } kernel;
    bool pruning, finished;
    enum { REGIONS_UNASKED, REGIONS_ASKING, REGIONS_ASKED } regions;
    size_t next_goal;
    nearest finder;
    bool finding;
    union {
        astar astar;
        jps jps;
        sweep_trip sweeps;
    };
} journey;

// `run` has its start, target and budgets. The target has a goal on the grid.
void nav_journey_begin(journey *state, trip run, bool pruning);
nav_result nav_journey_step(nav_search *search, journey *state);
