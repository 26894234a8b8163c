// Shapes in cell units, and the cells that they cover.
#pragma once

#include "base/box.h"
#include "nav/grid.h"

typedef struct {
    nav_shape_kind kind;
    box bounds; // exact for blocks of cells, and for rectangles on squares
    nav_layout layout;
    union {
        struct {
            nav_point centre, radii; // a circle's, along x and y
        };
        struct {
            nav_point low, high; // a rectangle's
        };
        const nav_point *points;
    };
    size_t count;     // of `points`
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

static inline nav_frame frame_of(const nav_grid_def *def) {
    double regular = def->cell_size * NAV_REGULAR_SPACING;
    return nav_frame_of(def->layout, def->origin, def->cell_size,
                        def->line_spacing == 0 ? regular : def->line_spacing);
}

// `points` has room for the corners of a polygon. The shape has passed `nav_check_shape`.
outline nav_outline_create(const nav_grid_def *def, const nav_shape *shape, nav_point *points);

// Sets, for each row of `area`, the bits of the cells in `area` that are covered. `area` lies in
// one chunk, and `rows` belongs to that chunk.
void nav_outline_cover(const outline *shape, box area, uint64_t rows[CHUNK]);

// Whether it covers any cell outside `area`.
bool nav_outline_leaves(const outline *shape, box area);

// In work units, for one row.
static inline int64_t outline_effort(const outline *shape) {
    int64_t effort = 10 + 8 * (int64_t)shape->count;
    return shape->layout ? 2 * effort + 10 * MIN(shape->bounds.x1 - shape->bounds.x0, (int)CHUNK)
                         : effort;
}
