// What a bake holds: each cell's distance to a few landmarks. By the triangle inequality, two cells
// are at least as far apart as their distances to one landmark differ (Goldberg and Harrelson,
// "Computing the Shortest Path: A* Search Meets Graph Theory", 2005). That stays true on any map
// and for any body whose moves are among the baked ones, and no cheaper.
#pragma once

#include "map/baked_terrain.h"

enum { LANDMARKS = 16 };
static const uint32_t NO_TILE = UINT32_MAX;

// One cell's distances to the landmarks, in the units of units.h, shifted down and capped.
typedef struct {
    _Alignas(32) uint16_t to[LANDMARKS];
} landmark_distances;

// The cells around a tile once more, laid out for the sweeps' vectors.
typedef struct {
    _Alignas(64) uint16_t to[LANDMARKS][TILE];
} border_side;

typedef struct {
    border_side sides[4];          // by direction / 2
    landmark_distances corners[4]; // likewise
} tile_border;

// A dead end is a part of the map with one way in, so no cheapest way enters it unless it holds an
// end of that way. Cells are numbered so that each dead end has a range, which its first cell
// keeps.
typedef struct {
    uint16_t number;
    // The dead end's cells go up to number + more. It is UINT16_MAX if no dead end begins here.
    uint16_t more;
} dead_end;

static inline bool dead_ends_meet(dead_end a, dead_end b) {
    return ((uint16_t)(a.number - b.number) <= b.more) |
           ((uint16_t)(b.number - a.number) <= a.more);
}

typedef struct {
    bake_handle handle;
    int shift;
    box tiles;
    // These point into this block, and hold the tiles that have an open cell.
    landmark_distances *cells;
    tile_border *borders;
    dead_end *dead_ends; // NULL unless the terrain is a maze
    uint32_t numbers[];  // for each of `tiles`, its place among those, or NO_TILE
} landmark_table;

// The cell is within `tiles`.
static inline size_t baked_tile_at(const landmark_table *table, nav_cell cell) {
    nav_cell tile = {cell.col >> TILE_SHIFT, cell.row >> TILE_SHIFT};
    return table->numbers[box_index(table->tiles, tile)];
}

// For these, the cell's tile has an open cell on the baked terrain.
static inline size_t baked_cell_at(const landmark_table *table, nav_cell cell) {
    return baked_tile_at(table, cell) * TILE_CELLS + (size_t)index_in_tile(cell.col, cell.row);
}

static inline landmark_distances *landmark_distances_at(const landmark_table *table,
                                                        nav_cell cell) {
    return &table->cells[baked_cell_at(table, cell)];
}

static inline dead_end *dead_end_at(const landmark_table *table, nav_cell cell) {
    return &table->dead_ends[baked_cell_at(table, cell)];
}

static inline tile_border *tile_border_at(const landmark_table *table, nav_cell cell) {
    return &table->borders[baked_tile_at(table, cell)];
}

// The range of the landmark distances of some cells.
typedef struct {
    landmark_distances low, high;
} landmark_range;

ALWAYS_INLINE uint16_t gap_outside(uint16_t distance, const landmark_range *range, int landmark) {
    uint16_t low = range->low.to[landmark], high = range->high.to[landmark];
    return (uint16_t)((uint16_t)MAX(distance, low) - (uint16_t)MIN(distance, high));
}

// How far a cell lies outside a range, for the landmark where that is most.
ALWAYS_INLINE unsigned landmark_gap(const landmark_distances *cell, const landmark_range *range) {
    uint16_t least = UINT16_MAX; // of the complements, since x86 has an instruction for a minimum
    for (int i = 0; i < LANDMARKS; i++)
        least = (uint16_t)MIN(least, (uint16_t)~gap_outside(cell->to[i], range, i));
    return (uint16_t)~least;
}

// A table for `terrain`, with its cells unset. NULL if memory runs out.
landmark_table *nav_table_create(const nav_grid *terrain);

// Fills the border of the tile that holds `cell`, from the cells around it.
void nav_table_fill_border(landmark_table *table, nav_cell cell);

// The table that a handle, or NULL, stands for.
static inline const landmark_table *landmark_table_of(const bake_handle *bake) {
    return (const landmark_table *)(bake && bake->quick ? bake->quick : bake);
}
