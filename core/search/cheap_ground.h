// The few places of a map that are cheaper than all the rest. An estimate that reckoned with the
// cheapest cell everywhere would be far too low, so it treats those places as shortcuts instead.
#pragma once

#include "moves/view.h"

enum { MAX_CHEAP_AREAS = 64 };

typedef struct {
    counted head;
    float usual_cost; // no cell outside the areas costs less
    int area_count;
    box areas[MAX_CHEAP_AREAS]; // each lies within a tile
} cheap_ground;

// NULL if the map's cheapest cost is common. It is worked out once for each revision.
const cheap_ground *nav_cheap_ground(grid_view *view);
