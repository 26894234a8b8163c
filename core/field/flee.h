// The goals of a fleeing field, from a field that leads to its threats.
#pragma once

#include "field/field.h"

typedef struct {
    nav_cell cell;
    uint64_t distance; // from the threats
} refuge;

// Zeroed, it is at the start.
typedef struct {
    size_t next_tile;
    ARRAY(refuge) refuges;
    uint64_t furthest; // distance
    uint64_t greatest; // of the seeds
} refuge_search;

// With NAV_OK, `seeds` is a new list that the caller owns. The view is open.
nav_result nav_refuges_step(nav_search *search, refuge_search *state, const nav_field *threats,
                            const seed_list **seeds);
