// A path by tile sweeps.
#pragma once

#include "sweep/sweep.h"

typedef struct {
    trip *run;
    sweep sweep;
    bool tracing;
    nav_cell at;
    int heading;
} sweep_trip;

// The view is fresh or rewound.
void nav_sweep_trip_begin(nav_search *search, sweep_trip *state, trip *run);
nav_result nav_sweep_trip_step(nav_search *search, sweep_trip *state);
