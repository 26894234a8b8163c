// Each point is pushed sideways until it has the wanted clearance, or stands midway between two
// walls. Legs that still pass near a wall are halved, and their middles pushed in the next pass. At
// the end, shortcuts that keep about the same clearance drop most points again. A point moves only
// if the body can walk both of its legs afterwards, so no gap is ever shut.
#include "path/margin.h"

#include "moves/cast.h"

enum { MAX_PASSES = 24 };

// Points stand this much further out than wanted, so that the legs between them round a corner.
static const double OVERSHOOT = 1.1;
static const double LEG_PER_CLEARANCE = 0.8; // such legs are short enough at this ratio
// Clearance need grow only this fast after a narrow place, or an end near a wall. So the path does
// not turn sharply there.
static const double WIDENING = 0.5;
static const double NARROW_SLACK = 0.85; // the share of its clearance that a narrow part must keep

static double clearance_at(nav_search *search, const margin_keeping *state, nav_point point) {
    grid_view *view = search_view(search);
    if (!box_holds(view->map->bounds, cell_holding(point))) return 0;
    spend(search, 30 + (int64_t)(10 * state->wanted));
    return sqrt(nav_squared_clearance(&view->reader, point, OVERSHOOT * state->wanted));
}

static margin_point new_point(nav_search *search, const margin_keeping *state, nav_point at) {
    return (margin_point){.at = at, .clearance = clearance_at(search, state, at), .is_new = true};
}

static bool has_clearance(nav_search *search, nav_point from, nav_point to, double clearance) {
    grid_body disc = nav_body_create(search_grid(search), clearance, 0);
    spend(search, cast_effort(&disc, from, to));
    return nav_has_room(&search_view(search)->reader, &disc, from, to);
}

static float dearest_ground(nav_search *search, nav_point from, nav_point to) {
    map_reader *reader = &search_view(search)->reader;
    if (reader->map->stats.min_cost == reader->map->stats.max_cost) return 0;
    float dearest = 0;
    for (cell_walk walk = nav_walk_begin(from, to); nav_walk_next(&walk); spend(search, 10))
        if (walk.left - walk.entered > 1e-9) dearest = MAX(dearest, read_cost(reader, walk.cell));
    return dearest;
}

static bool is_walkable(nav_search *search, nav_point from, nav_point to) {
    grid_view *view = search_view(search);
    spend(search, cast_effort(&view->body, from, to));
    return nav_is_clear(&view->reader, &view->body, from, to);
}

static bool may_move(nav_search *search, nav_point before, nav_point from, nav_point to,
                     nav_point after) {
    return is_walkable(search, before, to) && is_walkable(search, to, after) &&
           dearest_ground(search, before, to) <= dearest_ground(search, before, from) &&
           dearest_ground(search, to, after) <= dearest_ground(search, from, after);
}

// Goes either way along `normal`, for as long as that gains clearance on ground that is no dearer.
static nav_point find_room(nav_search *search, const margin_keeping *state, margin_point point,
                           nav_point normal) {
    map_reader *reader = &search_view(search)->reader;
    float ground = read_cost(reader, cell_holding(point.at));
    double aim = point.aim, step = MAX(point.clearance, 0.25);
    for (int tries = 0; tries < 40; tries++) {
        step = MIN(step, aim - point.clearance);
        if (step < 0.02 * MIN(aim, point.clearance + 0.25)) break;
        nav_point next = point_moved(point.at, normal, step);
        double clearance = clearance_at(search, state, next);
        if (clearance > point.clearance + 0.25 * step && has_clearance(search, point.at, next, 0) &&
            read_cost(reader, cell_holding(next)) <= ground) {
            point = (margin_point){.at = next, .clearance = clearance};
            step = MAX(step, clearance);
        } else {
            normal = point_minus((nav_point){0}, normal);
            step *= M_SQRT1_2;
        }
    }
    return point.at;
}

// The point, moved sideways as near to its aim as it may go. If a long leg would hit something far
// away, the point waits until that leg has been halved.
static margin_point pushed(nav_search *search, const margin_keeping *state,
                           const margin_point *point) {
    nav_point before = point[-1].at, after = point[1].at;
    nav_point along = point_moved(point_unit(point_minus(point->at, before)),
                                  point_unit(point_minus(after, point->at)), 1);
    nav_point to = find_room(search, state, *point, point_left(point_unit(along)));
    for (int tries = 0; tries < 4 && !same_point(to, point->at); tries++) {
        if (may_move(search, before, point->at, to, after)) return new_point(search, state, to);
        if (MAX(point_distance(before, point->at), point_distance(point->at, after)) >
            MAX(state->wanted, 1.0))
            return (margin_point){point->at, point->clearance,
                                  .aim = clearance_at(search, state, to), .is_new = true,
                                  .waits = true};
        to = point_between(point->at, to, 0.5);
    }
    return *point;
}

// Whether the legs from `first` to `last` may be one. Each part of it must have as much room, and
// ground as cheap, as the leg that it runs beside.
static bool may_join(nav_search *search, const margin_keeping *state, size_t first, size_t last) {
    const margin_point *points = state->points.items;
    nav_point from = points[first].at, to = points[last].at, way = point_minus(to, from);
    double share = 0;
    if (same_point(from, to) || !is_walkable(search, from, to)) return false;
    for (size_t i = first + 1; i <= last; i++) {
        nav_point begin = point_between(from, to, share);
        double beside = point_dot(point_minus(points[i].at, from), way) / point_dot(way, way);
        if (beside <= share) continue;
        share = MIN(beside, 1.0);
        nav_point end = point_between(from, to, share);
        if (!has_clearance(search, begin, end, points[i].leg_room) ||
            dearest_ground(search, begin, end) >
                dearest_ground(search, points[i - 1].at, points[i].at))
            return false;
    }
    return true;
}

// Finds a far point to go straight to, by doubling the stride and then halving it.
static size_t furthest_join(nav_search *search, const margin_keeping *state, size_t first) {
    size_t last = first + 1;
    bool is_growing = true;
    for (size_t stride = 1; stride; stride = is_growing ? 2 * stride : stride / 2) {
        size_t further = MIN(last + stride, state->points.count - 1);
        if (further > last && may_join(search, state, first, further))
            last = further;
        else
            is_growing = false;
    }
    return last;
}

static nav_result drop_points(nav_search *search, margin_keeping *state) {
    if (!state->done) state->line->count = 1;
    while (state->done + 1 < state->points.count) {
        state->done = furthest_join(search, state, state->done);
        polyline_add(search, state->line, state->points.items[state->done].at);
        if (spend(search, 10)) return NAV_PENDING;
    }
    state->next = NULL;
    return NAV_OK;
}

// Sets the leg's room, and says whether the leg is so near a wall and so long that it is halved.
static bool measure_leg(nav_search *search, const margin_keeping *state, const margin_point *from,
                        margin_point *to) {
    to->leg_room = state->wanted;
    if (has_clearance(search, from->at, to->at, state->wanted)) return false;
    double least = MIN(MIN(from->clearance, to->clearance), state->wanted);
    to->leg_room = NARROW_SLACK * least;
    return state->passes < MAX_PASSES &&
           point_distance(from->at, to->at) >
               LEG_PER_CLEARANCE * MAX(least, MIN(state->wanted, 0.5));
}

static nav_result set_aims(nav_search *search, margin_keeping *state);

static nav_result halve_legs(nav_search *search, margin_keeping *state) {
    while (state->done < state->points.count) {
        margin_point *to = &state->points.items[state->done++];
        if (state->done > 1 && (to[-1].is_new || to->is_new) &&
            measure_leg(search, state, to - 1, to)) {
            // Not quite the middle, which is often the very corner of a cell.
            ARRAY_PUSH(&search->scratch, &state->split,
                       new_point(search, state, point_between(to[-1].at, to->at, 0.49)));
        }
        ARRAY_PUSH(
            &search->scratch, &state->split,
            (margin_point){to->at, to->clearance, .leg_room = to->leg_room, .is_new = to->waits});
        if (spend(search, 10)) return NAV_PENDING;
    }
    margin_points before = state->points;
    state->points = state->split;
    state->split = (margin_points){before.items, 0, before.capacity};
    state->next = state->points.count > before.count ? set_aims : drop_points;
    state->passes++;
    state->done = 0;
    return NAV_OK;
}

static nav_result push_points(nav_search *search, margin_keeping *state) {
    while (state->done + 2 < state->points.count) {
        margin_point *point = &state->points.items[++state->done];
        if (point->is_new) *point = pushed(search, state, point);
        if (spend(search, 5)) return NAV_PENDING;
    }
    state->done = 0;
    state->next = halve_legs;
    return NAV_OK;
}

static void limit_aim(margin_point *point, const margin_point *neighbour) {
    point->aim =
        MIN(point->aim, neighbour->aim + WIDENING * point_distance(point->at, neighbour->at));
}

// A point aims for the clearance that it could reach, unless a narrower place is close by.
static nav_result set_aims(nav_search *search, margin_keeping *state) {
    margin_point *points = state->points.items;
    while (state->done < state->points.count) {
        size_t i = state->done++;
        bool moves = points[i].is_new && i && state->done < state->points.count;
        points[i].aim = OVERSHOOT * state->wanted;
        margin_point reached = moves ? pushed(search, state, &points[i]) : points[i];
        points[i].aim = reached.waits ? reached.aim : reached.clearance;
        if (i) limit_aim(&points[i], &points[i - 1]);
        if (spend(search, 5)) return NAV_PENDING;
    }
    for (size_t i = state->points.count - 1; i > 0; i--) limit_aim(&points[i - 1], &points[i]);
    state->done = 0;
    state->next = push_points;
    return NAV_OK;
}

static nav_result list_points(nav_search *search, margin_keeping *state) {
    while (state->points.count < state->line->count) {
        nav_point at = state->line->items[state->points.count];
        ARRAY_PUSH(&search->scratch, &state->points, new_point(search, state, at));
        if (spend(search, 5)) return NAV_PENDING;
    }
    state->next = set_aims;
    return NAV_OK;
}

void nav_margin_begin(margin_keeping *state, polyline *line, double wanted) {
    state->line = line;
    state->wanted = wanted;
    state->done = state->points.count = state->split.count = 0;
    state->passes = 0;
    state->next = list_points;
}

nav_result nav_margin_step(nav_search *search, margin_keeping *state) {
    while (state->next && !search->out_of_memory) TRY(state->next(search, state));
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}
