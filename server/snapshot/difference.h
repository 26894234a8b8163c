// The difference between two revisions of a grid, as the edit ops that turn one into the other. A
// snapshot is the difference from open ground, and the store saves a clone as its difference from
// a base. So whatever a grid holds is described here, once.
#pragma once

#include "convert/convert.h"

typedef struct grid_difference {
    const nav_grid *from; // NULL for open ground with the geometry and the rules of `to`
    const nav_grid *to;

    // The result, which points into both grids.
    Navd__V1__EditOp **ops;
    size_t op_count;
    size_t added_bytes;       // of the ops that put an object: an obstacle, a target or a link
    size_t overwritten_bytes; // of the other ops, which replace or remove a part of `from`

    // Where it has got to.
    size_t layer; // each profile's layers in turn, and then the grid's own
    int32_t floor;
    nav_cell next_block;           // from the first cell of `to`
    void *old_values, *new_values; // of one block
} grid_difference;

// Whether edits can turn one grid into the other, bakes aside. It says no when out of memory.
bool grid_difference_exists(const nav_grid *from, const nav_grid *to, arena *a);

// Does about `budget` nanoseconds of work on a difference that began with only `from` and `to` set.
// Returns true when it is complete or `error` is set.
bool grid_difference_step(grid_difference *d, arena *a, int64_t budget, failure *error);
