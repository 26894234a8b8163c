#include "path/report.h"

#include <stdlib.h>

static int steps_between(nav_cell from, nav_cell to) {
    return MAX(abs(to.col - from.col), abs(to.row - from.row));
}

// Straight and diagonal steps are summed apart, so equal routes give equal bits.
static double total_of(const double sums[2]) {
    return sums[0] + sums[1] * M_SQRT2;
}

// In cells. A hop counts as the crow flies.
static double route_length(const route *way) {
    double steps[2] = {0, 0};
    for (size_t i = 1; i < way->count; i++) {
        nav_cell from = way->items[i - 1].cell, to = way->items[i].cell;
        if (way->items[i].via)
            steps[0] += sqrt(squared_distance(centre_of(from), centre_of(to)));
        else
            steps[is_diagonal(direction_between(from, to))] += steps_between(from, to);
    }
    return total_of(steps);
}

// On a map with neither slopes nor links.
static double flat_cost(view *scene, const route *way) {
    if (has_one_cost(scene->map)) return route_length(way) * surface_census(scene->map)->max_cost;
    double sums[2] = {0, 0};
    for (size_t i = 1; i < way->count; i++) {
        nav_cell at = way->items[i - 1].cell, end = way->items[i].cell;
        int direction = direction_between(at, end);
        double sum = sums[is_diagonal(direction)];
        for (int left = steps_between(at, end); left > 0; left--) {
            at = stepped(at, direction);
            sum += cells_open_cost(read_chunk(&scene->cursor, chunk_of(at)),
                                   index_in_chunk(at.col, at.row));
        }
        sums[is_diagonal(direction)] = sum;
    }
    return total_of(sums);
}

double nav_route_cost(view *scene, route *way, double max_cost, bool *trimmed) {
    double limit = with_rounding(max_cost), sums[2] = {0, 0};
    if (!is_sloped(scene->map) && !scene->map->hops) {
        double cost = flat_cost(scene, way);
        if (cost <= limit) return cost;
    }
    for (size_t i = 1; i < way->count; i++) {
        waypoint *end = &way->items[i];
        bool slanted = is_diagonal(direction_between(end[-1].cell, end->cell));
        for (nav_cell at = end[-1].cell, next; !same_cell(at, end->cell); at = next) {
            double before = total_of(sums);
            next = step_towards(at, end);
            if (!end->via) sums[slanted] += read_cost(&scene->cursor, next);
            sums[0] += end->via ? end->via->cost : read_climb_cost(&scene->cursor, at, next);
            if (total_of(sums) <= limit) continue;
            end->cell = at;
            way->count = i + !same_cell(at, end[-1].cell);
            *trimmed = true;
            return before;
        }
    }
    return total_of(sums);
}

static void note_link(nav_search *search, report *state, size_t leg, const hop *via) {
    if (via)
        ARRAY_PUSH(&search->scratch, &state->links, (nav_path_link){leg, via->link, via->reversed});
}

static void list_cells(nav_search *search, report *state, bool every_step) {
    const route *way = state->way;
    size_t most = way->count, count = 1;
    for (size_t i = 1; every_step && i < way->count; i++)
        if (!way->items[i].via)
            most += (size_t)steps_between(way->items[i - 1].cell, way->items[i].cell);
    nav_cell *cells = arena_take(&search->scratch, most * sizeof *cells);
    if (!cells) return;
    cells[0] = way->items[0].cell;
    for (const waypoint *end = way->items + 1; end < way->items + way->count; end++) {
        note_link(search, state, count - 1, end->via);
        for (; !same_cell(cells[count - 1], end->cell); count++)
            cells[count] = every_step ? step_towards(cells[count - 1], end) : end->cell;
    }
    state->path->cells = cells;
    state->path->cell_count = count;
}

// A large disc may take two straight steps by way of a cell's corner. Drawn as one line, those
// would read as a diagonal step, which a one-way side may forbid.
static bool must_be_kept(const view *scene, nav_point point) {
    return surface_census(scene->map)->one_way && point.x == floor(point.x) &&
           point.y == floor(point.y);
}

// Adds a point, in place of the last one if that is no turn.
static void add_corner(nav_search *search, report *state, nav_point point) {
    size_t count = state->corners.count;
    nav_point *last = count ? &state->corners.items[count - 1] : NULL;
    if (last && same_point(*last, point)) return;
    if (count > 1) {
        double ax = last->x - last[-1].x, ay = last->y - last[-1].y;
        double bx = point.x - last->x, by = point.y - last->y;
        if (ax * by == ay * bx && ax * bx + ay * by > 0 &&
            !(ax != 0 && ay != 0 && must_be_kept(&search->view, *last))) {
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
    state->corners.count = 0;
    if (!state->first) ARRAY_PUSH(&search->scratch, &state->corners, state->start->point);
    if (way->count == 1 && !state->end) return; // it stays where it is
    add_corner(search, state, view_point(&search->view, way->items[state->first].cell));
    for (state->last = state->first;
         state->last + 1 < way->count && !way->items[state->last + 1].via; state->last++)
        add_leg(search, state, way->items[state->last].cell, way->items[state->last + 1].cell);
    if (state->end && state->last + 1 == way->count) add_corner(search, state, state->end->point);
}

// An end that is not on its cell's route point goes past it if it can.
static void drop_detours(nav_search *search, report *state) {
    view *scene = &search->view;
    const route *way = state->way;
    nav_point *corners = state->corners.items;
    if (state->corners.count > 2 &&
        same_point(corners[1], view_point(scene, way->items[state->first].cell)) &&
        nav_may_cut_corner(search, &state->puller, corners)) {
        corners[1] = corners[0];
        corners = ++state->corners.items;
        state->corners.capacity--;
        state->corners.count--;
    }
    if (state->corners.count < 3) return;
    nav_point *last = corners + state->corners.count - 3;
    if (same_point(last[1], view_point(scene, way->items[state->last].cell)) &&
        nav_may_cut_corner(search, &state->puller, last)) {
        last[1] = last[2];
        state->corners.count--;
    }
}

static nav_result report_stretch(nav_search *search, report *state) {
    if (!state->traced) {
        state->traced = true;
        state->puller.kept = state->puller.next = 0;
        trace_corners(search, state);
        if (search->starved) return NAV_NO_MEMORY;
        if (state->corners.count == 3 &&
            same_point(state->corners.items[0], state->corners.items[2]))
            state->corners.count = 1;
        drop_detours(search, state);
    }
    if (state->query->smooth)
        TRY(nav_smooth_step(search, &state->puller, state->corners.items, &state->corners.count));
    if (state->corners.count == 2 && same_point(state->corners.items[0], state->corners.items[1]))
        state->corners.count = 1;
    note_link(search, state, state->points.count - 1, state->way->items[state->first].via);
    for (size_t i = 0; i < state->corners.count; i++)
        ARRAY_PUSH(&search->scratch, &state->points, state->corners.items[i]);
    state->traced = false;
    state->first = state->last + 1;
    return search->starved ? NAV_NO_MEMORY : NAV_OK;
}

// Call it while the points are still in cell units.
static void list_heights(nav_search *search, report *state) {
    size_t count = state->points.count + state->path->cell_count;
    if (!search->grid->ground.has_relief || !count) return;
    float *heights = arena_take(&search->scratch, count * sizeof *heights);
    for (size_t i = 0; heights && i < count; i++)
        heights[i] =
            grid_height(search->grid, state->points.count ? cell_holding(state->points.items[i])
                                                          : state->path->cells[i]);
    state->path->heights = heights;
}

static void publish_points(const nav_grid *grid, report *state) {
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

nav_result nav_report_step(nav_search *search, report *state) {
    nav_output output = state->query->output;
    while (output == NAV_OUTPUT_POINTS && state->first < state->way->count)
        TRY(report_stretch(search, state));
    if (output == NAV_OUTPUT_CELLS || output == NAV_OUTPUT_STEPS)
        list_cells(search, state, output == NAV_OUTPUT_STEPS);
    list_heights(search, state);
    if (output == NAV_OUTPUT_POINTS)
        publish_points(search->grid, state);
    else
        state->path->length = route_length(state->way) * search->grid->def.cell_size;
    state->path->links = state->links.items;
    state->path->link_count = state->links.count;
    return NAV_OK;
}
