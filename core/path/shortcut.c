// A shortcut must be clear and cost no more. It must also cross only kinds of ground that the legs
// it replaces cross, in their order: clipping mud that the search went around can be cheaper, but
// it is not what anyone wants to see.
#include "path/shortcut.h"

// Returns the cost of a leg, and lists each change of cost along it.
static double list_ground(nav_search *search, shortcutting *state, nav_point from, nav_point to) {
    const profile_map *map = search_view(search)->map;
    double sum = 0;
    leg_walk walk = leg_walk_begin(map, from, to);
    while (leg_walk_next(&walk)) {
        float cost = read_cost(&search_view(search)->reader, walk.cell);
        sum += cost * leg_walk_share(&walk);
        if (!state->crossed.count || state->crossed.items[state->crossed.count - 1] != cost)
            ARRAY_PUSH(&search->scratch, &state->crossed, cost);
    }
    return sum * leg_length(map, from, to);
}

static bool keeps_to_ground(nav_search *search, shortcutting *state, const nav_point points[3]) {
    map_reader *reader = &search_view(search)->reader;
    state->crossed.count = 0;
    double before = list_ground(search, state, points[0], points[1]);
    before += list_ground(search, state, points[1], points[2]);
    double sum = 0, length = leg_length(reader->map, points[0], points[2]);
    spend(search, 20 * (int64_t)length);
    size_t at = 0;
    leg_walk walk = leg_walk_begin(reader->map, points[0], points[2]);
    while (leg_walk_next(&walk)) {
        float cost = read_cost(reader, walk.cell);
        while (at < state->crossed.count && state->crossed.items[at] != cost) at++;
        if (at == state->crossed.count) return false;
        sum += cost * leg_walk_share(&walk);
    }
    before += nav_leg_climb_cost(reader, points[0], points[1]) +
              nav_leg_climb_cost(reader, points[1], points[2]);
    return sum * length + nav_leg_climb_cost(reader, points[0], points[2]) <= before * (1 + 1e-9);
}

bool nav_may_skip(nav_search *search, shortcutting *state, const grid_body *body,
                  const nav_point points[3]) {
    grid_view *view = search_view(search);
    spend(search, leg_effort(view->map, body, points[0], points[2]));
    // A point may run along the side of a hexagon that is a wall, but a path should not.
    static const grid_body thin_disc = {BODY_SMALL_DISC, .radius = 1e-4, .core = 1e-4};
    if (has_hexagons(view->map) && body->kind == BODY_POINT) body = &thin_disc;
    bool is_clear = view->map->floors
                        ? nav_floor_is_clear(&view->reader, body, points[0], points[2])
                        : is_clear_from_end(&view->reader, body, points[0], points[2]);
    return is_clear && (has_one_cost(view->map) || keeps_to_ground(search, state, points));
}

nav_result nav_shortcut_step(nav_search *search, shortcutting *state, const grid_body *body,
                             polyline *line) {
    nav_point *points = line->items;
    while (state->next < line->count) {
        points[state->kept++] = points[state->next++];
        while (state->kept > 2 && nav_may_skip(search, state, body, points + state->kept - 3)) {
            state->kept--;
            points[state->kept - 1] = points[state->kept];
        }
        if (spend(search, 10)) return NAV_PENDING;
    }
    line->count = state->kept;
    state->kept = state->next = 0;
    return NAV_OK;
}
