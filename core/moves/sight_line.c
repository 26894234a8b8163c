#include "moves/sight_line.h"

#include "base/input.h"

#include <float.h>

nav_result nav_check_eye_height(nav_search *search, const nav_eye *eye) {
    return eye->has_height ? nav_check_range(search, "eyeHeight", eye->height, 0, NAV_MAX_HEIGHT)
                           : NAV_OK;
}

nav_result nav_check_need_sight(nav_search *search, bool need_sight, double within,
                                const nav_eye *eye) {
    bool has_profile = eye->profile && *eye->profile;
    if (!need_sight && !has_profile && !eye->has_height) return NAV_OK;
    if (!need_sight)
        return nav_fail(search, NAV_INVALID, "%s is set, but needSight is not",
                        has_profile ? "sightProfile" : "eyeHeight");
    if (within == 0) return nav_fail(search, NAV_INVALID, "needSight is set, but within is not");
    if (hiding_profile(search_grid(search), eye, 0) < 0)
        return nav_fail(search, NAV_NOT_FOUND,
                        "sightProfile is \"%.128s\", which no edit of this grid has made",
                        eye->profile);
    if (eye->has_height) TRY(nav_refuse_floors(search, search_grid(search), "eyeHeight"));
    return nav_check_eye_height(search, eye);
}

void nav_sight_rules_init(sight_rules *rules, const nav_grid *grid, int profile,
                          const nav_eye *eye) {
    reader_open(&rules->walls, grid_map(grid, profile));
    reader_open(&rules->ground, &grid->default_map);
    rules->point = nav_body_create(grid, 0, 0);
    rules->has_height = eye->has_height;
    rules->height = eye->height;
}

static double ground_or(sight_rules *rules, nav_point point, double otherwise) {
    float height = read_height(&rules->ground, cell_holding(point));
    return isnan(height) ? otherwise : height;
}

// Each cell is level at its height. An end with no floor is taken to be level with the other.
double nav_ground_share(sight_rules *rules, nav_point from, nav_point to) {
    double start = ground_or(rules, from, ground_or(rules, to, 0));
    double rise = ground_or(rules, to, start) - start;
    double rounding = (fabs(start) + fabs(rise)) * FLT_EPSILON;
    for (cell_walk walk = nav_walk_begin(from, to); nav_walk_next(&walk);) {
        // How far the line must have risen to clear this cell. NaN for no floor clears any.
        double needed = read_height(&rules->ground, walk.cell) - start - rules->height;
        if (needed > rise * walk.entered + rounding) return walk.entered;
        if (needed > rise * walk.left + rounding) return MAX(needed / rise, walk.entered);
    }
    return INFINITY;
}

double nav_sight_share(sight_rules *rules, nav_point from, nav_point to) {
    if (!may_ground_hide(rules)) return nav_cast(&rules->walls, &rules->point, from, to);
    double share = nav_cast_over_cliffs(&rules->walls, &rules->point, from, to);
    if (share == 0) return 0;
    double near = nav_share_near_grid(rules->ground.map, from, to);
    to = (nav_point){from.x + near * (to.x - from.x), from.y + near * (to.y - from.y)};
    return MIN(share, near * nav_ground_share(rules, from, to));
}
