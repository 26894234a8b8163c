#include "path/report.h"

#include <stdlib.h>

static int steps_between(nav_cell from, nav_cell to) {
    return MAX(abs(to.col - from.col), abs(to.row - from.row));
}

// Straight and diagonal steps are summed apart, so equal routes give equal bits.
static double total_of(const double sums[2]) {
    return sums[0] + sums[1] * M_SQRT2;
}

static double route_length(const route *way) {
    double steps[2] = {0, 0};
    for (size_t i = 1; i < way->count; i++) {
        nav_cell from = way->items[i - 1], to = way->items[i];
        steps[is_diagonal(direction_between(from, to))] += steps_between(from, to);
    }
    return total_of(steps);
}

double nav_route_cost(view *scene, route *way, double max_cost, bool *trimmed) {
    double limit = with_rounding(max_cost), sums[2] = {0, 0};
    if (has_one_cost(scene->map)) {
        double cost = route_length(way) * surface_census(scene->map)->max_cost;
        if (cost <= limit) return cost;
    }
    for (size_t i = 1; i < way->count; i++) {
        nav_cell at = way->items[i - 1];
        int direction = direction_between(at, way->items[i]);
        while (!same_cell(at, way->items[i])) {
            double before = total_of(sums);
            sums[is_diagonal(direction)] += read_cost(&scene->cursor, stepped(at, direction));
            if (total_of(sums) > limit) {
                way->items[i] = at;
                way->count = i + !same_cell(at, way->items[i - 1]);
                *trimmed = true;
                return before;
            }
            at = stepped(at, direction);
        }
    }
    return total_of(sums);
}

static void list_steps(nav_search *search, const route *way, nav_path *path) {
    size_t count = 1;
    for (size_t i = 1; i < way->count; i++)
        count += (size_t)steps_between(way->items[i - 1], way->items[i]);
    nav_cell *steps = arena_take(&search->scratch, count * sizeof *steps), *last = steps;
    if (!steps) return;
    *last = way->items[0];
    for (size_t i = 1; i < way->count; i++)
        for (int direction = direction_between(*last, way->items[i]);
             !same_cell(*last, way->items[i]); last++)
            last[1] = stepped(*last, direction);
    path->cells = steps;
    path->cell_count = count;
}

// Adds a point, in place of the last one if that is no turn.
static void add_corner(nav_search *search, report *state, nav_point point) {
    size_t count = state->corners.count;
    nav_point *last = count ? &state->corners.items[count - 1] : NULL;
    if (last && same_point(*last, point)) return;
    if (count > 1) {
        double ax = last->x - last[-1].x, ay = last->y - last[-1].y;
        double bx = point.x - last->x, by = point.y - last->y;
        if (ax * by == ay * bx && ax * bx + ay * by > 0) {
            *last = point;
            return;
        }
    }
    ARRAY_PUSH(&search->scratch, &state->corners, point);
}

// A disc's route points may leave the line of their cells anywhere along a leg.
static void add_leg(nav_search *search, report *state, nav_cell from, nav_cell to) {
    view *scene = &search->view;
    int direction = direction_between(from, to);
    bool shifted = !same_point(view_point(scene, from), centre_of(from));
    while (scene->walker.kind == BODY_DISC && !same_cell(from, to)) {
        nav_cell next = stepped(from, direction);
        nav_point point = passage_point(view_passage(scene, next), next);
        bool next_shifted = !same_point(point, centre_of(next));
        if (next_shifted && !shifted) add_corner(search, state, centre_of(from));
        if (next_shifted || shifted) add_corner(search, state, point);
        from = next;
        shifted = next_shifted;
    }
    add_corner(search, state, view_point(scene, to));
}

static void trace_corners(nav_search *search, report *state) {
    const route *way = state->way;
    ARRAY_PUSH(&search->scratch, &state->corners, state->start->point);
    if (way->count == 1 && !state->end) return; // it stays where it is
    add_corner(search, state, view_point(&search->view, way->items[0]));
    for (size_t i = 1; i < way->count; i++)
        add_leg(search, state, way->items[i - 1], way->items[i]);
    if (state->end) add_corner(search, state, state->end->point);
}

// An end that is not on its cell's route point goes past it if it can.
static void drop_detours(nav_search *search, report *state) {
    view *scene = &search->view;
    const route *way = state->way;
    nav_point *corners = state->corners.items;
    if (state->corners.count > 2 && same_point(corners[1], view_point(scene, way->items[0])) &&
        nav_may_cut_corner(search, &state->puller, corners)) {
        corners[1] = corners[0];
        corners = ++state->corners.items;
        state->corners.count--;
    }
    if (state->corners.count < 3) return;
    nav_point *last = corners + state->corners.count - 3;
    if (same_point(last[1], view_point(scene, way->items[way->count - 1])) &&
        nav_may_cut_corner(search, &state->puller, last)) {
        last[1] = last[2];
        state->corners.count--;
    }
}

static void publish_points(const nav_grid *grid, report *state) {
    nav_point *points = state->corners.items;
    size_t count = state->corners.count;
    if (count == 2 && same_point(points[0], points[1])) count = 1;
    double length = 0;
    for (size_t i = 1; i < count; i++) length += sqrt(squared_distance(points[i - 1], points[i]));
    for (size_t i = 1; i < count; i++) points[i] = to_world(grid, points[i]);
    if (state->end) points[count - 1] = state->end->world;
    points[0] = state->start->world;
    state->path->points = points;
    state->path->point_count = count;
    state->path->length = length * grid->def.cell_size;
}

static nav_result report_points(nav_search *search, report *state) {
    if (!state->traced) {
        state->traced = true;
        trace_corners(search, state);
        if (search->starved) return NAV_NO_MEMORY;
        if (state->corners.count == 3 &&
            same_point(state->corners.items[0], state->corners.items[2]))
            state->corners.count = 1;
        drop_detours(search, state);
    }
    if (state->query->smooth)
        TRY(nav_smooth_step(search, &state->puller, state->corners.items, &state->corners.count));
    publish_points(search->view.grid, state);
    return NAV_OK;
}

nav_result nav_report_step(nav_search *search, report *state) {
    nav_path *path = state->path;
    if (state->query->output == NAV_OUTPUT_POINTS) return report_points(search, state);
    path->length = route_length(state->way) * search->grid->def.cell_size;
    if (state->query->output == NAV_OUTPUT_STEPS) list_steps(search, state->way, path);
    if (state->query->output == NAV_OUTPUT_CELLS) {
        path->cells = state->way->items;
        path->cell_count = state->way->count;
    }
    return NAV_OK;
}
