// Straight lines that follow the ground from floor to floor.
#pragma once

#include "moves/cast.h"

// Cuts a line into pieces, each of which lies on one floor.
typedef struct {
    const floor_layout *floors;
    nav_point from, to; // flat
    cell_walk cells;
    int next_floor;
    // The current piece: its floor, its stored ends, and its shares of the line.
    int floor;
    nav_point start, end;
    double entered, left;
} floor_walk;

// `from` is stored and `to` is flat.
floor_walk nav_floor_walk_begin(const floor_layout *floors, nav_point from, nav_point to);

// Moves to the first or next piece. False after the last.
bool nav_floor_walk_next(floor_walk *walk);

// Where the ground leads from a stored point to a flat one, whatever walls are in the way. Both are
// near the grid.
nav_point nav_floor_walk_end(const floor_layout *floors, nav_point from, nav_point to);

// As `nav_cast`, from a stored point to a flat one. If the body covers the whole line, `end` gets
// the stored point at which it arrives.
double nav_floor_cast(map_reader *reader, const grid_body *body, nav_point from, nav_point to,
                      nav_point *end);

// The home floor of the ground to which a line between flat points leads from a floor. Walls aside.
// `floors` may be NULL.
int nav_floor_after(const floor_layout *floors, int floor, nav_point from, nav_point to);

// The height of that ground, or NaN if there is none or the grid has one floor.
float nav_height_after(const nav_grid *grid, int floor, nav_point from, nav_point to);

// As `nav_cast`, from a flat point on a floor. `reader` is open on floor 0, and its map need not
// have several.
double nav_cast_from_floor(map_reader *reader, const grid_body *body, int floor, nav_point from,
                           nav_point to);

// Whether two stored points are in the same cell of the same ground.
static inline bool is_same_ground(const floor_layout *floors, nav_point a, nav_point b) {
    return same_cell(home_cell(floors, cell_holding(a)), home_cell(floors, cell_holding(b)));
}

// Whether the body can walk straight from one stored point to another. Both are near the grid.
bool nav_floor_is_clear(map_reader *reader, const grid_body *body, nav_point from, nav_point to);
