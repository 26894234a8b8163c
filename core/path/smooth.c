// A shortcut must be clear and cost no more. It must also cross only kinds of ground that the legs
// it replaces cross, in their order: clipping mud that the search went around can be cheaper, but
// it is not what anyone wants to see.
#include "path/smooth.h"

#include "moves/cast.h"

// Returns the cost of a leg, and lists each change of cost along it.
static double list_ground(nav_search *search, smoothing *state, nav_point from, nav_point to) {
    double sum = 0;
    cell_walk walk = nav_walk_begin(from, to);
    while (nav_walk_next(&walk)) {
        float cost = read_cost(&search_view(search)->reader, walk.cell);
        sum += cost * (walk.left - walk.entered);
        if (!state->crossed.count || state->crossed.items[state->crossed.count - 1] != cost)
            ARRAY_PUSH(&search->scratch, &state->crossed, cost);
    }
    return sum * sqrt(squared_distance(from, to));
}

static double climb_cost(map_reader *reader, nav_point from, nav_point to) {
    if (!is_sloped(reader->map)) return 0;
    double sum = 0;
    cell_walk walk = nav_walk_begin(from, to);
    nav_cell last = walk.cell;
    for (; nav_walk_next(&walk); last = walk.cell) sum += read_climb_cost(reader, last, walk.cell);
    return sum + read_climb_cost(reader, last, cell_holding(to));
}

static bool keeps_to_ground(nav_search *search, smoothing *state, const nav_point points[3]) {
    state->crossed.count = 0;
    double before = list_ground(search, state, points[0], points[1]);
    before += list_ground(search, state, points[1], points[2]);
    double sum = 0;
    size_t at = 0;
    cell_walk walk = nav_walk_begin(points[0], points[2]);
    while (nav_walk_next(&walk)) {
        float cost = read_cost(&search_view(search)->reader, walk.cell);
        while (at < state->crossed.count && state->crossed.items[at] != cost) at++;
        if (at == state->crossed.count) return false;
        sum += cost * (walk.left - walk.entered);
    }
    double length = sqrt(squared_distance(points[0], points[2]));
    spend(search, 20 * (int64_t)length);
    map_reader *reader = &search_view(search)->reader;
    before += climb_cost(reader, points[0], points[1]) + climb_cost(reader, points[1], points[2]);
    return sum * length + climb_cost(reader, points[0], points[2]) <= before * (1 + 1e-9);
}

bool nav_may_cut_corner(nav_search *search, smoothing *state, const nav_point points[3]) {
    grid_view *view = search_view(search);
    spend(search, cast_effort(&view->body, points[0], points[2]));
    // If it can, it looks from the new end: what stops a shortcut is usually near that.
    int first = view->map->stats.one_way ? 0 : 2;
    return nav_is_clear(&view->reader, &view->body, points[first], points[2 - first]) &&
           (has_one_cost(view->map) || keeps_to_ground(search, state, points));
}

nav_result nav_smooth_step(nav_search *search, smoothing *state, nav_point *points, size_t *count) {
    while (state->next < *count) {
        points[state->kept++] = points[state->next++];
        while (state->kept > 2 && nav_may_cut_corner(search, state, points + state->kept - 3)) {
            state->kept--;
            points[state->kept - 1] = points[state->kept];
        }
        if (spend(search, 10)) return NAV_PENDING;
    }
    *count = state->kept;
    return NAV_OK;
}
