// What DrawGrid has gathered, for its two formats to draw.
#pragma once

#include <math.h>

#include "convert/convert.h"
#include "draw/png_writer.h"
#include "rpc/call.h"

enum {
    SMALLEST_SIDED_SCALE = 2,    // for thin walls and one-way sides
    SMALLEST_DETAILED_SCALE = 8, // for arrows and the lines between cells
};

// The sub-calls, of which only the first is always made.
typedef enum picture_part {
    PART_CELLS,
    PART_TERRAIN, // to tell obstacles by
    PART_LAYER,
    PART_EXITS,
    PART_PATH,
    PART_FIELD,
    PART_CROWD,
    PART_COUNT
} picture_part;

typedef struct drawing {
    nav_rect area;
    int32_t floor;
    int32_t scale; // 0 for text
    const char *profile;
    Navd__V1__FindPathRequest path_request;
    Navd__V1__GetFieldRequest field_request;
    Navd__V1__GetCrowdRequest crowd_request;
    call *parts[PART_COUNT];
    const nav_grid *walled; // the grid with the shapes to avoid as walls, if there are any
    png_writer png;
} drawing;

// NULL if it was not asked for.
static inline const void *part_reply(const drawing *d, picture_part part) {
    return d->parts[part] ? d->parts[part]->reply : NULL;
}

// A value of one of the parts that GetCells answers. `cell` lies in the area.
static inline float part_value(const drawing *d, picture_part part, nav_cell cell) {
    const Navd__V1__GetCellsResponse *cells = d->parts[part]->reply;
    const float *values = (const float *)cells->cost_floats.data;
    return values[(cell.row - cells->row) * (int32_t)cells->cols + cell.col - cells->col];
}

static inline size_t field_index(const Navd__V1__GetFieldResponse *field, nav_cell cell) {
    return (size_t)(cell.row - field->row) * field->cols + (size_t)(cell.col - field->col);
}

static inline bool is_avoided(const drawing *d, nav_cell cell) {
    return d->walled &&
           nav_floor_cost(d->walled, d->profile, d->floor, cell) != part_value(d, PART_CELLS, cell);
}

// Whether the floor drawn shows the ground that a place means, if there is any.
static inline bool shows_place(const drawing *d, const nav_grid *grid, nav_place at) {
    if (nav_grid_floor_count(grid) == 1) return true;
    nav_cell cell = cell_of_place(grid, at);
    float ground = nav_floor_height(grid, nav_grid_floor_at(grid, at), cell);
    return isnan(ground) || ground == nav_floor_height(grid, d->floor, cell);
}

static inline bool shows_agent(const drawing *d, const nav_grid *grid, size_t index) {
    const Navd__V1__Crowd *crowd = part_reply(d, PART_CROWD);
    if (nav_grid_floor_count(grid) == 1) return true;
    nav_place at = nav_place_point(crowd->positions[2 * index], crowd->positions[2 * index + 1]);
    return shows_place(d, grid, nav_place_at_height(at, crowd->heights[index]));
}

// Moves a place that has a height on to a point at most a cell away, along the ground.
static inline void step_on_ground(const nav_grid *grid, nav_place *at, nav_point to) {
    at->point = to;
    if (nav_grid_floor_count(grid) == 1) return;
    float ground = nav_floor_height(grid, nav_grid_floor_at(grid, *at), nav_grid_cell_at(grid, to));
    // A line may graze a cell that has ground only on another floor.
    if (fabsf(ground - at->height) <= 1.01 * nav_grid_definition(grid)->relief.max_step)
        at->height = ground;
}

// A smoothed path has points, and any other has cells.
static inline size_t path_corner_count(const Navd__V1__Path *path) {
    return path ? (path->n_points + path->n_cells) / 2 : 0;
}

static inline nav_point path_corner(const nav_grid *grid, const Navd__V1__Path *path, size_t i) {
    if (path->n_points) return (nav_point){path->points[2 * i], path->points[2 * i + 1]};
    return nav_grid_centre(grid, (nav_cell){path->cells[2 * i], path->cells[2 * i + 1]});
}

static inline nav_place path_place(const nav_grid *grid, const Navd__V1__Path *path, size_t i) {
    nav_place at = {.point = path_corner(grid, path, i)};
    return i < path->n_heights ? nav_place_at_height(at, path->heights[i]) : at;
}

// Whether the leg from this corner to the next is a link. A path lists its links in order.
static inline bool path_takes_link(const Navd__V1__Path *path, size_t leg) {
    size_t low = 0, high = path->n_links;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (path->links[middle]->leg < leg)
            low = middle + 1;
        else
            high = middle;
    }
    return low < path->n_links && path->links[low]->leg == leg;
}

static inline nav_frame grid_frame(const nav_grid *grid) {
    const nav_grid_def *def = nav_grid_definition(grid);
    return nav_frame_of(def->layout, def->origin, def->cell_size, def->line_spacing);
}

// The unit vector in the world for a cell's direction byte.
static inline nav_point step_vector(const nav_grid *grid, nav_cell cell, uint8_t direction) {
    nav_frame frame = grid_frame(grid);
    if (!frame.layout) return nav_direction_vector(direction);
    return nav_hexagon_steer(&frame, nav_cell_centre(frame.layout, cell), direction, false);
}

// The pixels along a cell's side, or 0 after failing the call.
int32_t picture_scale(call *c, nav_rect area);

// Steps, for a call whose state is a drawing.
bool draw_text(task *t, int64_t budget);
bool draw_png(task *t, int64_t budget);
