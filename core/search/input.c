#include "search/input.h"

static const double FARTHEST_CORNER = 1e12; // in cells; beyond it, doubles cannot place an edge

nav_result nav_check_range(nav_search *search, const char *name, double value, double min,
                           double max) {
    if (value >= min && value <= max) return NAV_OK;
    if (max == INFINITY)
        return nav_fail(search, NAV_INVALID, "%s is %.10g; it must be %.10g or more", name, value,
                        min);
    return nav_fail(search, NAV_INVALID, "%s is %.10g; it must be from %.10g to %.10g", name, value,
                    min, max);
}

nav_result nav_check_count(nav_search *search, const char *name, size_t count, size_t min,
                           size_t max) {
    if (count >= min && count <= max) return NAV_OK;
    return nav_fail(search, NAV_INVALID, "%s has %zu entries; it must have from %zu to %zu", name,
                    count, min, max);
}

static nav_result check_finite(nav_search *search, const char *name, double value) {
    if (isfinite(value)) return NAV_OK;
    return nav_fail(search, NAV_INVALID, "%s is %g; it must be a finite number", name, value);
}

nav_result nav_check_cost(nav_search *search, const char *name, float cost) {
    if (cost == 0 || (cost >= NAV_MIN_COST && cost <= NAV_MAX_COST)) return NAV_OK;
    return nav_fail(search, NAV_INVALID, "%s is %g; it must be 0 for a wall, or from %g to %g",
                    name, cost, NAV_MIN_COST, NAV_MAX_COST);
}

nav_result nav_check_id(nav_search *search, const char *name, const char *id) {
    size_t length = id ? strlen(id) : 0;
    if (length >= 1 && length <= NAV_MAX_ID_BYTES) return NAV_OK;
    return nav_fail(search, NAV_INVALID, "%s has %zu bytes; it must have from 1 to %d", name,
                    length, NAV_MAX_ID_BYTES);
}

static bool is_bad_place(nav_search *search, nav_place place) {
    return !place.is_cell &&
           (check_finite(search, "x", place.point.x) || check_finite(search, "y", place.point.y));
}

nav_result nav_check_place(nav_search *search, const char *name, nav_place place) {
    return is_bad_place(search, place) ? nav_blame(search, "%s", name) : NAV_OK;
}

nav_result nav_check_places(nav_search *search, const char *name, const nav_place *places,
                            size_t count) {
    TRY(nav_check_count(search, name, count, 1, NAV_MAX_PLACES));
    for (size_t i = 0; i < count; i++)
        if (is_bad_place(search, places[i])) return nav_blame(search, "%s[%zu]", name, i);
    return NAV_OK;
}

nav_result nav_check_points(nav_search *search, const char *name, const nav_point *points,
                            size_t count) {
    for (size_t i = 0; i < count; i++) {
        bool bad_x = !isfinite(points[i].x);
        if (bad_x || !isfinite(points[i].y))
            return nav_fail(search, NAV_INVALID, "%s[%zu] is %g; it must be a finite number", name,
                            2 * i + !bad_x, bad_x ? points[i].x : points[i].y);
    }
    return NAV_OK;
}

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

nav_result nav_check_shape(nav_search *search, const nav_grid *grid, const nav_shape *shape) {
    double far = FARTHEST_CORNER * grid->def.cell_size;
    switch (shape->kind) {
    case NAV_SHAPE_CELLS:
        TRY(check_not_negative(search, "cells.cols", shape->cells.cols));
        return check_not_negative(search, "cells.rows", shape->cells.rows);
    case NAV_SHAPE_RECT:
        TRY(check_finite(search, "rect.x", shape->rect.x));
        TRY(check_finite(search, "rect.y", shape->rect.y));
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

nav_result nav_resolve_body(nav_search *search, const nav_grid *grid, nav_body given,
                            body *walker) {
    if (given.has_radius && given.size)
        return nav_fail(search, NAV_INVALID,
                        "radius and agentSize are both set; a body is a disc or a square");
    double radius = given.has_radius ? given.radius : given.size ? 0 : grid->def.radius;
    TRY(check_finite(search, "radius", radius));
    TRY(check_not_negative(search, "radius", radius));
    TRY(check_not_negative(search, "agentSize", given.size));
    *walker = nav_body_create(grid, radius / grid->def.cell_size, given.size);
    // One chunk of a large disc's moves is long work, and cannot be paused.
    if (walker->kind == BODY_DISC && walker->reach > SHELF_REACH[1] && !search->spent)
        search->toll = 30000 * (int64_t)walker->reach;
    walker->profile = nav_find_profile(grid, given.profile);
    if (walker->profile < 0)
        return nav_fail(search, NAV_NOT_FOUND,
                        "profile is \"%.128s\", which no edit of this grid has made",
                        given.profile);
    if (walker->kind == BODY_TOO_LARGE ||
        MAX(walker->radius, (double)given.size) <= NAV_MAX_BODY_CELLS)
        return NAV_OK;
    if (given.size) return nav_check_range(search, "agentSize", given.size, 1, NAV_MAX_BODY_CELLS);
    return nav_check_range(search, "radius", radius, 0, NAV_MAX_BODY_CELLS * grid->def.cell_size);
}

nav_result nav_open_view(nav_search *search, nav_body given) {
    body walker;
    TRY(nav_resolve_body(search, search->grid, given, &walker));
    nav_view_open(&search->view, search->grid, &walker);
    return NAV_OK;
}
