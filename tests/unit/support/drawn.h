// Grids drawn as text, and one-line calls on them.
#pragma once

#include "check.h"

// Rows are split by '/'. '.' costs 1, 'r' 0.25, 'm' 9, a digit its value, and '#' is a wall.
nav_grid *drawn(const char *rows);
nav_grid *drawn_with(const char *rows, nav_grid_def def);
nav_grid *drawn_under(const char *rows, nav_diagonal rule);
nav_grid *open_grid(int cols, int rows);

#define CELL(col, row) nav_place_cell(col, row)
#define POINT(x, y) nav_place_point(x, y)
#define DISC(r) ((nav_body){.has_radius = true, .radius = (r)})
#define SQUARE(side) ((nav_body){.size = (side)})

nav_shape block_shape(int col, int row, int cols, int rows);
nav_op set_op(nav_shape shape, float cost);
nav_op obstacle_op(const char *id, nav_shape shape, float cost);
nav_op remove_op(const char *id);

// The next revision. The edit must be accepted.
nav_grid *edited_by(const nav_grid *grid, const nav_op *ops, size_t count);
nav_grid *edited(const nav_grid *grid, nav_op op);

nav_grid *baked(const nav_grid *grid);
nav_grid *baked_by(const nav_grid *grid, nav_bake_def def);
nav_grid *deeply_baked(const nav_grid *grid);

nav_path_query between(nav_place from, nav_place to);

// A path that lasts until the test ends.
nav_path path_of(const nav_grid *grid, nav_path_query query);

// The cost between two cells, or -1.
double cost_between(const nav_grid *grid, int from_col, int from_row, int to_col, int to_row);

nav_field *field_to(const nav_grid *grid, nav_place at);
nav_watches *new_watches(void);
