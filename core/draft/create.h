// Making a grid of several floors.
#pragma once

#include "draft/draft.h"
#include "nav/floors.h"

// Makes the floors of a new grid. Zeroed, it has none to make.
typedef struct {
    nav_floors given;
    floor_layout *layout; // NULL for one floor
    size_t done;          // blocks
    ARRAY(floor_seam) seams;
    ARRAY(floor_crossing) crossings;
} floor_maker;

// Checks the floors, and sets `stored` to the definition of a map that holds them all.
nav_result nav_floor_maker_begin(nav_search *search, floor_maker *maker, const nav_floors *floors,
                                 nav_grid_def *stored);

// The ops that lay the ground on that map, or NULL if memory runs out.
const nav_op *nav_floor_ops(nav_search *search, const floor_maker *maker, size_t *count);

// Once the ground is laid: checks the copies, finds the seams, and gives the draft its floors.
nav_result nav_floor_maker_step(nav_search *search, floor_maker *maker, grid_draft *draft);
