#include "path/output.h"

#include "moves/cast.h"
#include "moves/ground.h"
#include "path/check.h"
#include "path/route_cost.h"

static void note_link(nav_search *search, path_output *state, size_t leg,
                      const directed_link *via) {
    if (via)
        ARRAY_PUSH(&search->scratch, &state->links,
                   (nav_path_link){leg, via->definition, via->reversed});
}

// Whether the route goes on in the same direction after the seam that leads to `end`.
static bool runs_through_seam(const cell_route *route, const waypoint *end) {
    return end > route->items + 1 && end + 1 < route->items + route->count && !end[-1].via &&
           !end[1].via &&
           direction_between(end[-2].cell, end[-1].cell) ==
               direction_between(end->cell, end[1].cell);
}

static void list_cells(nav_search *search, path_output *state, bool every_step) {
    const profile_map *map = search_view(search)->map;
    const cell_route *route = state->route;
    // A line of hexagons may turn within a leg of the route, and run straight on past its end.
    bool by_steps = every_step || has_hexagons(map);
    size_t most = route->count, count = 1;
    for (size_t i = 1; by_steps && i < route->count; i++)
        if (!route->items[i].via)
            most += (size_t)steps_between(route->items[i - 1].cell, route->items[i].cell);
    nav_cell *cells = arena_take(&search->scratch, most * sizeof *cells);
    if (!cells) return;
    cells[0] = route->items[0].cell;
    int last_heading = -1;
    for (const waypoint *end = route->items + 1; end < route->items + route->count; end++) {
        if (is_seam(end->via)) {
            cells[count - 1] = end->cell;
            if (!every_step && runs_through_seam(route, end)) count--;
            continue;
        }
        note_link(search, state, count - 1, end->via);
        for (nav_cell at = cells[count - 1]; !same_cell(at, end->cell);) {
            int heading = by_steps && !every_step ? heading_towards(map, at, end) : -1;
            if (heading >= 0 && heading == last_heading) count--;
            cells[count++] = at = by_steps ? step_towards(at, end) : end->cell;
            last_heading = heading;
        }
    }
    state->path->cells = cells;
    state->path->cell_count = count;
}

// Two steps that meet on the corner of a cell go by way of that cell. As one line they would be a
// diagonal step, which a shut side may forbid.
static bool may_run_through(grid_view *view, nav_point point, double dx, double dy) {
    if (view->body.kind != BODY_DISC || !view->map->stats.has_shut_sides) return true;
    if (dx == 0 || dy == 0 || point.x != floor(point.x) || point.y != floor(point.y)) return true;
    nav_point ahead = {0.25 * ((dx > 0) - (dx < 0)), 0.25 * ((dy > 0) - (dy < 0))};
    return nav_exit_share(&view->reader, view->body.rule,
                          (nav_point){point.x - ahead.x, point.y - ahead.y},
                          (nav_point){point.x + ahead.x, point.y + ahead.y}) > 1;
}

// Adds a point, in place of the last one if that is no turn, or its copy on another floor.
static void add_corner(nav_search *search, path_output *state, nav_point point) {
    const floor_layout *floors = search_view(search)->map->floors;
    size_t count = state->corners.count;
    if (count) {
        nav_point *last = &state->corners.items[count - 1], at = flat_point(floors, *last);
        nav_point out = point_minus(flat_point(floors, point), at);
        nav_point in = count > 1 ? point_minus(at, flat_point(floors, last[-1])) : (nav_point){0};
        if ((out.x == 0 && out.y == 0) ||
            (in.x * out.y == in.y * out.x && point_dot(in, out) > 0 &&
             may_run_through(search_view(search), *last, out.x, out.y))) {
            *last = point;
            return;
        }
    }
    ARRAY_PUSH(&search->scratch, &state->corners, point);
}

// A disc's route points may leave the line of their cells anywhere along a leg.
static void add_shifted_points(nav_search *search, path_output *state, nav_cell from, nav_cell to) {
    grid_view *view = search_view(search);
    const move_masks *masks = view_masks(view, from);
    int direction = direction_between(from, to);
    route_offset last = masks_offset(masks, from);
    for (int left = steps_between(from, to); left > 0; left--) {
        nav_cell next = stepped(from, direction);
        if (UNLIKELY(!in_same_chunk(from, next))) masks = view_masks(view, next);
        route_offset offset = masks_offset(masks, next);
        if (UNLIKELY(offset | last)) {
            if (!last) add_corner(search, state, centre_of(from));
            add_corner(search, state, offset_point(next, offset));
        }
        from = next;
        last = offset;
    }
}

static void add_leg(nav_search *search, path_output *state, nav_cell from, nav_cell to) {
    grid_view *view = search_view(search);
    int direction = direction_between(from, to);
    for (; has_hexagons(view->map) && !same_cell(from, to); from = stepped(from, direction))
        add_corner(search, state, map_centre(view->map, from));
    if (view->body.kind == BODY_DISC) add_shifted_points(search, state, from, to);
    add_corner(search, state, view_point(view, to));
}

// Where route points are the centres of squares, every waypoint up to a link or seam is a turn.
// So those need none of the checks of `add_corner`.
static void copy_turns(nav_search *search, path_output *state) {
    const waypoint *next = state->route->items + state->last + 1;
    const waypoint *end = state->route->items + state->route->count;
    if (!ARRAY_RESERVE(&search->scratch, &state->corners, (size_t)(end - next))) return;
    nav_point *corner = state->corners.items + state->corners.count;
    for (; next < end && !next->via; next++) *corner++ = centre_of(next->cell);
    state->corners.count = (size_t)(corner - state->corners.items);
    state->last = (size_t)(next - 1 - state->route->items);
}

static void trace_corners(nav_search *search, path_output *state) {
    const cell_route *route = state->route;
    state->corners.count = 0;
    if (!state->first) ARRAY_PUSH(&search->scratch, &state->corners, state->start->point);
    if (route->count == 1 && !state->end) return; // it stays where it is
    add_corner(search, state, view_point(search_view(search), route->items[state->first].cell));
    bool uses_centres =
        search_view(search)->body.kind != BODY_DISC && !has_hexagons(search_view(search)->map);
    for (state->last = state->first; state->last + 1 < route->count;) {
        const waypoint *end = &route->items[state->last + 1];
        if (end->via && !is_seam(end->via)) break;
        state->last++;
        if (end->via) {
            add_corner(search, state, view_point(search_view(search), end->cell));
        } else {
            add_leg(search, state, end[-1].cell, end->cell);
            if (uses_centres) copy_turns(search, state);
        }
    }
    if (state->end && state->last + 1 == route->count) add_corner(search, state, state->end->point);
}

// An end that is not on its cell's route point goes past it if it can.
static void drop_detours(nav_search *search, path_output *state) {
    grid_view *view = search_view(search);
    const cell_route *route = state->route;
    nav_point *corners = state->corners.items;
    if (state->corners.count > 2 &&
        same_point(corners[1], view_point(view, route->items[state->first].cell)) &&
        nav_may_skip(search, &state->smoothing.shortcutting, &view->body, corners)) {
        corners[1] = corners[0];
        corners = ++state->corners.items;
        state->corners.capacity--;
        state->corners.count--;
    }
    if (state->corners.count < 3) return;
    nav_point *last = corners + state->corners.count - 3;
    if (same_point(last[1], view_point(view, route->items[state->last].cell)) &&
        nav_may_skip(search, &state->smoothing.shortcutting, &view->body, last)) {
        last[1] = last[2];
        state->corners.count--;
    }
}

// Checks and watches have only the points, and take a leg between the ends of a link for that link.
// So where such a leg is walked, it gets a point on the way.
static void split_link_lookalike(nav_search *search, path_output *state, nav_point from,
                                 nav_point to) {
    grid_view *view = search_view(search);
    if (same_point(from, to) || !nav_leg_is_link(view, from, to)) return;
    nav_point middle = {(from.x + to.x) / 2, (from.y + to.y) / 2};
    if (!nav_leg_is_open(view, from, middle) || !nav_leg_is_open(view, middle, to)) return;
    split_link_lookalike(search, state, from, middle);
    ARRAY_PUSH(&search->scratch, &state->points, middle);
    split_link_lookalike(search, state, middle, to);
}

// On ground of one cost, nothing beats a straight line from end to end.
static bool go_straight(nav_search *search, path_output *state) {
    grid_view *view = search_view(search);
    if (!state->query->smooth || !state->end || !has_one_cost(view->map) ||
        map_link_count(view->map))
        return false;
    nav_point ends[] = {state->start->point, state->start->point, state->end->point};
    if (!nav_may_skip(search, &state->smoothing.shortcutting, &view->body, ends)) return false;
    polyline_add(search, &state->corners, ends[0]);
    polyline_add(search, &state->corners, ends[2]);
    state->last = state->route->count - 1;
    return true;
}

static nav_result trace_part(nav_search *search, path_output *state) {
    polyline *corners = &state->corners;
    trace_corners(search, state);
    if (search->out_of_memory) return NAV_NO_MEMORY;
    if (corners->count == 3 && same_point(corners->items[0], corners->items[2])) corners->count = 1;
    drop_detours(search, state);
    nav_smooth_begin(&state->smoothing, &search_view(search)->body, corners);
    return NAV_OK;
}

// Makes the points of the part up to the next link.
static nav_result shape_part(nav_search *search, path_output *state) {
    polyline *corners = &state->corners;
    if (state->stage == PART_UNTRACED) {
        bool is_straight = go_straight(search, state);
        if (!is_straight) TRY(trace_part(search, state));
        state->stage = is_straight ? PART_SMOOTHED : PART_TRACED;
    }
    if (state->stage == PART_TRACED) {
        if (state->query->smooth) TRY(nav_smooth_step(search, &state->smoothing));
        if (corners->count == 2 && same_point(corners->items[0], corners->items[1]))
            corners->count = 1;
        state->stage = PART_SMOOTHED;
    }
    return nav_finishing_step(search, &state->finishing, state->query, corners);
}

static nav_result output_part(nav_search *search, path_output *state) {
    if (state->stage == PART_UNTRACED) state->entry = state->route->items[state->first].via;
    TRY(shape_part(search, state));
    note_link(search, state, state->points.count - 1, state->entry);
    // With no links, this is the only part.
    if (!search_view(search)->map->links) polyline_swap(&state->points, &state->corners);
    const nav_point *corners = state->corners.items;
    for (size_t i = 0; i < state->corners.count; i++) {
        if (i) split_link_lookalike(search, state, corners[i - 1], corners[i]);
        ARRAY_PUSH(&search->scratch, &state->points, corners[i]);
    }
    state->stage = PART_UNTRACED;
    state->first = state->last + 1;
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}

static float height_at(nav_search *search, const path_output *state, size_t index) {
    if (!state->points.count) return grid_height(search_grid(search), state->path->cells[index]);
    nav_point point = state->points.items[index];
    return state->query->follow_ground ? nav_ground_height(&search_view(search)->reader, point)
                                       : grid_height(search_grid(search), cell_holding(point));
}

// Call it while the points are still in cell units.
static void list_heights(nav_search *search, path_output *state) {
    size_t count = state->points.count + state->path->cell_count;
    if (!search_grid(search)->default_map.has_relief || !count) return;
    float *heights = arena_take(&search->scratch, count * sizeof *heights);
    for (size_t i = 0; heights && i < count; i++) heights[i] = height_at(search, state, i);
    state->path->heights = heights;
}

static void publish_points(const nav_grid *grid, path_output *state) {
    nav_point *points = state->points.items;
    size_t count = state->points.count;
    double length = 0;
    for (size_t i = 0; grid_floors(grid) && i < count; i++)
        points[i] = flat_point(grid_floors(grid), points[i]);
    for (size_t i = 1; i < count; i++)
        length += map_distance(&grid->default_map, points[i - 1], points[i]);
    for (size_t i = 1; i < count; i++) points[i] = to_world(grid, points[i]);
    if (state->end) points[count - 1] = state->end->world;
    points[0] = state->start->world;
    state->path->points = points;
    state->path->point_count = count;
    state->path->length = length * grid->def.cell_size;
}

nav_result nav_output_step(nav_search *search, path_output *state) {
    nav_output output = state->query->output;
    while (output == NAV_OUTPUT_POINTS && state->first < state->route->count)
        TRY(output_part(search, state));
    if (output == NAV_OUTPUT_CELLS || output == NAV_OUTPUT_STEPS)
        list_cells(search, state, output == NAV_OUTPUT_STEPS);
    list_heights(search, state);
    const profile_map *map = search_view(search)->map;
    nav_cell *cells = (nav_cell *)state->path->cells;
    for (size_t i = 0; map->floors && i < state->path->cell_count; i++)
        cells[i] = flat_cell(map->floors, cells[i]);
    if (output == NAV_OUTPUT_POINTS)
        publish_points(search_grid(search), state);
    else
        state->path->length =
            nav_route_length(map, state->route) * search_grid(search)->def.cell_size;
    state->path->links = state->links.items;
    state->path->link_count = state->links.count;
    return NAV_OK;
}
