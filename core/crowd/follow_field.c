// On a field, an agent traces a few cells ahead and steers to the furthest that it can see. It
// looks again when it enters another cell, so most substeps read no map.
#include "crowd/follow.h"
#include "field/field.h"

enum {
    TRACE_CELLS = 8,
    DETOUR_CELLS = 48, // how far down the field a detour leads
};

static nav_point point_in_cell(step_worker *worker, const agent *self, nav_cell cell) {
    return self->radius <= 0.5 ? centre_of(cell) : view_point(nav_worker_view(worker, self), cell);
}

// A large disc may stand where its field does not reach, beside a cell where it does.
static bool find_start(step_worker *worker, const agent *self, const nav_field *field,
                       nav_cell *start) {
    if (nav_field_distance(field, *start) >= 0) return true;
    float best = INFINITY;
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        nav_cell cell = stepped(self->cell, direction);
        float distance = nav_field_distance(field, cell);
        if (distance < 0 || distance >= best ||
            !nav_can_head_for(worker, self, point_in_cell(worker, self, cell)))
            continue;
        best = distance;
        *start = cell;
    }
    return best < INFINITY;
}

static void steer_to_cell(step_worker *worker, agent *self, const nav_field *field, nav_cell cell) {
    nav_set_corner(self, point_in_cell(worker, self, cell), 0, (vec){0});
    self->after_corner = nav_field_distance(field, cell);
    set_flag(self, AGENT_LAST_LEG, nav_field_direction(field, cell) == NAV_NO_DIRECTION);
}

static void steer_down_field(step_worker *worker, agent *self, const nav_field *field,
                             nav_cell start) {
    nav_cell trace[TRACE_CELLS + 1] = {start};
    int count = 0;
    for (uint8_t direction; count < TRACE_CELLS; count++) {
        if ((direction = nav_field_direction(field, trace[count])) >= DIRECTIONS) break;
        trace[count + 1] = stepped(trace[count], direction);
    }
    int traced = count;
    while (count > 1 && !sees(worker, self, point_in_cell(worker, self, trace[count]))) count /= 2;
    if (count == 1 && !nav_can_head_for(worker, self, point_in_cell(worker, self, trace[1])) &&
        !has_reached(worker, self, point_in_cell(worker, self, start)))
        count = 0;
    // A large disc's point in the next cell may lie on the border, where it counts as in this one.
    while (self->radius > 0.5 && count < traced &&
           has_reached(worker, self, point_in_cell(worker, self, trace[count])) &&
           nav_can_head_for(worker, self, point_in_cell(worker, self, trace[count + 1])))
        count++;
    steer_to_cell(worker, self, field, trace[count]);
}

// A large disc's point in a link's cell may lie on the border, where it counts as in the next cell.
static void prefer_link(step_worker *worker, const agent *self, const nav_field *field,
                        nav_cell *start) {
    for (int direction = 0; worker->reader.map->links && direction < DIRECTIONS; direction++) {
        nav_cell cell = stepped(self->cell, direction);
        if (nav_field_direction(field, cell) == NAV_TAKE_LINK &&
            same_point(point_in_cell(worker, self, cell), self->corner) &&
            has_reached(worker, self, self->corner))
            *start = cell;
    }
}

static void cross_link(step_worker *worker, agent *self, const nav_field *field, nav_cell *start) {
    if (nav_field_direction(field, *start) != NAV_TAKE_LINK) return;
    const directed_link *link = nav_field_directed_link(field, *start);
    nav_cell end = link->ends[LINK_TO];
    if (nav_take_link(worker, self, link, point_in_cell(worker, self, *start),
                      point_in_cell(worker, self, end)))
        *start = end;
}

static void steer_on_field(step_worker *worker, agent *self, bool has_moved) {
    const nav_field *field = field_of(worker->step->crowd, self);
    nav_cell start = self->cell;
    if (!has_moved && (self->state != WALK_GOING || has_flag(self, AGENT_LAST_LEG) ||
                       !has_reached(worker, self, self->corner)))
        return;
    if (field && self->radius > 0.5) prefer_link(worker, self, field, &start);
    if (!field || !find_start(worker, self, field, &start)) {
        nav_agent_fail_path(self);
        return;
    }
    if (self->state != WALK_GOING) nav_agent_start_walk(self, NULL, 0);
    cross_link(worker, self, field, &start);
    steer_down_field(worker, self, field, start);
}

// An agent that has arrived sets out again when its field's goals have moved or gone.
static bool has_goal_moved(const step_worker *worker, agent *self) {
    const nav_field *field = field_of(worker->step->crowd, self);
    if (self->order != ORDER_FOLLOW || has_flag(self, AGENT_HAS_CORNER)) return false;
    set_flag(self, AGENT_HAS_CORNER, true);
    return !field || nav_field_distance(field, self->cell) != self->least_remaining;
}

nav_point nav_point_down_field(step_worker *worker, const agent *self) {
    const nav_field *field = field_of(worker->step->crowd, self);
    nav_cell cell = cell_of(self);
    if (!field || !find_start(worker, self, field, &cell)) return self->position;
    for (int i = 0; i < DETOUR_CELLS && nav_field_direction(field, cell) < DIRECTIONS; i++)
        cell = stepped(cell, nav_field_direction(field, cell));
    return point_in_cell(worker, self, cell);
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
    set_flag(self, AGENT_HAS_CORNER, true);
}
