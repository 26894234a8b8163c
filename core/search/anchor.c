#include "search/anchor.h"

#include "body/cast.h"

static bool joins_route(view *scene, nav_point point, nav_cell cell) {
    return view_stands(scene, cell) &&
           nav_is_clear(&scene->cursor, &scene->walker, point, view_point(scene, cell));
}

// A large disc may fit at a point from which its own cell's route point is out of reach.
static bool join_neighbour(view *scene, anchor *end) {
    nav_cell own = end->cell;
    double best = INFINITY;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        nav_cell cell = stepped(own, direction);
        double distance = squared_distance(end->point, view_point(scene, cell));
        if (distance >= best || !joins_route(scene, end->point, cell)) continue;
        best = distance;
        end->cell = cell;
    }
    return best < INFINITY;
}

anchor nav_anchor_at(view *scene, nav_place place) {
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
        end.fits = joins_route(scene, end.point, end.cell) || join_neighbour(scene, &end);
    return end;
}

nav_result nav_anchor_step(nav_search *search, snapper *state, nav_place place, double snap,
                           anchor *result) {
    view *scene = &search->view;
    if (!state->seeking) {
        *result = nav_anchor_at(scene, place);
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
    *result = nav_anchor_at(scene, (nav_place){true, nav_nearest_first(&state->finder), {0, 0}});
    result->snapped = true;
    return NAV_OK;
}
