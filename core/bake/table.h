// What a bake holds: each cell's distance to a few landmarks. By the triangle inequality, two cells
// are at least as far apart as their distances to one landmark differ (Goldberg and Harrelson,
// "Computing the Shortest Path: A* Search Meets Graph Theory", 2005). That stays true on any map
// and for any body whose moves are among the baked ones, and no cheaper.
#pragma once

#include "grid/grid.h"

enum { LANDMARKS = 16 };
static const uint32_t NO_TILE = UINT32_MAX;

// Distances in sweep units, shifted down and capped.
typedef struct {
    _Alignas(32) uint16_t to[LANDMARKS];
} bearings;

typedef struct bake_table {
    counted head;
    const nav_grid *terrain; // what was measured
    size_t bytes;
    int shift;
    box tiles;
    bearings *cells;   // tile by tile, for the tiles with an open cell; it points into this block
    uint32_t firsts[]; // for each of `tiles`, where its cells begin, or NO_TILE
} bake_table;

// The cell's tile has an open cell on the baked terrain.
static inline bearings *bearings_at(const bake_table *table, nav_cell cell) {
    nav_cell square = {cell.col >> TILE_SHIFT, cell.row >> TILE_SHIFT};
    return table->cells + table->firsts[box_index(table->tiles, square)] +
           index_in_tile(cell.col, cell.row);
}

// The range of the bearings of some cells.
typedef struct {
    bearings low, high;
} bearing_range;

// How far a cell lies outside a range, for the landmark where that is most.
ALWAYS_INLINE unsigned bearing_gap(const bearings *cell, const bearing_range *range) {
    uint16_t least = UINT16_MAX; // of the complements, since x86 has an instruction for a minimum
    for (int i = 0; i < LANDMARKS; i++) {
        uint16_t above = (uint16_t)(MAX(cell->to[i], range->high.to[i]) - range->high.to[i]);
        uint16_t below = (uint16_t)(MAX(cell->to[i], range->low.to[i]) - cell->to[i]);
        least = (uint16_t)MIN(least, (uint16_t) ~(above | below));
    }
    return (uint16_t)~least;
}

// A table for `terrain`, with its cells unset. NULL if memory runs out.
bake_table *nav_table_create(const nav_grid *terrain);

// The default profile's table, if its bounds hold on this revision; else NULL.
const bake_table *nav_table_in_use(const nav_grid *grid);

// How many cells of `area`, within a site of a baked map, allow a move that the baked terrain bars
// or makes dearer.
int32_t nav_count_undercuts(const surface *map, const site *chunk, box area);

// Whether a baked map has a hop that the baked terrain lacks or makes dearer.
bool nav_has_short_cut(const surface *map);

// Whether baking the grid again would measure the same terrain.
bool nav_table_is_current(const nav_grid *grid);
