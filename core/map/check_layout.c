// What a grid of hexagons refuses.
#include "base/hexagon.h"
#include "map/grid.h"

nav_result nav_require_squares(nav_search *search, const nav_grid_def *def, const char *field) {
    if (!is_hex(def->layout)) return NAV_OK;
    return nav_fail(search, NAV_INVALID,
                    "%s needs square cells, but the grid's layout is hexagonal", field);
}

nav_result nav_check_hex_radius(nav_search *search, const nav_grid_def *def, double radius) {
    if (!is_hex(def->layout) || radius == 0) return NAV_OK;
    profile_map map = nav_map_create(def);
    double most = nav_hexagon_inradius(&map.layout) * def->cell_size;
    if (radius <= most * (1 + 1e-9)) return NAV_OK;
    return nav_fail(search, NAV_INVALID,
                    "radius is %g, but the grid's layout is hexagonal, and a body must fit in one "
                    "cell; the most is %.6g",
                    radius, most);
}
