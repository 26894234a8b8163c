#include "path/output.h"

#include "moves/cast.h"
#include "path/check.h"

#include <stdlib.h>

static int steps_between(nav_cell from, nav_cell to) {
    return MAX(abs(to.col - from.col), abs(to.row - from.row));
}

// Straight and diagonal steps are summed apart, so equal routes give equal bits.
static double total_of(const double sums[2]) {
    return sums[0] + sums[1] * M_SQRT2;
}

// In cells. A link counts as the crow flies.
static double route_length(const cell_route *route) {
    double steps[2] = {0, 0};
    for (size_t i = 1; i < route->count; i++) {
        nav_cell from = route->items[i - 1].cell, to = route->items[i].cell;
        if (route->items[i].via)
            steps[0] += sqrt(squared_distance(centre_of(from), centre_of(to)));
        else
            steps[is_diagonal(direction_between(from, to))] += steps_between(from, to);
    }
    return total_of(steps);
}

// On a map with neither slopes nor links.
static double flat_cost(grid_view *view, const cell_route *route) {
    if (has_one_cost(view->map)) return route_length(route) * view->map->stats.max_cost;
    double sums[2] = {0, 0};
    for (size_t i = 1; i < route->count; i++) {
        nav_cell at = route->items[i - 1].cell, end = route->items[i].cell;
        int direction = direction_between(at, end);
        double sum = sums[is_diagonal(direction)];
        for (int left = steps_between(at, end); left > 0; left--) {
            at = stepped(at, direction);
            sum += cells_open_cost(read_cells(&view->reader, chunk_of(at)),
                                   index_in_chunk(at.col, at.row));
        }
        sums[is_diagonal(direction)] = sum;
    }
    return total_of(sums);
}

double nav_route_cost(grid_view *view, cell_route *route, double max_cost, bool *trimmed) {
    double limit = with_rounding(max_cost), sums[2] = {0, 0};
    if (!is_sloped(view->map) && !view->map->links) {
        double cost = flat_cost(view, route);
        if (cost <= limit) return cost;
    }
    for (size_t i = 1; i < route->count; i++) {
        waypoint *end = &route->items[i];
        bool slanted = is_diagonal(direction_between(end[-1].cell, end->cell));
        for (nav_cell at = end[-1].cell, next; !same_cell(at, end->cell); at = next) {
            double before = total_of(sums);
            next = step_towards(at, end);
            if (!end->via) sums[slanted] += read_cost(&view->reader, next);
            sums[0] += end->via ? end->via->cost : read_climb_cost(&view->reader, at, next);
            if (total_of(sums) <= limit) continue;
            end->cell = at;
            route->count = i + !same_cell(at, end[-1].cell);
            *trimmed = true;
            return before;
        }
    }
    return total_of(sums);
}

static void note_link(nav_search *search, path_output *state, size_t leg,
                      const directed_link *via) {
    if (via)
        ARRAY_PUSH(&search->scratch, &state->links,
                   (nav_path_link){leg, via->definition, via->reversed});
}

static void list_cells(nav_search *search, path_output *state, bool every_step) {
    const cell_route *route = state->route;
    size_t most = route->count, count = 1;
    for (size_t i = 1; every_step && i < route->count; i++)
        if (!route->items[i].via)
            most += (size_t)steps_between(route->items[i - 1].cell, route->items[i].cell);
    nav_cell *cells = arena_take(&search->scratch, most * sizeof *cells);
    if (!cells) return;
    cells[0] = route->items[0].cell;
    for (const waypoint *end = route->items + 1; end < route->items + route->count; end++) {
        note_link(search, state, count - 1, end->via);
        for (; !same_cell(cells[count - 1], end->cell); count++)
            cells[count] = every_step ? step_towards(cells[count - 1], end) : end->cell;
    }
    state->path->cells = cells;
    state->path->cell_count = count;
}

// Two steps that meet on the corner of a cell go by way of that cell. As one line they would be a
// diagonal step, which a shut side may forbid.
static bool may_run_through(grid_view *view, nav_point point, double dx, double dy) {
    if (view->body.kind != BODY_DISC || !view->map->stats.has_shut_sides) return true;
    nav_point ahead = {0.25 * ((dx > 0) - (dx < 0)), 0.25 * ((dy > 0) - (dy < 0))};
    return nav_exit_share(&view->reader, view->body.rule,
                          (nav_point){point.x - ahead.x, point.y - ahead.y},
                          (nav_point){point.x + ahead.x, point.y + ahead.y}) > 1;
}

// Adds a point, in place of the last one if that is no turn.
static void add_corner(nav_search *search, path_output *state, nav_point point) {
    size_t count = state->corners.count;
    nav_point *last = count ? &state->corners.items[count - 1] : NULL;
    if (last && same_point(*last, point)) return;
    if (count > 1) {
        double ax = last->x - last[-1].x, ay = last->y - last[-1].y;
        double bx = point.x - last->x, by = point.y - last->y;
        if (ax * by == ay * bx && ax * bx + ay * by > 0 &&
            may_run_through(search_view(search), *last, bx, by)) {
            *last = point;
            return;
        }
    }
    ARRAY_PUSH(&search->scratch, &state->corners, point);
}

// A disc's route points may leave the line of their cells anywhere along a leg.
static void add_leg(nav_search *search, path_output *state, nav_cell from, nav_cell to) {
    grid_view *view = search_view(search);
    int direction = direction_between(from, to);
    bool shifted = !same_point(view_point(view, from), centre_of(from));
    while (view->body.kind == BODY_DISC && !same_cell(from, to)) {
        nav_cell next = stepped(from, direction);
        nav_point point = masks_point(view_masks(view, next), next);
        bool next_shifted = !same_point(point, centre_of(next));
        if (next_shifted && !shifted) add_corner(search, state, centre_of(from));
        if (next_shifted || shifted) add_corner(search, state, point);
        from = next;
        shifted = next_shifted;
    }
    add_corner(search, state, view_point(view, to));
}

static void trace_corners(nav_search *search, path_output *state) {
    const cell_route *route = state->route;
    state->corners.count = 0;
    if (!state->first) ARRAY_PUSH(&search->scratch, &state->corners, state->start->point);
    if (route->count == 1 && !state->end) return; // it stays where it is
    add_corner(search, state, view_point(search_view(search), route->items[state->first].cell));
    for (state->last = state->first;
         state->last + 1 < route->count && !route->items[state->last + 1].via; state->last++)
        add_leg(search, state, route->items[state->last].cell, route->items[state->last + 1].cell);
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

static nav_result output_stretch(nav_search *search, path_output *state) {
    if (!state->traced) {
        state->traced = true;
        trace_corners(search, state);
        if (search->out_of_memory) return NAV_NO_MEMORY;
        if (state->corners.count == 3 &&
            same_point(state->corners.items[0], state->corners.items[2]))
            state->corners.count = 1;
        drop_detours(search, state);
        nav_smooth_begin(&state->smoothing, &search_view(search)->body, &state->corners);
    }
    if (state->query->smooth) TRY(nav_smooth_step(search, &state->smoothing));
    if (state->corners.count == 2 && same_point(state->corners.items[0], state->corners.items[1]))
        state->corners.count = 1;
    note_link(search, state, state->points.count - 1, state->route->items[state->first].via);
    const nav_point *corners = state->corners.items;
    for (size_t i = 0; i < state->corners.count; i++) {
        if (i && search_view(search)->map->links)
            split_link_lookalike(search, state, corners[i - 1], corners[i]);
        ARRAY_PUSH(&search->scratch, &state->points, corners[i]);
    }
    state->traced = false;
    state->first = state->last + 1;
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}

// Call it while the points are still in cell units.
static void list_heights(nav_search *search, path_output *state) {
    size_t count = state->points.count + state->path->cell_count;
    if (!search_grid(search)->default_map.has_relief || !count) return;
    float *heights = arena_take(&search->scratch, count * sizeof *heights);
    for (size_t i = 0; heights && i < count; i++)
        heights[i] = grid_height(search_grid(search), state->points.count
                                                          ? cell_holding(state->points.items[i])
                                                          : state->path->cells[i]);
    state->path->heights = heights;
}

static void publish_points(const nav_grid *grid, path_output *state) {
    nav_point *points = state->points.items;
    size_t count = state->points.count;
    double length = 0;
    for (size_t i = 1; i < count; i++) length += sqrt(squared_distance(points[i - 1], points[i]));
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
        TRY(output_stretch(search, state));
    if (output == NAV_OUTPUT_CELLS || output == NAV_OUTPUT_STEPS)
        list_cells(search, state, output == NAV_OUTPUT_STEPS);
    list_heights(search, state);
    if (output == NAV_OUTPUT_POINTS)
        publish_points(search_grid(search), state);
    else
        state->path->length = route_length(state->route) * search_grid(search)->def.cell_size;
    state->path->links = state->links.items;
    state->path->link_count = state->links.count;
    return NAV_OK;
}
