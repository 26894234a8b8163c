#include "analysis/endpoint.h"

#include "moves/cast.h"

static bool joins_route(grid_view *view, nav_point point, nav_cell cell, endpoint_role role) {
    if (!view_stands(view, cell)) return false;
    nav_point on_route = view_point(view, cell);
    return (role == AS_GOAL || nav_is_clear(&view->reader, &view->body, point, on_route)) &&
           (role == AS_START || nav_is_clear(&view->reader, &view->body, on_route, point));
}

// A large disc may fit at a point from which its own cell's route point is out of reach.
static bool join_route(grid_view *view, endpoint *end, endpoint_role role) {
    nav_cell own = end->cell;
    if (joins_route(view, end->point, own, role)) return true;
    double best = INFINITY;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        nav_cell cell = stepped(own, direction);
        double distance = squared_distance(end->point, view_point(view, cell));
        if (distance >= best || !joins_route(view, end->point, cell, role)) continue;
        best = distance;
        end->cell = cell;
    }
    return best < INFINITY;
}

endpoint nav_endpoint_at(grid_view *view, nav_place place, endpoint_role role) {
    endpoint end = {.cell = place.cell, .world = place.point};
    if (place.is_cell) {
        end.fits = view_stands(view, end.cell);
        end.point = view_point(view, end.cell);
        end.world = to_world(view->grid, end.point);
        return end;
    }
    end.point = from_world(view->grid, place.point);
    end.cell = cell_holding(end.point);
    if (!is_disc(&view->body))
        end.fits = view_stands(view, end.cell);
    else if (nav_is_clear(&view->reader, &view->body, end.point, end.point))
        end.fits = (view->map->stats.one_way && join_route(view, &end, AS_EITHER)) ||
                   join_route(view, &end, role);
    return end;
}

nav_result nav_endpoint_step(nav_search *search, snap_state *state, nav_place place,
                             endpoint_role role, double snap, endpoint *result) {
    grid_view *view = search_view(search);
    if (!state->seeking) {
        *result = nav_endpoint_at(view, place, role);
        if (result->fits || snap == 0) return NAV_OK;
        nearest_rules rules = {.limit = length_in_cells(view->grid, snap),
                               .by_route_point = true,
                               .in_sight = is_disc(&view->body)};
        nav_nearest_begin(&state->finder, rules, result->point);
        state->seeking = true;
    }
    TRY(nav_nearest_step(search, &state->finder));
    state->seeking = false;
    if (!state->finder.cells.count) return NAV_OK;
    *result =
        nav_endpoint_at(view, (nav_place){true, nav_nearest_first(&state->finder), {0, 0}}, role);
    result->snapped = true;
    return NAV_OK;
}
