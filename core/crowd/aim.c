// On a path, an agent aims at the next turn, and moves on once it can see the one after. On a
// field, it traces a few cells ahead and aims at the furthest that it can see. It looks again when
// it enters another cell, so most substeps read no map.
#include "crowd/aim.h"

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

// Near enough to a point on its way to go on to the next, seen or not.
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
    self->best = INFINITY;
    self->stalled = 0;
    set_flag(self, AGENT_CHANGED, true);
    return true;
}

// Paths

// Whether the agent is done with one stop, and can head for the next.
static bool passes_stop(step_worker *worker, agent *self, const way_stop *stop, bool has_moved) {
    const way_stop *next = stop + 1;
    if (next->is_linked)
        return take_link(worker, self, link_to(worker, next), stop->point, next->point);
    if (has_reached(worker, self, stop->point)) return true;
    return is_near(self, stop->point, self->radius + (has_moved ? 4 : 1)) &&
           sees(worker, self, next->point);
}

// A large disc's leg may graze a one-way side, so that only its very start has a clear line. A new
// path from beside that would lead back to it, so it slides on for as long as it makes headway.
static bool is_setting_off(const step_worker *worker, const agent *self) {
    return worker->reader.map->stats.one_way && self->route && self->leg && self->stalled < 1 &&
           has_reached(worker, self, self->route->stops[self->leg - 1].point);
}

static void aim_along_route(step_worker *worker, agent *self, bool has_moved) {
    const itinerary *way = self->route;
    for (; way && self->leg + 1 < way->count; self->leg++, has_moved = true)
        if (!passes_stop(worker, self, &way->stops[self->leg], has_moved)) break;
    if (!has_moved) return;
    self->aim = way ? way->stops[self->leg].point : self->goal;
    self->beyond = way ? way->stops[self->leg].left : 0;
    set_flag(self, AGENT_LAST_LEG, !way || self->leg + 1 == way->count);
    if (!can_head_for(worker, self, self->aim) && !is_setting_off(worker, self))
        set_flag(self, AGENT_REPLANS, true);
}

// Fields

static nav_point stand_in(step_worker *worker, const agent *self, nav_cell cell) {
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
            !can_head_for(worker, self, stand_in(worker, self, cell)))
            continue;
        best = distance;
        *start = cell;
    }
    return best < INFINITY;
}

static void aim_at_cell(step_worker *worker, agent *self, const nav_field *field, nav_cell cell) {
    self->aim = stand_in(worker, self, cell);
    self->beyond = nav_field_distance(field, cell);
    bool is_last = nav_field_direction(field, cell) == NAV_NO_DIRECTION;
    set_flag(self, AGENT_LAST_LEG, is_last);
    if (is_last && self->order == ORDER_MOVE &&
        disc_passes(&worker->reader, wall_radius(self), self->aim, self->goal) &&
        can_head_for(worker, self, self->goal))
        self->aim = self->goal;
}

static bool aim_straight_at_goal(step_worker *worker, agent *self) {
    if (self->order != ORDER_MOVE || !is_near(self, self->goal, DIRECT_CELLS) ||
        !is_plain(worker->reader.map) || !sees(worker, self, self->goal))
        return false;
    self->aim = self->goal;
    self->beyond = 0;
    set_flag(self, AGENT_LAST_LEG, true);
    return true;
}

static void aim_down_field(step_worker *worker, agent *self, const nav_field *field,
                           nav_cell start) {
    nav_cell trace[TRACE_CELLS + 1] = {start};
    int count = 0;
    for (uint8_t direction; count < TRACE_CELLS; count++) {
        if ((direction = nav_field_direction(field, trace[count])) >= DIRECTIONS) break;
        trace[count + 1] = stepped(trace[count], direction);
    }
    int traced = count;
    while (count > 1 && !sees(worker, self, stand_in(worker, self, trace[count]))) count /= 2;
    if (count == 1 && !can_head_for(worker, self, stand_in(worker, self, trace[1])) &&
        !has_reached(worker, self, stand_in(worker, self, start)))
        count = 0;
    // A large disc's point in the next cell may lie on the border, where it counts as in this one.
    while (self->radius > 0.5 && count < traced &&
           has_reached(worker, self, stand_in(worker, self, trace[count])) &&
           can_head_for(worker, self, stand_in(worker, self, trace[count + 1])))
        count++;
    aim_at_cell(worker, self, field, trace[count]);
}

// A large disc's point in a link's cell may lie on the border, where it counts as in the next cell.
static void prefer_link(step_worker *worker, const agent *self, const nav_field *field,
                        nav_cell *start) {
    for (int direction = 0; worker->reader.map->links && direction < DIRECTIONS; direction++) {
        nav_cell cell = stepped(self->cell, direction);
        if (nav_field_direction(field, cell) == NAV_TAKE_LINK &&
            same_point(stand_in(worker, self, cell), self->aim) &&
            has_reached(worker, self, self->aim))
            *start = cell;
    }
}

static void cross_link(step_worker *worker, agent *self, const nav_field *field, nav_cell *start) {
    if (nav_field_direction(field, *start) != NAV_TAKE_LINK) return;
    const directed_link *link = nav_field_directed_link(field, *start);
    nav_cell end = link->ends[LINK_TO];
    if (take_link(worker, self, link, stand_in(worker, self, *start), stand_in(worker, self, end)))
        *start = end;
}

static void aim_on_field(step_worker *worker, agent *self, bool has_moved) {
    const nav_field *field = field_of(worker->step->crowd, self);
    nav_cell start = self->cell;
    if (!has_moved && (self->state != WALK_GOING || has_flag(self, AGENT_LAST_LEG) ||
                       !has_reached(worker, self, self->aim)))
        return;
    if (field && self->radius > 0.5) prefer_link(worker, self, field, &start);
    if (!field || !find_start(worker, self, field, &start)) {
        nav_agent_lose_way(self);
        return;
    }
    if (self->state != WALK_GOING) nav_agent_set_out(self, NULL);
    cross_link(worker, self, field, &start);
    if (!aim_straight_at_goal(worker, self)) aim_down_field(worker, self, field, start);
}

// An agent that has arrived sets out again when its field's goals have moved or gone.
static bool is_roused(const step_worker *worker, agent *self) {
    const nav_field *field = field_of(worker->step->crowd, self);
    if (self->order != ORDER_FOLLOW || has_flag(self, AGENT_AIMED)) return false;
    set_flag(self, AGENT_AIMED, true);
    return !field || nav_field_distance(field, self->cell) != self->best;
}

void nav_take_aim(step_worker *worker, agent *self) {
    if (self->state == WALK_ARRIVED && !is_roused(worker, self)) return;
    if (!self->flow && self->state != WALK_GOING) return;
    bool has_moved = !has_flag(self, AGENT_AIMED) || !same_cell(cell_of(self), self->cell) ||
                     self->state == WALK_ARRIVED;
    self->cell = cell_of(self);
    if (self->flow)
        aim_on_field(worker, self, has_moved);
    else
        aim_along_route(worker, self, has_moved);
    set_flag(self, AGENT_AIMED, true);
}
