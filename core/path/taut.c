// A pivot that does not hold the string is taken out, and the convex hull of the corners in the
// triangle that the string then sweeps takes its place. The hull is found as in Quickhull: the
// corner that reaches furthest over a leg splits that leg. Legs are the common tangents of the
// pivots' circles, and at the end each arc becomes a few legs that touch it from outside.
#include "path/taut.h"

static const double TOUCHING = 1e-7;   // in cells: less than any body may overlap a wall
static const double COS_ARC_LEG = 0.7; // one point of an arc turns by no more than about 45 degrees
enum { MAX_ARC_HALVINGS = 6 };

// The leg that leaves one pivot and reaches the next, touching both circles.
static segment tangent(pivot from, pivot to) {
    nav_point between = point_minus(to.centre, from.centre);
    double aside = to.side * to.radius - from.side * from.radius;
    double squared = point_dot(between, between);
    if (squared == 0) return (segment){from.centre, to.centre, {1, 0}};
    double along = sqrt(MAX(squared - aside * aside, 0.0));
    nav_point direction = {(along * between.x + aside * between.y) / squared,
                           (along * between.y - aside * between.x) / squared};
    if (along == 0) direction = point_unit(direction);
    return (segment){point_moved(from.centre, point_left(direction), -from.side * from.radius),
                     point_moved(to.centre, point_left(direction), -to.side * to.radius),
                     direction};
}

// Whether the path turns towards the pivot's corner. A turn right round counts.
static bool holds(pivot at, nav_point in, nav_point out) {
    double turn = at.side * point_cross(in, out);
    return at.side != 0 && turn > (point_dot(in, out) < 0 ? -1e-4 : 1e-12);
}

// An end of the string may touch a corner, or lie between two walls that touch each other.
static bool is_at(pivot end, const obstacle_corner *corner) {
    double limit = end.side == 0 && corner->radius == 0 ? 4 * CORNER_GAP : 0;
    return squared_distance(end.centre, corner->centre) <= limit * limit;
}

// How far a corner, which belongs on one side of the leg, reaches over it.
static double overreach(const segment *leg, double side, const obstacle_corner *corner) {
    nav_point inside = point_minus(corner->inside, leg->from);
    bool is_beside = point_dot(inside, leg->direction) > 0 &&
                     point_dot(point_minus(corner->inside, leg->to), leg->direction) < 0;
    if (!is_beside && side * point_cross(leg->direction, inside) >= 0) return 0;
    return corner->radius -
           side * point_cross(leg->direction, point_minus(corner->centre, leg->from));
}

// Puts the pivots between two others on `ahead`. Only the first `count` corners can be among them.
static void wrap_corners(nav_search *search, taut_string *state, const pivot ends[2], double side,
                         size_t count) {
    obstacle_corner *corners = state->corners.items;
    segment leg = tangent(ends[0], ends[1]);
    pivot furthest = {0};
    double most = 0;
    size_t in_the_way = 0;
    for (size_t i = 0; i < count; i++) {
        obstacle_corner corner = corners[i];
        double depth = overreach(&leg, side, &corner);
        if (depth <= TOUCHING || is_at(ends[0], &corner) || is_at(ends[1], &corner)) continue;
        if (depth > most) furthest = (pivot){corner.centre, corner.ground, corner.radius, side};
        most = MAX(most, depth);
        corners[i] = corners[in_the_way];
        corners[in_the_way++] = corner;
    }
    spend(search, 20 + 5 * (int64_t)count);
    if (!in_the_way || --state->pulls_left < 0) return;
    wrap_corners(search, state, (pivot[]){furthest, ends[1]}, side, in_the_way);
    ARRAY_PUSH(&search->scratch, &state->ahead, furthest);
    wrap_corners(search, state, (pivot[]){ends[0], furthest}, side, in_the_way);
}

// Moves on by one pivot, or replaces the last one if it does not hold.
static void pull(nav_search *search, taut_string *state) {
    pivot *last = &state->behind.items[state->behind.count - 1];
    pivot next = state->ahead.items[state->ahead.count - 1];
    if (state->ahead.count > 1 && same_point(last->centre, next.centre) &&
        last->radius == next.radius) {
        state->ahead.count--;
        return;
    }
    if (state->behind.count > 1 && state->pulls_left > 0) {
        turn_triangle turn = {.in = tangent(last[-1], *last),
                              .out = tangent(*last, next),
                              .ground = last->ground,
                              .ground_cost = state->ground_cost};
        if (!holds(*last, turn.in.direction, turn.out.direction)) {
            turn.straight = tangent(last[-1], next);
            turn.side = point_cross(turn.in.direction, turn.out.direction) < 0 ? -1 : 1;
            state->behind.count--;
            state->pulls_left--;
            nav_find_corners(search, state->body, &turn, &state->corners);
            wrap_corners(search, state, (pivot[]){last[-1], next}, turn.side, state->corners.count);
            return;
        }
    }
    state->ahead.count--;
    ARRAY_PUSH(&search->scratch, &state->behind, next);
}

static nav_point point_on_arc(pivot at, nav_point direction) {
    return point_moved(at.centre, point_left(direction), -at.side * at.radius);
}

// The stored form of a flat point near a pivot.
static nav_point stored_near(nav_search *search, pivot at, nav_point flat) {
    return leg_end_point(search_view(search)->map, centre_of(at.ground), flat);
}

// The legs round an arc stand out from it, and so may touch a wall across a narrow gap. A small
// disc's stay within the cell beyond the corner, unless that is the end of a thin wall. They are
// short, so they are read on the floor of their `turn`.
static bool has_room_round(nav_search *search, const grid_body *body, nav_point turn,
                           const nav_point flat_ends[2]) {
    map_reader *reader = &search_view(search)->reader;
    if (body->kind == BODY_SMALL_DISC && !reader->map->stats.has_shut_sides) return true;
    const floor_layout *floors = reader->map->floors;
    nav_point from = stored_point(floors, floor_of_point(floors, turn), flat_ends[0]);
    nav_point to = stored_point(floors, floor_of_point(floors, turn), flat_ends[1]);
    spend(search, 2 * cast_effort(body, from, turn));
    return nav_has_room(reader, body, from, turn) && nav_has_room(reader, body, turn, to);
}

// Adds the turning points that lead round a pivot from one direction to another.
static void add_arc(nav_search *search, const taut_string *state, pivot at,
                    const nav_point directions[2], int halvings, polyline *result) {
    nav_point in = directions[0], out = directions[1], sum = point_moved(in, out, 1);
    double cosine = point_dot(in, out);
    if (cosine >= COS_ARC_LEG) {
        nav_point turn = stored_near(
            search, at, point_on_arc(at, point_moved((nav_point){0}, sum, 1 / (1 + cosine))));
        if (halvings == MAX_ARC_HALVINGS ||
            has_room_round(search, state->body, turn,
                           (nav_point[]){point_on_arc(at, in), point_on_arc(at, out)})) {
            polyline_add(search, result, turn);
            return;
        }
    }
    nav_point middle = point_unit(
        cosine >= 0 ? sum : point_moved((nav_point){0}, point_left(point_minus(in, out)), at.side));
    add_arc(search, state, at, (nav_point[]){in, middle}, halvings + 1, result);
    add_arc(search, state, at, (nav_point[]){middle, out}, halvings + 1, result);
}

static pivot loose_pivot(nav_search *search, nav_point point) {
    return (pivot){.centre = flat_point(search_view(search)->map->floors, point),
                   .ground = cell_holding(point)};
}

void nav_taut_begin(nav_search *search, taut_string *state, const grid_body *body,
                    float ground_cost, const nav_point *points, size_t count) {
    state->body = body;
    state->ground_cost = ground_cost;
    state->behind.count = state->ahead.count = 0;
    state->pulls_left = 0;
    ARRAY_PUSH(&search->scratch, &state->behind, loose_pivot(search, points[0]));
    for (size_t i = count - 1; i > 0; i--) {
        pivot loose = loose_pivot(search, points[i]);
        ARRAY_PUSH(&search->scratch, &state->ahead, loose);
        nav_point leg = point_minus(loose.centre, loose_pivot(search, points[i - 1]).centre);
        state->pulls_left += 32 + 8 * (int64_t)(fabs(leg.x) + fabs(leg.y));
    }
}

nav_result nav_taut_step(nav_search *search, taut_string *state, polyline *result) {
    if (search->out_of_memory) return NAV_NO_MEMORY;
    while (state->ahead.count) {
        pull(search, state);
        if (spend(search, 20)) return NAV_PENDING;
    }
    for (size_t i = 1; i + 1 < state->behind.count; i++) {
        const pivot *at = &state->behind.items[i];
        if (at->radius == 0)
            polyline_add(search, result, stored_near(search, *at, at->centre));
        else
            add_arc(search, state, *at,
                    (nav_point[]){tangent(at[-1], *at).direction, tangent(*at, at[1]).direction}, 0,
                    result);
    }
    return NAV_OK;
}
