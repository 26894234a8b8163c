// What an any-angle field keeps beside its distances: where each cell heads in a straight line.
#pragma once

#include "base/tree.h"
#include "map/grid.h"

// A cell in which a way turns or ends, counted from the grid's first cell.
typedef struct {
    uint32_t x : 14, y : 14;
    uint32_t corner : 4; // the diagonal direction of the wall that it turns round, or 0 for none
} turning_cell;

_Static_assert(NAV_MAX_SIDE <= 1 << 14, "a turning cell holds any position on a grid");

enum { SAVING_UNITS = 32 }; // in a cell's width

// The next two turns of a way, which many cells share.
typedef struct {
    turning_cell first, second;
    int32_t saving; // how much shorter straight lines are than steps, from `first` to the goal
} aim;

typedef struct {
    counted head;
    uint16_t reads[DIRECTIONS];   // the cells on the edge of each neighbour that its cells step to
    uint16_t choices[TILE_CELLS]; // each cell's index in `aims`
    int count;
    aim aims[];
} aim_tile;

// The aim of a cell with no way, or whose way has not been worked out yet.
static const aim NO_AIM = {.saving = -1};

static inline bool same_aim(const aim *a, const aim *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

// NULL for a tile that has none. `cell` is on the grid.
const aim_tile *nav_aim_tile(const tree *tiles, nav_cell cell);

static inline size_t aim_tile_bytes(const aim_tile *tile) {
    return tile ? sizeof *tile + (size_t)tile->count * sizeof(aim) : 0;
}

// Takes `tile` over. False if memory runs out.
bool nav_put_aim_tile(nav_memory *memory, tree *tiles, nav_cell cell, const aim_tile *tile);
