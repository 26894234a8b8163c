// On a field, an agent traces the cells ahead and steers to the furthest that it can see, so it is
// not held to the field's eight directions. It keeps that corner until it is near, or is no longer
// in sight or on the best way.
#include "crowd/follow.h"
#include "field/field.h"
#include "steering/lanes.h"

enum {
    TRACE_CELLS = 128,
    FIRST_LOOK = 8,    // cells; each further look is four times as long
    NEAR_CELLS = 8,    // from this near to its corner, an agent looks past it from each new cell
    DETOUR_CELLS = 48, // how far down the field a detour leads
};

// Cells here are stored ones, as the field's are.
static nav_cell own_cell(const step_worker *worker, const agent *self) {
    return on_floor_of(worker->step->grid, self, self->cell);
}

static nav_point point_in_cell(step_worker *worker, const agent *self, nav_cell cell) {
    nav_point point =
        self->radius <= 0.5 ? centre_of(cell) : view_point(nav_worker_view(worker, self), cell);
    return flat_point(worker->reader.map->floors, point);
}

static bool sees_cell(step_worker *worker, const agent *self, nav_cell cell) {
    nav_point point = point_in_cell(worker, self, cell);
    return sees(worker, self, point) &&
           nav_leads_to_floor(&worker->reader, self->position, point,
                              floor_of(worker->reader.map->floors, cell));
}

static nav_cell next_cell(const nav_field *field, nav_cell cell, int direction) {
    cell = stepped(cell, direction);
    return field->map->floors ? nav_field_past_seams(field, cell) : cell;
}

// A large disc may stand where its field does not reach, beside a cell where it does.
static bool find_start(step_worker *worker, const agent *self, const nav_field *field,
                       nav_cell *start) {
    if (nav_field_distance(field, *start) >= 0) return true;
    float best = INFINITY;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        nav_cell cell = stepped(own_cell(worker, self), direction);
        float distance = nav_field_distance(field, cell);
        if (distance < 0 || distance >= best ||
            !nav_can_head_for(worker, self, point_in_cell(worker, self, cell)))
            continue;
        best = distance;
        *start = cell;
    }
    return best < INFINITY;
}

typedef struct {
    const nav_field *field;
    int last; // the index of the last cell so far
    nav_cell cells[TRACE_CELLS + 1];
} field_trace;

static void extend(field_trace *trace, int length) {
    for (; trace->last < MIN(length, (int)TRACE_CELLS); trace->last++) {
        uint8_t direction = nav_field_direction(trace->field, trace->cells[trace->last]);
        if (direction >= DIRECTIONS) return;
        trace->cells[trace->last + 1] =
            next_cell(trace->field, trace->cells[trace->last], direction);
    }
}

// The index of a cell that the agent sees, whose next it does not. It takes the first for seen.
static int last_in_sight(step_worker *worker, const agent *self, field_trace *trace) {
    int seen = 1, hidden = 0;
    for (int length = FIRST_LOOK; !hidden; length *= 4) {
        extend(trace, length);
        if (trace->last <= seen) return trace->last;
        if (sees_cell(worker, self, trace->cells[trace->last]))
            seen = trace->last;
        else
            hidden = trace->last;
    }
    while (hidden - seen > 1) {
        int middle = (seen + hidden) / 2;
        if (sees_cell(worker, self, trace->cells[middle]))
            seen = middle;
        else
            hidden = middle;
    }
    return seen;
}

// The way turns to the side on which its hidden cells lie.
static void steer_to_cell(step_worker *worker, agent *self, const field_trace *trace, int at) {
    nav_cell cell = trace->cells[at];
    nav_point corner = point_in_cell(worker, self, cell);
    const floor_layout *floors = worker->reader.map->floors;
    nav_cell later = flat_cell(floors, trace->cells[MIN(at + 3, trace->last)]);
    vec onward = vec_unit(vec_between(centre_of(flat_cell(floors, cell)), centre_of(later)));
    float bend = vec_cross(vec_between(self->position, corner), onward);
    nav_set_corner(self, corner, (bend > 0) - (bend < 0), onward);
    self->after_corner = nav_field_distance(trace->field, cell);
    set_flag(self, AGENT_LAST_LEG, nav_field_direction(trace->field, cell) == NAV_NO_DIRECTION);
}

// A trace that is in sight to its end may still lead the wrong one of eight ways. An any-angle
// field knows the true one.
static void turn_to_aim(step_worker *worker, const agent *self, field_trace *trace) {
    if (!nav_field_definition(trace->field)->any_angle) return;
    nav_cell first = trace->cells[0];
    nav_point far = nav_field_aim(trace->field, first);
    vec way = vec_between(self->position, (nav_point){first.col + far.x, first.row + far.y});
    nav_cell cell = cell_holding(point_plus(self->position, vec_limit(way, TRACE_CELLS), 1));
    float distance = nav_field_distance(trace->field, cell);
    if (distance >= 0 && distance < nav_field_distance(trace->field, trace->cells[FIRST_LOOK]) &&
        sees(worker, self, point_in_cell(worker, self, cell)))
        trace->cells[TRACE_CELLS] = cell;
}

static void steer_down_field(step_worker *worker, agent *self, const nav_field *field,
                             nav_cell start) {
    field_trace trace;
    trace.field = field;
    trace.last = 0;
    trace.cells[0] = start;
    int at = last_in_sight(worker, self, &trace);
    if (at == 1 && !nav_can_head_for(worker, self, point_in_cell(worker, self, trace.cells[1])) &&
        !has_reached(worker, self, point_in_cell(worker, self, start)))
        at = 0;
    // A large disc's point in the next cell may lie on the border, where it counts as in this one.
    while (self->radius > 0.5 && at < trace.last &&
           has_reached(worker, self, point_in_cell(worker, self, trace.cells[at])) &&
           nav_can_head_for(worker, self, point_in_cell(worker, self, trace.cells[at + 1])))
        at++;
    if (at == TRACE_CELLS) turn_to_aim(worker, self, &trace);
    steer_to_cell(worker, self, &trace, at);
    spend(worker->search, 20 * (int64_t)trace.last);
}

// One in an outer lane sees past its corner early, but would cut in if it turned then.
static bool is_rounding(const agent *self) {
    const corner_turn *turn = &self->turn;
    if (turn->lane < self->radius || turn->lane == 0 || !has_flag(self, AGENT_HAS_CORNER))
        return false;
    vec heading = nav_lane_heading(self->position, self->corner, turn->side, turn->lane);
    return turn->side * vec_cross(heading, turn->onward) > 0.2f;
}

// Whether a corner that is still far off lies on a way nearly as good as the field's own.
static bool keeps_corner(step_worker *worker, agent *self, const nav_field *field) {
    if (self->state != WALK_GOING || self->least_remaining == INFINITY) return false;
    if (is_rounding(self)) return nav_can_head_for(worker, self, self->corner);
    if (worker->reader.map->floors || is_near(self, self->corner, NEAR_CELLS + self->turn.lane))
        return false;
    nav_cell cell = cell_holding(self->corner);
    float after = nav_field_distance(field, cell), before = nav_field_distance(field, self->cell);
    float across = fabsf((float)(cell.col - self->cell.col)),
          down = fabsf((float)(cell.row - self->cell.row));
    float steps = MAX(across, down) + 0.41421357f * MIN(across, down) - 1;
    if (after < 0 || before < 0 ||
        after + 0.95f * steps * read_cost(&worker->reader, self->cell) > before)
        return false;
    set_flag(self, AGENT_LAST_LEG, nav_field_direction(field, cell) == NAV_NO_DIRECTION);
    self->after_corner = after;
    return nav_can_head_for(worker, self, self->corner);
}

// A large disc's point in a link's cell may lie on the border, where it counts as in the next cell.
static void prefer_link(step_worker *worker, const agent *self, const nav_field *field,
                        nav_cell *start) {
    for (int direction = 0; worker->reader.map->links && direction < DIRECTIONS; direction++) {
        nav_cell cell = stepped(own_cell(worker, self), direction);
        if (nav_field_direction(field, cell) == NAV_TAKE_LINK &&
            same_point(point_in_cell(worker, self, cell), self->corner) &&
            has_reached(worker, self, self->corner))
            *start = cell;
    }
}

static void cross_link(step_worker *worker, agent *self, const nav_field *field, nav_cell *start) {
    *start = nav_field_past_seams(field, *start);
    if (nav_field_direction(field, *start) != NAV_TAKE_LINK) return;
    const directed_link *link = nav_field_directed_link(field, *start);
    nav_cell end = link->ends[LINK_TO];
    if (nav_take_link(worker, self, link, point_in_cell(worker, self, *start),
                      point_in_cell(worker, self, end)))
        *start = nav_field_past_seams(field, end);
}

static void steer_on_field(step_worker *worker, agent *self, bool has_moved) {
    const nav_field *field = field_of(worker->step->crowd, self);
    nav_cell start = own_cell(worker, self);
    if (!has_moved && (self->state != WALK_GOING || has_flag(self, AGENT_LAST_LEG) ||
                       !has_reached(worker, self, self->corner)))
        return;
    if (field && keeps_corner(worker, self, field)) return;
    if (field && self->radius > 0.5) prefer_link(worker, self, field, &start);
    if (!field || !find_start(worker, self, field, &start)) {
        nav_agent_fail_path(self);
        return;
    }
    if (self->state != WALK_GOING) nav_agent_start_walk(self, NULL, 0);
    cross_link(worker, self, field, &start);
    // Another corner measures the same way a little differently, which is no progress or loss.
    float before = remaining_way(self);
    steer_down_field(worker, self, field, start);
    if (self->least_remaining < INFINITY)
        self->least_remaining = MAX(self->least_remaining + remaining_way(self) - before, 0.0f);
}

// An agent that has arrived sets out again when its field's goals have moved or gone.
static bool has_goal_moved(const step_worker *worker, agent *self) {
    const nav_field *field = field_of(worker->step->crowd, self);
    if (self->order != ORDER_FOLLOW || has_flag(self, AGENT_HAS_CORNER)) return false;
    set_flag(self, AGENT_HAS_CORNER, true);
    return !field || nav_field_distance(field, own_cell(worker, self)) != self->least_remaining;
}

void nav_set_goal_down_field(step_worker *worker, agent *self) {
    const nav_field *field = field_of(worker->step->crowd, self);
    nav_cell cell = on_floor_of(worker->step->grid, self, cell_of(self));
    self->goal = self->position;
    self->goal_height = self->height;
    if (!field || !find_start(worker, self, field, &cell)) return;
    cell = nav_field_past_seams(field, cell);
    for (int i = 0; i < DETOUR_CELLS && nav_field_direction(field, cell) < DIRECTIONS; i++)
        cell = next_cell(field, cell, nav_field_direction(field, cell));
    self->goal = point_in_cell(worker, self, cell);
    self->goal_height = grid_height(worker->step->grid, cell);
}

// It is near the end, has been pushed off it.
static bool is_detour_over(const agent *self) {
    return has_flag(self, AGENT_NEEDS_PATH) ||
           (has_flag(self, AGENT_LAST_LEG) && is_near(self, self->corner, 2 + 8 * self->radius));
}

void nav_update_corner(step_worker *worker, agent *self) {
    if (self->state == WALK_ARRIVED && !has_goal_moved(worker, self)) return;
    if (!self->field && self->state != WALK_GOING) return;
    bool has_moved = !has_flag(self, AGENT_HAS_CORNER) || !same_cell(cell_of(self), self->cell) ||
                     self->state == WALK_ARRIVED;
    self->cell = cell_of(self);
    if (!self->field || self->path) nav_follow_path(worker, self, has_moved);
    if (self->field && self->path && is_detour_over(self)) {
        nav_agent_start_walk(self, NULL, 0);
        set_flag(self, AGENT_DETOURING, false);
        has_moved = true;
    }
    if (self->field && !self->path) steer_on_field(worker, self, has_moved);
    if (has_moved && self->turn.lane > 0) nav_check_lane(&worker->reader, self);
    set_flag(self, AGENT_HAS_CORNER, true);
}
