#include "base/input.h"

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

nav_result nav_check_finite(nav_search *search, const char *name, double value) {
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
    if (place.has_height && nav_check_finite(search, "height", place.height)) return true;
    return !place.is_cell && (nav_check_finite(search, "x", place.point.x) ||
                              nav_check_finite(search, "y", place.point.y));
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
