// Choosing the landmarks from among more candidates.
#pragma once

#include "bake/table.h"

enum { CANDIDATES = 48, SAMPLES = 256 };

// Cells spread over the map, and their bearings to each candidate.
typedef struct {
    nav_cell cells[SAMPLES];
    uint16_t bearings[CANDIDATES][SAMPLES];
} sample;

// Picks greedily those that most raise the bounds between pairs of the sample. `two_way` says that
// a landmark also bounds the ways that lead away from it.
void nav_choose_landmarks(const sample *taken, int shift, bool two_way, int chosen[LANDMARKS]);
