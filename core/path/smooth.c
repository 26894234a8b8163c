// Smoothing takes turns at two things. Shortcuts drop points, and may pass to the other side of a
// small obstacle or cut across a change of ground. Pulling taut moves the turns to the corners,
// within each stretch of one cost. Casts check every taut stretch. One that fails is pinned at one
// more of its points and pulled again in two parts, so the path is walkable whatever the geometry.
#include "path/smooth.h"

enum { MAX_ROUNDS = 3 };
static const double NOTICEABLE = 0.01; // a length in cells

static nav_result take_shortcuts(nav_search *search, smoothing *state);
static nav_result begin_stretch(nav_search *search, smoothing *state);

static double length_of(nav_search *search, const polyline *line) {
    double length = 0;
    for (size_t i = 1; i < line->count; i++)
        length += leg_length(search_view(search)->map, line->items[i - 1], line->items[i]);
    return length;
}

static void keep_stretch_as_it_was(nav_search *search, smoothing *state) {
    state->result.count = state->first_taut + 1;
    for (size_t i = state->first + 1; i <= state->last; i++)
        polyline_add(search, &state->result, state->line->items[i]);
}

// Pins the stretch's inner point that is nearest to `trouble`, and starts the stretch again.
static nav_result pin_and_retry(nav_search *search, smoothing *state, nav_point trouble) {
    const nav_point *points = state->line->items;
    size_t nearest = state->first + 1;
    for (size_t i = nearest + 1; i < state->last; i++)
        if (squared_distance(points[i], trouble) < squared_distance(points[nearest], trouble))
            nearest = i;
    state->pinned.items[nearest] = true;
    state->result.count = state->first_taut + 1;
    state->last = state->first;
    state->next = begin_stretch;
    return spend(search, (int64_t)state->line->count) ? NAV_PENDING : NAV_OK;
}

static nav_result compare_costs(nav_search *search, smoothing *state) {
    const nav_point *points = state->line->items;
    while (state->done < state->last) {
        state->done++;
        state->saving += nav_leg_cost(search, points[state->done - 1], points[state->done]);
        if (spend(search, 5)) return NAV_PENDING;
    }
    if (state->saving < -NOTICEABLE * state->string.ground_cost)
        return pin_and_retry(search, state, points[(state->first + state->last) / 2]);
    if (state->saving < 0) keep_stretch_as_it_was(search, state);
    state->next = begin_stretch;
    return NAV_OK;
}

static nav_result check_taut_legs(nav_search *search, smoothing *state) {
    grid_view *view = search_view(search);
    while (state->done + 1 < state->result.count) {
        nav_point from = state->result.items[state->done], to = state->result.items[++state->done];
        if (!(view->map->floors ? nav_floor_is_clear : nav_is_clear)(&view->reader, state->body,
                                                                     from, to))
            return pin_and_retry(search, state, point_on_leg(view->map, from, to, 0.5));
        state->saving -= nav_leg_cost(search, from, to);
        if (spend(search, leg_effort(view->map, state->body, from, to))) return NAV_PENDING;
    }
    state->done = state->first;
    state->next = compare_costs;
    return NAV_OK;
}

static nav_result pull_stretch(nav_search *search, smoothing *state) {
    TRY(nav_taut_step(search, &state->string, &state->result));
    polyline_add(search, &state->result, state->line->items[state->last]);
    state->done = state->first_taut;
    state->saving = 0;
    state->next = check_taut_legs;
    return NAV_OK;
}

static nav_result begin_stretch(nav_search *search, smoothing *state) {
    const nav_point *points = state->line->items;
    state->first = state->last++;
    polyline_add(search, &state->result, points[state->first]);
    if (state->last == state->line->count) {
        polyline_swap(state->line, &state->result);
        state->length = length_of(search, state->line);
        state->round++;
        state->next = take_shortcuts;
        return NAV_OK;
    }
    while (!state->pinned.items[state->last]) state->last++;
    if (state->last == state->first + 1) return NAV_OK;
    nav_point ground =
        point_on_leg(search_view(search)->map, points[state->first], points[state->first + 1], 0.5);
    nav_taut_begin(search, &state->string, state->body,
                   read_cost(&search_view(search)->reader, cell_holding(ground)),
                   points + state->first, state->last - state->first + 1);
    state->first_taut = state->result.count - 1;
    state->next = pull_stretch;
    return NAV_OK;
}

// Whether a step slips through the point where two obstacles touch.
static bool is_squeeze(map_reader *reader, nav_cell from, nav_cell to, float cost) {
    if (from.col == to.col || from.row == to.row) return false;
    float beside[] = {read_cost(reader, (nav_cell){from.col, to.row}),
                      read_cost(reader, (nav_cell){to.col, from.row})};
    return (beside[0] == 0 || beside[0] > cost) && (beside[1] == 0 || beside[1] > cost);
}

static void add_point(nav_search *search, smoothing *state, nav_point point, bool is_pinned) {
    polyline_add(search, &state->result, point);
    if (state->pinned.count < state->result.count)
        ARRAY_PUSH(&search->scratch, &state->pinned, false);
    if (is_pinned && state->pinned.count) state->pinned.items[state->pinned.count - 1] = true;
}

// A leg is pinned on the cheaper side of a change of cost, and on both sides of a squeeze. Pins
// keep off the edges of cells, where rounding would decide which cell holds them. Only the first
// and the last matter, since the path does not turn between them.
static void pin_within_leg(nav_search *search, smoothing *state, nav_point from, nav_point to) {
    map_reader *reader = &search_view(search)->reader;
    double nudge = M_SQRT2 * CORNER_GAP / leg_length(reader->map, from, to),
           pins[] = {INFINITY, -INFINITY};
    leg_walk walk = leg_walk_begin(reader->map, from, to);
    float before = read_cost(reader, cell_plus(state->last_cell, walk.offset));
    for (; leg_walk_next(&walk); spend(search, 10)) {
        if (leg_walk_share(&walk) < 1e-9) continue;
        float cost = read_cost(reader, walk.cell);
        bool squeezes = is_squeeze(reader, cell_plus(state->last_cell, walk.offset), walk.cell,
                                   MAX(before, cost));
        if (squeezes || cost != before) {
            pins[0] =
                MIN(pins[0], walk.flat.entered + (squeezes || before < cost ? -nudge : nudge));
            pins[1] =
                MAX(pins[1], walk.flat.entered + (squeezes || cost < before ? nudge : -nudge));
        }
        state->last_cell = walk.flat.cell;
        before = cost;
    }
    for (int i = 0; i < 2 && isfinite(pins[i]); i++) {
        nav_point pin = pins[i] < 0.5 ? from : to; // if that end is near enough
        if (pins[i] >= 8 * nudge && pins[i] <= 1 - 8 * nudge)
            pin = point_on_leg(reader->map, from, to, pins[i]);
        add_point(search, state, pin, true);
    }
}

static nav_result place_pins(nav_search *search, smoothing *state) {
    grid_view *view = search_view(search);
    const grid_body *body = state->body;
    bool may_need_pins = view->map->stats.min_cost < view->map->stats.max_cost ||
                         (body->kind == BODY_POINT && body->rule == NAV_DIAGONAL_ALWAYS);
    while (state->done + 1 < state->line->count) {
        nav_point from = state->line->items[state->done], to = state->line->items[++state->done];
        // A square's route may cut corners that a cast would refuse. Such a leg stays as it is.
        bool stays = body->kind == BODY_SQUARE && !nav_is_clear(&view->reader, body, from, to);
        add_point(search, state, from, stays);
        if (may_need_pins && !stays) pin_within_leg(search, state, from, to);
        add_point(search, state, to, stays || state->done + 1 == state->line->count);
        if (spend(search, body->kind == BODY_SQUARE ? cast_effort(body, from, to) : 10))
            return NAV_PENDING;
    }
    polyline_swap(state->line, &state->result);
    state->result.count = state->last = 0;
    state->next = begin_stretch;
    return NAV_OK;
}

static nav_result take_shortcuts(nav_search *search, smoothing *state) {
    TRY(nav_shortcut_step(search, &state->shortcutting, state->body, state->line));
    state->next = NULL;
    if (has_hexagons(search_view(search)->map)) return NAV_OK;
    if (state->line->count < 3 || state->round == MAX_ROUNDS) return NAV_OK;
    if (state->round && length_of(search, state->line) > state->length - NOTICEABLE) return NAV_OK;
    state->done = state->result.count = state->pinned.count = 0;
    state->last_cell =
        cell_holding(flat_point(search_view(search)->map->floors, state->line->items[0]));
    state->next = place_pins;
    return NAV_OK;
}

void nav_smooth_begin(smoothing *state, const grid_body *body, polyline *line) {
    state->body = body;
    state->line = line;
    state->round = 0;
    state->next = take_shortcuts;
}

nav_result nav_smooth_step(nav_search *search, smoothing *state) {
    while (state->next && !search->out_of_memory) TRY(state->next(search, state));
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}
