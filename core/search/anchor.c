#include "search/anchor.h"

#include "body/cast.h"

static bool joins_route(view *scene, nav_point point, nav_cell cell, anchor_role role) {
    if (!view_stands(scene, cell)) return false;
    nav_point on_route = view_point(scene, cell);
    return (role == AS_GOAL || nav_is_clear(&scene->cursor, &scene->walker, point, on_route)) &&
           (role == AS_START || nav_is_clear(&scene->cursor, &scene->walker, on_route, point));
}

// A large disc may fit at a point from which its own cell's route point is out of reach.
static bool join_route(view *scene, anchor *end, anchor_role role) {
    nav_cell own = end->cell;
    if (joins_route(scene, end->point, own, role)) return true;
    double best = INFINITY;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        nav_cell cell = stepped(own, direction);
        double distance = squared_distance(end->point, view_point(scene, cell));
        if (distance >= best || !joins_route(scene, end->point, cell, role)) continue;
        best = distance;
        end->cell = cell;
    }
    return best < INFINITY;
}

anchor nav_anchor_at(view *scene, nav_place place, anchor_role role) {
    anchor end = {.cell = place.cell, .world = place.point};
    if (place.is_cell) {
        end.fits = view_stands(scene, end.cell);
        end.point = view_point(scene, end.cell);
        end.world = to_world(scene->grid, end.point);
        return end;
    }
    end.point = from_world(scene->grid, place.point);
    end.cell = cell_holding(end.point);
    if (!is_disc(&scene->walker))
        end.fits = view_stands(scene, end.cell);
    else if (nav_is_clear(&scene->cursor, &scene->walker, end.point, end.point))
        end.fits = (scene->map->totals.one_way && join_route(scene, &end, AS_EITHER)) ||
                   join_route(scene, &end, role);
    return end;
}

nav_result nav_anchor_step(nav_search *search, snapper *state, nav_place place, anchor_role role,
                           double snap, anchor *result) {
    view *scene = &search->view;
    if (!state->seeking) {
        *result = nav_anchor_at(scene, place, role);
        if (result->fits || snap == 0) return NAV_OK;
        nearest_rules rules = {.limit = length_in_cells(scene->grid, snap),
                               .by_stance = true,
                               .in_sight = is_disc(&scene->walker)};
        nav_nearest_begin(&state->finder, rules, result->point);
        state->seeking = true;
    }
    TRY(nav_nearest_step(search, &state->finder));
    state->seeking = false;
    if (!state->finder.cells.count) return NAV_OK;
    *result =
        nav_anchor_at(scene, (nav_place){true, nav_nearest_first(&state->finder), {0, 0}}, role);
    result->snapped = true;
    return NAV_OK;
}
