// A grid of hexagons under random edits, beside a plain model of it. The model works in world units
// with each hexagon as a polygon, and uses none of the library's geometry.
#pragma once

#include "check.h"

enum { HEX_MODEL_LINKS = 4, HEX_MODEL_OBSTACLES = 6 };

typedef struct {
    const nav_grid *grid;
    nav_grid_def def;
    int count; // of cells, which are numbered row by row
    float *terrain, *costs;
    struct {
        bool is_there;
        nav_obstacle given;
    } obstacles[HEX_MODEL_OBSTACLES];
    int link_count;
    nav_link links[HEX_MODEL_LINKS];
} hex_model;

// Of any layout, place, squash and kind of ground.
hex_model hex_model_create(int longest_side);
// Makes one random edit to the grid and the model.
void hex_model_edit(hex_model *model);

nav_cell hex_cell(const hex_model *model, int index);
int hex_index(const hex_model *model, nav_cell cell); // -1 off the grid
float hex_cost(const hex_model *model, nav_cell cell);
nav_point hex_centre(const hex_model *model, nav_cell cell);
// In the order of their headings.
void hex_neighbours(const hex_model *model, nav_cell cell, nav_cell neighbours[6]);
// Which neighbour `to` is, or -1.
int hex_heading(const hex_model *model, nav_cell from, nav_cell to);

nav_cell hex_random_cell(const hex_model *model);
nav_point hex_random_point_in(const hex_model *model, nav_cell cell);
nav_shape hex_random_shape(const hex_model *model);
bool hex_covers(const hex_model *model, const nav_shape *shape, nav_cell cell);

// From a segment to the nearest wall, on or off the grid. It is negative if the segment enters one.
double hex_wall_gap(const hex_model *model, nav_point from, nav_point to);

// The least cost of each cell from `start`, or with `backward`, to it; INFINITY if there is no way.
double *hex_distances(const hex_model *model, nav_cell start, bool backward, double turn_cost);

static inline double hex_length(nav_point a, nav_point b) {
    return hypot(a.x - b.x, a.y - b.y);
}
