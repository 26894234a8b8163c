// Checks of what callers pass in. Each names the field as the daemon's API does.
#pragma once

#include "base/task.h"
#include "nav/edit.h"

#include <math.h>

nav_result nav_check_range(nav_search *search, const char *name, double value, double min,
                           double max);
nav_result nav_check_count(nav_search *search, const char *name, size_t count, size_t min,
                           size_t max);
nav_result nav_check_finite(nav_search *search, const char *name, double value);
nav_result nav_check_cost(nav_search *search, const char *name, float cost);
nav_result nav_check_id(nav_search *search, const char *name, const char *id);
nav_result nav_check_place(nav_search *search, const char *name, nav_place place);
nav_result nav_check_places(nav_search *search, const char *name, const nav_place *places,
                            size_t count);
nav_result nav_check_points(nav_search *search, const char *name, const nav_point *points,
                            size_t count);

// A length or a budget, which may be infinite.
static inline nav_result check_not_negative(nav_search *search, const char *name, double value) {
    return value >= 0 ? NAV_OK : nav_check_range(search, name, value, 0, INFINITY);
}
