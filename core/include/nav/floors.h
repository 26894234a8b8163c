// Levels with floors above one another.
//
// Such a grid has a number of floors. Each is a map of the grid's own size, which holds at most one
// of the surfaces above each cell. Where a ramp or stairs lead from one floor to another, both show
// the ground for some way. Walking goes on across that as if there were one map.
#pragma once

#include "nav/mesh.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NAV_MAX_FLOORS = 255,
    NAV_FLOOR_BLOCK_SIDE = 64,
    NAV_FLOOR_BLOCK_CELLS = NAV_FLOOR_BLOCK_SIDE * NAV_FLOOR_BLOCK_SIDE,
};

// A square of one floor. Its cells go row by row.
typedef struct {
    int32_t floor;
    nav_cell first;                       // both are multiples of NAV_FLOOR_BLOCK_SIDE
    float heights[NAV_FLOOR_BLOCK_CELLS]; // NaN where the floor has no ground
    // The floor that each cell belongs to. If that is another, this cell is a copy of that one's.
    uint8_t homes[NAV_FLOOR_BLOCK_CELLS];
} nav_floor_block;

typedef struct {
    int32_t floor_count;
    double agent_height;
    const void *blocks; // nav_floor_block, for the squares that have ground; need not be aligned
    size_t block_count;
} nav_floors;

// Reads a mesh as solid. Every face blocks the cells that it touches. A face that is flat enough,
// with `agent_height` of room above it and within the rules' heights, is ground. `def->relief` says
// which neighbours are joined; its `max_step` must be less than `agent_height`.
nav_result nav_solid_begin(nav_search *search, const nav_mesh *mesh, nav_mesh_rules rules,
                           double agent_height, const nav_grid_def *def);
// It points into the search, so copy it before making a grid with the same search.
const nav_floors *nav_solid_result(const nav_search *search);

// Makes a grid, for `nav_grid_result`. With one floor it is an ordinary heightfield.
nav_result nav_floors_begin(nav_search *search, const nav_grid_def *def, const nav_floors *floors);

// 1 for a grid that was not made with several.
int32_t nav_grid_floor_count(const nav_grid *grid);

// What would make the floors of a grid that has several. It writes the blocks to `blocks` unless
// that is NULL.
nav_floors nav_grid_floors(const nav_grid *grid, nav_floor_block *blocks);

// The floor whose ground at a place is nearest to the place's height, or is highest if it has none.
int32_t nav_grid_floor_at(const nav_grid *grid, nav_place place);

// As `nav_grid_profile_cost`, which reads the top floor.
float nav_floor_cost(const nav_grid *grid, const char *profile, int32_t floor, nav_cell cell);

// The height of a floor's ground in a cell: NaN if it has none, and 0 on a grid without heights.
float nav_floor_height(const nav_grid *grid, int32_t floor, nav_cell cell);

// Whether the ground of two cells that share a side differs by too much for a step.
bool nav_floor_has_cliff(const nav_grid *grid, int32_t floor, nav_cell a, nav_cell b);

// A rectangle, possibly empty, outside which a floor has no ground.
nav_rect nav_floor_extent(const nav_grid *grid, int32_t floor);

// Writes a byte for each cell of `area`, row by row: 1 if it is a copy of another floor's, else 0.
void nav_grid_read_copies(const nav_grid *grid, nav_rect area, uint8_t *copies);

// Functions that read a rectangle of cells, or a field's link, read floor 0. For another floor,
// give them the result of this. `area` lies within the grid, and `floor` is one of its floors.
nav_rect nav_floor_area(const nav_grid *grid, int32_t floor, nav_rect area);

#ifdef __cplusplus
}
#endif
