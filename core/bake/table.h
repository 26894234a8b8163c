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

// The cells around a tile once more, laid out for the sweeps' vectors.
typedef struct {
    _Alignas(64) uint16_t to[LANDMARKS][TILE];
} rim_side;

typedef struct {
    rim_side sides[4];   // by direction / 2
    bearings corners[4]; // likewise
} tile_rim;

// A pocket is a part of the map with one way in, so no cheapest way enters it unless it holds an
// end of that way. Cells are numbered so that each pocket has a range, which its first cell keeps.
typedef struct {
    uint16_t number;
    uint16_t more; // how far the range goes on; UINT16_MAX if no pocket begins here
} pocket;

static inline bool pockets_meet(pocket a, pocket b) {
    return ((uint16_t)(a.number - b.number) <= b.more) |
           ((uint16_t)(b.number - a.number) <= a.more);
}

typedef struct bake_table {
    counted head;
    const nav_grid *terrain; // what was measured
    size_t bytes;
    int shift;
    box tiles;
    // These point into this block, and hold the tiles that have an open cell.
    bearings *cells;
    tile_rim *rims;
    pocket *pockets;    // NULL unless the terrain is a maze
    uint32_t numbers[]; // for each of `tiles`, its place among those, or NO_TILE
} bake_table;

// The cell is within `tiles`.
static inline size_t baked_tile_at(const bake_table *table, nav_cell cell) {
    nav_cell square = {cell.col >> TILE_SHIFT, cell.row >> TILE_SHIFT};
    return table->numbers[box_index(table->tiles, square)];
}

// For these, the cell's tile has an open cell on the baked terrain.
static inline size_t baked_cell_at(const bake_table *table, nav_cell cell) {
    return baked_tile_at(table, cell) * TILE_CELLS + (size_t)index_in_tile(cell.col, cell.row);
}

static inline bearings *bearings_at(const bake_table *table, nav_cell cell) {
    return &table->cells[baked_cell_at(table, cell)];
}

static inline pocket *pocket_at(const bake_table *table, nav_cell cell) {
    return &table->pockets[baked_cell_at(table, cell)];
}

static inline tile_rim *rim_at(const bake_table *table, nav_cell cell) {
    return &table->rims[baked_tile_at(table, cell)];
}

// The range of the bearings of some cells.
typedef struct {
    bearings low, high;
} bearing_range;

ALWAYS_INLINE uint16_t gap_outside(uint16_t bearing, const bearing_range *range, int landmark) {
    uint16_t low = range->low.to[landmark], high = range->high.to[landmark];
    return (uint16_t)((uint16_t)MAX(bearing, low) - (uint16_t)MIN(bearing, high));
}

// How far a cell lies outside a range, for the landmark where that is most.
ALWAYS_INLINE unsigned bearing_gap(const bearings *cell, const bearing_range *range) {
    uint16_t least = UINT16_MAX; // of the complements, since x86 has an instruction for a minimum
    for (int i = 0; i < LANDMARKS; i++)
        least = (uint16_t)MIN(least, (uint16_t)~gap_outside(cell->to[i], range, i));
    return (uint16_t)~least;
}

// A table for `terrain`, with its cells unset. NULL if memory runs out.
bake_table *nav_table_create(const nav_grid *terrain);

// Fills the rim of the tile that holds `cell`, from the cells around it.
void nav_table_fill_rim(bake_table *table, nav_cell cell);

// The default profile's table, if its bounds hold on this revision; else NULL.
const bake_table *nav_table_in_use(const nav_grid *grid);

// How many cells of `area`, within a site of a baked map, allow a move that the baked terrain bars
// or makes dearer.
int32_t nav_count_undercuts(const surface *map, const site *chunk, box area);

// Whether a baked map has a hop that the baked terrain lacks or makes dearer.
bool nav_has_short_cut(const surface *map);

// Whether the table was made for terrain like the grid's: in all but its chunks, and in one chunk.
bool nav_table_fits_rules(const bake_table *table, const nav_grid *grid);
bool nav_table_fits_chunk(const bake_table *table, const nav_grid *grid, nav_cell chunk);
