// Shapes in cell units, and the cells that they cover.
#pragma once

#include "base/box.h"
#include "nav/grid.h"

typedef struct {
    nav_shape_kind kind;
    box bounds; // exact for rectangles
    nav_point centre;
    double radius;
    const nav_point *points;
    size_t count;
    bool has_heights; // as a shape has
    float min_height, max_height;
} outline;

static inline size_t shape_point_count(const nav_shape *shape) {
    return shape->kind == NAV_SHAPE_POLYGON ? shape->polygon.count : 0;
}

// Clamps a coordinate to where boxes cannot overflow, which is still far from any grid.
static inline int32_t clamp_cell(double cell) {
    const double far = 1e9;
    return (int32_t)(cell < -far ? -far : cell > far ? far : cell);
}

box nav_box_of_rect(nav_rect rect);

// `points` has room for the corners of a polygon. The shape has passed `nav_check_shape`.
outline nav_outline_create(const nav_grid_def *def, const nav_shape *shape, nav_point *points);

// Sets, for each row of `area`, the bits of the cells in `area` that are covered. `area` lies in
// one chunk, and `rows` belongs to that chunk.
void nav_outline_cover(const outline *shape, box area, uint64_t rows[CHUNK]);

// Whether it covers any cell outside `area`.
bool nav_outline_leaves(const outline *shape, box area);

// In work units, for one row.
static inline int64_t outline_effort(const outline *shape) {
    return 10 + 8 * (int64_t)shape->count;
}
