#include "map/check_shape.h"

static const double FARTHEST_CORNER = 1e12; // in cells; beyond it, doubles cannot place an edge

static nav_result check_polygon(nav_search *search, const nav_shape *shape, double far) {
    size_t count = shape->polygon.count;
    if (count < 3 || count > NAV_MAX_POLYGON_POINTS)
        return nav_fail(search, NAV_INVALID,
                        "polygon.points has %zu corners; it must have from 3 to %d", count,
                        NAV_MAX_POLYGON_POINTS);
    TRY(nav_check_points(search, "polygon.points", shape->polygon.points, count));
    for (size_t i = 0; i < count; i++) {
        TRY(nav_check_range(search, "polygon.points: an x", shape->polygon.points[i].x, -far, far));
        TRY(nav_check_range(search, "polygon.points: a y", shape->polygon.points[i].y, -far, far));
    }
    return NAV_OK;
}

static nav_result check_heights(nav_search *search, const nav_grid *grid, const nav_shape *shape) {
    if (!grid->def.relief.enabled)
        return nav_fail(search, NAV_INVALID,
                        "minHeight or maxHeight is set, but the grid has no heights");
    TRY(nav_check_range(search, "minHeight", shape->min_height, -INFINITY, INFINITY));
    return nav_check_range(search, "maxHeight", shape->max_height, shape->min_height, INFINITY);
}

nav_result nav_check_shape(nav_search *search, const nav_grid *grid, const nav_shape *shape) {
    double far = FARTHEST_CORNER * grid->def.cell_size;
    if (shape->has_heights) TRY(check_heights(search, grid, shape));
    switch (shape->kind) {
    case NAV_SHAPE_CELLS:
        TRY(check_not_negative(search, "cells.cols", shape->cells.cols));
        return check_not_negative(search, "cells.rows", shape->cells.rows);
    case NAV_SHAPE_RECT:
        TRY(nav_check_finite(search, "rect.x", shape->rect.x));
        TRY(nav_check_finite(search, "rect.y", shape->rect.y));
        TRY(check_not_negative(search, "rect.width", shape->rect.width));
        return check_not_negative(search, "rect.height", shape->rect.height);
    case NAV_SHAPE_CIRCLE:
        TRY(nav_check_range(search, "circle.x", shape->circle.x, -far, far));
        TRY(nav_check_range(search, "circle.y", shape->circle.y, -far, far));
        return nav_check_range(search, "circle.radius", shape->circle.radius, 0, far);
    case NAV_SHAPE_POLYGON: return check_polygon(search, shape, far);
    }
    return nav_fail(search, NAV_INVALID, "kind is %d, which is no shape", (int)shape->kind);
}

nav_result nav_check_shape_profile(nav_search *search, const nav_grid *grid, const nav_shape *shape,
                                   const char *profile) {
    if (!shape->has_heights || grid_floors(grid)) return NAV_OK;
    int index = nav_find_profile(grid, profile);
    if (index >= 0 && grid_map(grid, index)->has_relief) return NAV_OK;
    return nav_fail(search, NAV_INVALID,
                    "minHeight or maxHeight is set, but the profile \"%.128s\" has no heights",
                    profile);
}
