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

endpoint nav_endpoint_in(grid_view *view, nav_cell cell) {
    endpoint end = {.fits = view_stands(view, cell), .cell = cell, .point = view_point(view, cell)};
    end.flat = flat_point(view->map->floors, end.point);
    end.world = to_world(view->grid, end.flat);
    return end;
}

endpoint nav_endpoint_at(grid_view *view, nav_place place, endpoint_role role) {
    if (place.is_cell && !view->map->floors) return nav_endpoint_in(view, place.cell);
    endpoint end = {.flat = flat_point_of(view->grid, place), .world = place.point};
    end.point = nav_point_on_floor(view->grid, end.flat, place_height(place));
    end.cell = map_cell_at(view->map, end.point);
    if (place.is_cell && box_holds(flat_bounds(view->map), flat_cell(view->map->floors, end.cell)))
        return nav_endpoint_in(view, end.cell);
    if (!is_disc(&view->body))
        end.fits = view_stands(view, end.cell);
    else if (nav_is_clear(&view->reader, &view->body, end.point, end.point))
        end.fits = (view->map->stats.one_way && join_route(view, &end, AS_EITHER)) ||
                   join_route(view, &end, role);
    return end;
}

// A place in a wall of one storey may have ground far below it, which snapping should not settle
// for.
static bool is_on_other_level(const grid_view *view, nav_place place, nav_cell cell) {
    return view->map->floors && place.has_height &&
           fabsf(grid_height(view->grid, cell) - place.height) >
               view->map->floors->agent_height / 2;
}

nav_result nav_endpoint_step(nav_search *search, snap_state *state, nav_place place,
                             endpoint_role role, double snap, endpoint *result) {
    grid_view *view = search_view(search);
    if (!state->seeking) {
        *result = nav_endpoint_at(view, place, role);
        if (snap == 0 || (result->fits && !is_on_other_level(view, place, result->cell)))
            return NAV_OK;
        nearest_rules rules = {.limit = length_in_cells(view->grid, snap),
                               .by_route_point = true,
                               .in_sight = is_disc(&view->body)};
        set_nearest_height(&rules, view->grid, place, result->cell);
        nav_nearest_begin(&state->finder, rules, result->flat);
        state->seeking = true;
    }
    TRY(nav_nearest_step(search, &state->finder));
    state->seeking = false;
    if (!state->finder.cells.count) return NAV_OK;
    *result = nav_endpoint_in(view, nav_nearest_first(&state->finder));
    result->snapped = true;
    return NAV_OK;
}
