// On a path, an agent steers to the next turn, and moves on once it can see the one after. On a
// field, it traces a few cells ahead and steers to the furthest that it can see. It looks again
// when it enters another cell, so most substeps read no map.
#include "crowd/steering.h"

#include "crowd/walls.h"
#include "field/field.h"

enum {
    TRACE_CELLS = 8,
    SIGHT_CELLS = 6,   // how far along its leg an agent checks that it was not pushed behind a wall
    DIRECT_CELLS = 24, // from this near, an agent on a field heads straight for a goal that it sees
};

static bool is_near(const agent *self, nav_point point, double distance) {
    return squared_distance(self->position, point) <= distance * distance;
}

// Near enough to a point on its path to go on to the next, seen or not.
static bool has_reached(const step_worker *worker, const agent *self, nav_point point) {
    return is_near(self, point, MAX(0.15, self->max_speed * worker->step->substep * 0.75));
}

static bool sees(step_worker *worker, const agent *self, nav_point point) {
    spend(worker->search, 100);
    return nav_is_shortcut(&worker->reader, wall_radius(self), self->position, point);
}

// Whether sliding will get it there. It looks only a short way.
static bool can_head_for(step_worker *worker, const agent *self, nav_point point) {
    double distance = sqrt(squared_distance(self->position, point));
    if (distance > SIGHT_CELLS) point = point_along(self->position, point, SIGHT_CELLS / distance);
    double radius = wall_radius(self);
    return disc_passes(&worker->reader, MAX(radius / 2, radius - 0.25), self->position, point);
}

// An agent takes one link in a step, so that each has its event. Returns whether it did.
static bool take_link(step_worker *worker, agent *self, const directed_link *link, nav_point start,
                      nav_point end) {
    if (!link || self->link ||
        !(has_reached(worker, self, start) || is_near(self, start, self->radius)) ||
        !disc_passes(&worker->reader, wall_radius(self), end, end))
        return false;
    self->link = link->definition;
    self->position = end;
    self->cell = cell_of(self);
    self->least_remaining = INFINITY;
    self->stall_time = 0;
    set_flag(self, AGENT_CHANGED, true);
    return true;
}

// Paths

// Whether the agent is done with one waypoint, and can head for the next.
static bool passes_waypoint(step_worker *worker, agent *self, const corridor_point *stop,
                            bool has_moved) {
    const corridor_point *next = stop + 1;
    if (next->is_linked)
        return take_link(worker, self, link_to(worker, next), stop->point, next->point);
    if (has_reached(worker, self, stop->point)) return true;
    return is_near(self, stop->point, self->radius + (has_moved ? 4 : 1)) &&
           sees(worker, self, next->point);
}

// A large disc's leg may graze a one-way side, so that only its very start has a clear line. A new
// path from beside that would lead back to it, so it slides on for as long as it makes progress.
static bool is_setting_off(const step_worker *worker, const agent *self) {
    return worker->reader.map->stats.one_way && self->path && self->leg && self->stall_time < 1 &&
           has_reached(worker, self, self->path->waypoints[self->leg - 1].point);
}

static void steer_along_path(step_worker *worker, agent *self, bool has_moved) {
    const corridor *way = self->path;
    for (; way && self->leg + 1 < way->count; self->leg++, has_moved = true)
        if (!passes_waypoint(worker, self, &way->waypoints[self->leg], has_moved)) break;
    if (!has_moved) return;
    self->corner = way ? way->waypoints[self->leg].point : self->goal;
    self->after_corner = way ? way->waypoints[self->leg].remaining : 0;
    set_flag(self, AGENT_LAST_LEG, !way || self->leg + 1 == way->count);
    if (!can_head_for(worker, self, self->corner) && !is_setting_off(worker, self))
        set_flag(self, AGENT_NEEDS_PATH, true);
}

// Fields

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
            !can_head_for(worker, self, point_in_cell(worker, self, cell)))
            continue;
        best = distance;
        *start = cell;
    }
    return best < INFINITY;
}

static void steer_to_cell(step_worker *worker, agent *self, const nav_field *field, nav_cell cell) {
    self->corner = point_in_cell(worker, self, cell);
    self->after_corner = nav_field_distance(field, cell);
    bool is_last = nav_field_direction(field, cell) == NAV_NO_DIRECTION;
    set_flag(self, AGENT_LAST_LEG, is_last);
    if (is_last && self->order == ORDER_MOVE &&
        disc_passes(&worker->reader, wall_radius(self), self->corner, self->goal) &&
        can_head_for(worker, self, self->goal))
        self->corner = self->goal;
}

static bool steer_to_goal(step_worker *worker, agent *self) {
    if (self->order != ORDER_MOVE || !is_near(self, self->goal, DIRECT_CELLS) ||
        !is_plain(worker->reader.map) || !sees(worker, self, self->goal))
        return false;
    self->corner = self->goal;
    self->after_corner = 0;
    set_flag(self, AGENT_LAST_LEG, true);
    return true;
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
    if (count == 1 && !can_head_for(worker, self, point_in_cell(worker, self, trace[1])) &&
        !has_reached(worker, self, point_in_cell(worker, self, start)))
        count = 0;
    // A large disc's point in the next cell may lie on the border, where it counts as in this one.
    while (self->radius > 0.5 && count < traced &&
           has_reached(worker, self, point_in_cell(worker, self, trace[count])) &&
           can_head_for(worker, self, point_in_cell(worker, self, trace[count + 1])))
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
    if (take_link(worker, self, link, point_in_cell(worker, self, *start),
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
    if (self->state != WALK_GOING) nav_agent_start_walk(self, NULL);
    cross_link(worker, self, field, &start);
    if (!steer_to_goal(worker, self)) steer_down_field(worker, self, field, start);
}

// An agent that has arrived sets out again when its field's goals have moved or gone.
static bool has_goal_moved(const step_worker *worker, agent *self) {
    const nav_field *field = field_of(worker->step->crowd, self);
    if (self->order != ORDER_FOLLOW || has_flag(self, AGENT_HAS_CORNER)) return false;
    set_flag(self, AGENT_HAS_CORNER, true);
    return !field || nav_field_distance(field, self->cell) != self->least_remaining;
}

void nav_update_corner(step_worker *worker, agent *self) {
    if (self->state == WALK_ARRIVED && !has_goal_moved(worker, self)) return;
    if (!self->field && self->state != WALK_GOING) return;
    bool has_moved = !has_flag(self, AGENT_HAS_CORNER) || !same_cell(cell_of(self), self->cell) ||
                     self->state == WALK_ARRIVED;
    self->cell = cell_of(self);
    if (self->field)
        steer_on_field(worker, self, has_moved);
    else
        steer_along_path(worker, self, has_moved);
    set_flag(self, AGENT_HAS_CORNER, true);
}
