// A plain model of a grid beside the real one, with random maps and random edits for both. In the
// model, x and y count cells from the grid's first cell.
#pragma once

#include "drawn.h"

enum { MODEL_OBSTACLES = 6, MODEL_LINKS = 6 };

typedef struct {
    nav_grid *grid;
    nav_grid_def def;
    int cols, rows, count;
    float *terrain, *costs;
    struct {
        bool *covers; // NULL if this obstacle is absent
        float cost;
    } obstacles[MODEL_OBSTACLES];
    int cost_style;
    uint8_t *exits; // NULL if the map never gets any
    float *heights; // NULL if it has no relief
    bool has_links, has_one_ways;
    nav_link links[MODEL_LINKS]; // with no id if absent
} model;

// Sides lie around the edges of tiles and chunks, up to `max_side`.
model random_model(int max_side);

// Passages one cell wide.
model random_maze(int max_side);

// Walls on ground of cost 1, with no corner cutting.
model random_plain_model(int max_side);

// Builds a block of wall, or now and then clears one.
void put_random_wall(model *map);

// Half of these also have a random mix of heights, exits and links.
model random_world(int max_side);

// The same on ground of one cost, with no heights.
model random_flat_world(int max_side);

// Applies one to three random ops to both.
void edit_randomly(model *map);
void apply_op(model *map, const nav_op *op); // to the model alone
nav_op random_op(const model *map);
nav_shape random_shape(const model *map);

// A copy whose arrays are its own.
model copy_model(const model *map);

bool shape_covers(const model *map, const nav_shape *shape, int x, int y);

static inline float cost_at(const model *map, int x, int y) {
    return x < 0 || y < 0 || x >= map->cols || y >= map->rows ? 0 : map->costs[y * map->cols + x];
}

static inline nav_cell cell_of(const model *map, int index) {
    return (nav_cell){map->def.first_cell.col + index % map->cols,
                      map->def.first_cell.row + index / map->cols};
}

static inline nav_place place_of(const model *map, int index) {
    return (nav_place){.is_cell = true, .cell = cell_of(map, index)};
}

int index_of(const model *map, nav_cell cell);

static inline nav_point centre_at(const model *map, int index) {
    int x = index % map->cols, y = index / map->cols;
    return (nav_point){x + 0.5, y + 0.5};
}

nav_point in_world(const model *map, nav_point point);
// Lands on a multiple of 1/16 if it is very near to one.
nav_point in_model(const model *map, nav_point world);

// A point, a disc or a square.
nav_body random_body(const model *map);

// How near to the optimum a cost must be.
double tolerance_of(const model *map, double cost);
