// Finds the cells nearest to a point among those where the body stands, in rings of chunks.
#pragma once

#include "moves/grid_task.h"

typedef struct {
    double limit;        // how far to look; inclusive
    uint32_t region;     // if not 0, only cells of this region
    bool by_route_point; // measure to the point that routes use, and not to the centre
    bool in_sight;       // only cells that no wall parts from the point
    // Among floors: if set, ground counts as further away the further it is from this height.
    bool has_height;
    float height;
} nearest_rules;

// Makes the rules prefer the level of a place, which lies in the stored `cell`.
static inline void set_nearest_height(nearest_rules *rules, const nav_grid *grid, nav_place place,
                                      nav_cell cell) {
    if (!grid_floors(grid)) return;
    rules->height = place.has_height ? place.height : grid_height(grid, cell);
    rules->has_height = !isnan(rules->height);
}

typedef struct {
    nearest_rules rules;
    nav_point flat, point; // the second is stored, on `floor`
    int floor;
    double best;           // squared distance
    ARRAY(nav_cell) cells; // all that are as near, in no order
    int32_t ring, next_in_ring;
    bool ring_in_range;
} nearest_search;

// Points are flat, and the cells found are stored.
void nav_nearest_begin(nearest_search *finder, nearest_rules rules, nav_point point);

// Goes on to look about another point, for cells at least as near as those found.
void nav_nearest_also(nearest_search *finder, nav_point point);

nav_result nav_nearest_step(nav_search *search, nearest_search *finder);

// The first of the cells found, by row and then by column. There is at least one.
nav_cell nav_nearest_first(const nearest_search *finder);

// Distances that differ by rounding alone count as equal.
static inline double squared_reach(double distance) {
    return distance * distance * (1 + 1e-12) + 1e-12;
}

// The cells in a chunk's row whose centres are within `distance` of a point.
uint64_t nav_cells_within(const cell_layout *layout, nav_point point, double distance,
                          int32_t chunk_col, int32_t row);

// The box that holds all such cells.
box nav_box_within(const cell_layout *layout, nav_point point, double distance);
