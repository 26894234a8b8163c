// Lines of sight: a point's cast, or with an eye height, a line above the ground.
#pragma once

#include "moves/cast.h"
#include "nav/eye.h"

typedef struct {
    map_reader walls;
    map_reader ground; // the default map, which has the heights
    grid_body point;
    bool has_height;
    double height;
} sight_rules;

nav_result nav_check_eye_height(nav_search *search, const nav_eye *eye);

// Checks the options of a path or a field that bear on sight.
nav_result nav_check_need_sight(nav_search *search, bool need_sight, double within,
                                const nav_eye *eye);

// The profile whose walls hide, for a walker on `own_profile`; -1 if the grid lacks it.
static inline int hiding_profile(const nav_grid *grid, const nav_eye *eye, int own_profile) {
    return eye->profile && *eye->profile ? nav_find_profile(grid, eye->profile) : own_profile;
}

void nav_sight_rules_init(sight_rules *rules, const nav_grid *grid, int profile,
                          const nav_eye *eye);

// The share of a segment that is in sight from its start, or INFINITY if its end is.
double nav_sight_share(sight_rules *rules, nav_point from, nav_point to);

// The same for the ground alone. Both ends are on the grid or near it.
double nav_ground_share(sight_rules *rules, nav_point from, nav_point to);

static inline bool may_ground_hide(const sight_rules *rules) {
    return rules->has_height && rules->ground.map->has_relief;
}

// The most work units that one line takes.
static inline int64_t sight_effort(const sight_rules *rules, nav_point from, nav_point to) {
    double cells = MIN(fabs(to.x - from.x) + fabs(to.y - from.y), 2.0 * NAV_MAX_SIDE);
    return cast_effort(&rules->point, from, to) + (rules->has_height ? 25 * (int64_t)cells : 0);
}
