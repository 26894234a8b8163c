// Each round cuts the line where it changes floor, and smooths the pieces as any path is smoothed.
// A joint between two pieces is then dropped if the body can skip it. Otherwise it slides along its
// legs to the corner that is in the way, where the next round pulls it taut.
#include "path/across_floors.h"

#include "moves/floor_cast.h"

enum { MAX_ROUNDS = 4, SLIDE_HALVINGS = 7 };

static nav_result cut_legs(nav_search *search, floor_shaping *state);
static nav_result take_piece(nav_search *search, floor_shaping *state);

static const floor_layout *floors_of(nav_search *search) {
    return search_view(search)->map->floors;
}

static double flat_distance(const floor_layout *floors, nav_point a, nav_point b) {
    return point_distance(flat_point(floors, a), flat_point(floors, b));
}

void nav_floor_line_add(nav_search *search, floor_line *line, const polyline *piece) {
    for (size_t i = 0; i < piece->count; i++) {
        floor_point added = {piece->items[i], !i && line->count};
        if (added.is_joint && flat_distance(floors_of(search), line->items[line->count - 1].point,
                                            added.point) < 1e-9)
            line->count--;
        ARRAY_PUSH(&search->scratch, line, added);
    }
}

static void end_stage(floor_shaping *state, nav_result (*next)(nav_search *, floor_shaping *)) {
    floor_line old = state->line;
    state->line = state->result;
    state->result = old;
    state->result.count = state->done = 0;
    state->next = next;
}

// Joints

// INFINITY if the body cannot walk the leg.
static double leg_cost(nav_search *search, nav_point from, nav_point to) {
    grid_view *view = search_view(search);
    const floor_layout *floors = view->map->floors;
    floor_walk walk = nav_floor_walk_begin(floors, from, flat_point(floors, to));
    double cost = 0;
    spend(search, 100 + 20 * (int64_t)flat_distance(floors, from, to));
    while (nav_floor_walk_next(&walk)) {
        if (!nav_is_clear(&view->reader, &view->body, walk.start, walk.end)) return INFINITY;
        cost += nav_leg_cost(search, walk.start, walk.end);
    }
    return is_same_ground(floors, walk.end, to) ? cost : INFINITY;
}

// The stored point that lies a share of the way along a leg.
static nav_point along_leg(const floor_layout *floors, nav_point from, nav_point to, double share) {
    floor_walk walk = nav_floor_walk_begin(
        floors, from, point_between(flat_point(floors, from), flat_point(floors, to), share));
    while (nav_floor_walk_next(&walk)) continue;
    return walk.end;
}

// Moves a joint towards one of its neighbours, for as long as that makes its legs cheaper.
static void slide(nav_search *search, floor_point *joint, int towards, double *cost) {
    nav_point start = joint->point;
    double reached = 0, stride = 0.5;
    for (int i = 0; i < SLIDE_HALVINGS; i++) {
        nav_point tried =
            along_leg(floors_of(search), start, joint[towards].point, reached + stride);
        double tried_cost = leg_cost(search, tried, joint[1].point);
        if (tried_cost < *cost) tried_cost += leg_cost(search, joint[-1].point, tried);
        if (tried_cost < *cost) {
            *cost = tried_cost;
            joint->point = tried;
            reached += stride;
        }
        stride /= 2;
    }
}

static bool is_straight(const floor_layout *floors, const floor_point *middle) {
    nav_point at = flat_point(floors, middle->point);
    nav_point in = point_minus(at, flat_point(floors, middle[-1].point));
    nav_point out = point_minus(flat_point(floors, middle[1].point), at);
    return fabs(point_cross(in, out)) <= 1e-9 * point_dot(in, out);
}

// Returns whether the joint may go.
static bool ease_joint(nav_search *search, floor_shaping *state, floor_point *joint) {
    if (is_straight(floors_of(search), joint)) return true;
    if (state->is_last_round) return false;
    double before = leg_cost(search, joint[-1].point, joint->point) +
                    leg_cost(search, joint->point, joint[1].point);
    if (before == INFINITY) return false;
    if (leg_cost(search, joint[-1].point, joint[1].point) <= before * (1 + 1e-9))
        return state->has_moved = true;
    double after = before;
    slide(search, joint, -1, &after);
    slide(search, joint, 1, &after);
    state->has_moved |= after < before;
    return false;
}

// A line that follows the ground keeps its joints, since the slope may change there.
static nav_result ease_joints(nav_search *search, floor_shaping *state) {
    floor_point *points = state->line.items;
    bool keeps_joints = state->is_last_round && state->query->follow_ground;
    while (state->done < state->line.count) {
        if (!ARRAY_PUSH(&search->scratch, &state->result, points[state->done++]))
            return NAV_NO_MEMORY;
        floor_point *last = &state->result.items[state->result.count - 1];
        if (state->result.count > 2 && last[-1].is_joint && !keeps_joints &&
            ease_joint(search, state, last - 1)) {
            last[-1] = *last;
            state->result.count--;
        }
        if (spend(search, 10)) return NAV_PENDING;
    }
    bool has_last_round = state->query->margin > 0 || state->query->follow_ground;
    bool is_taut = !state->has_moved || ++state->round == MAX_ROUNDS;
    end_stage(state, state->is_last_round || (is_taut && !has_last_round) ? NULL : cut_legs);
    state->is_last_round = is_taut;
    state->has_moved = false;
    return NAV_OK;
}

// Pieces

static nav_result keep_piece(nav_search *search, floor_shaping *state) {
    nav_floor_line_add(search, &state->result, &state->piece);
    state->next = take_piece;
    return NAV_OK;
}

static nav_result follow_ground(nav_search *search, floor_shaping *state) {
    if (state->query->follow_ground)
        TRY(nav_follow_ground_step(search, &state->ground_following, &state->piece));
    return keep_piece(search, state);
}

static nav_result keep_margin(nav_search *search, floor_shaping *state) {
    if (state->query->margin > 0) TRY(nav_margin_step(search, &state->margin_keeping));
    state->next = follow_ground;
    return NAV_OK;
}

static nav_result smooth_piece(nav_search *search, floor_shaping *state) {
    TRY(nav_smooth_step(search, &state->smoothing));
    return keep_piece(search, state);
}

static nav_result take_piece(nav_search *search, floor_shaping *state) {
    const grid_body *body = &search_view(search)->body;
    if (state->done == state->line.count) {
        end_stage(state, ease_joints);
        return NAV_OK;
    }
    state->piece.count = 0;
    do polyline_add(search, &state->piece, state->line.items[state->done++].point);
    while (state->done < state->line.count && !state->line.items[state->done].is_joint);
    nav_smooth_begin(&state->smoothing, body, &state->piece);
    nav_margin_begin(&state->margin_keeping, &state->piece,
                     body->radius + state->query->margin / search_grid(search)->def.cell_size);
    state->next = state->is_last_round ? keep_margin : smooth_piece;
    return NAV_OK;
}

// In the result, a joint is there twice: at the end of one piece, and marked, to begin the next.
static nav_result cut_legs(nav_search *search, floor_shaping *state) {
    const floor_layout *floors = floors_of(search);
    floor_line *result = &state->result;
    while (state->done + 1 < state->line.count) {
        const floor_point *from = &state->line.items[state->done++];
        floor_walk walk =
            nav_floor_walk_begin(floors, from->point, flat_point(floors, from[1].point));
        while (nav_floor_walk_next(&walk)) {
            if (!result->count ||
                floor_of_point(floors, result->items[result->count - 1].point) != walk.floor)
                ARRAY_PUSH(&search->scratch, result, (floor_point){walk.start, result->count > 0});
            ARRAY_PUSH(&search->scratch, result, (floor_point){walk.end, false});
        }
        if (spend(search, 10 + 10 * (int64_t)point_distance(walk.from, walk.to)))
            return NAV_PENDING;
    }
    end_stage(state, take_piece);
    return NAV_OK;
}

// A route's joints are dropped before anything else if it runs straight through them.
static nav_result drop_straight_joints(nav_search *search, floor_shaping *state) {
    floor_point *points = state->line.items;
    size_t kept = 0;
    for (size_t i = 0; i < state->line.count; i++) {
        points[kept++] = points[i];
        if (kept < 3 || !points[kept - 2].is_joint ||
            !is_straight(floors_of(search), &points[kept - 2]))
            continue;
        kept--;
        points[kept - 1] = points[kept];
    }
    state->line.count = kept;
    state->next =
        kept > 1 && (state->query->smooth || state->query->follow_ground) ? cut_legs : NULL;
    return NAV_OK;
}

void nav_floor_shaping_begin(floor_shaping *state, const nav_path_query *query) {
    state->query = query;
    state->round = 0;
    state->has_moved = false;
    state->is_last_round = !query->smooth;
    state->next = drop_straight_joints;
}

nav_result nav_floor_shaping_step(nav_search *search, floor_shaping *state) {
    while (state->next && !search->out_of_memory) TRY(state->next(search, state));
    return search->out_of_memory ? NAV_NO_MEMORY : NAV_OK;
}
