// What an agent concludes after it has moved: that it has arrived, must go round others, or is
// stuck.
#include "crowd/follow.h"
#include "field/field.h"

static const float SETTLE_SECONDS = 0.4f; // without progress, beside those who have arrived
static const float DETOUR_SECONDS = 0.6f; // likewise, before one that cannot be pushed
static const float STUCK_SECONDS = 3;
static const float QUEUE_SECONDS = 2; // more, for each walker near by
static const float CALM_SECONDS = 2;  // unpressed, before it walks back to its goal

static void arrive(step_worker *worker, agent *self, bool holds) {
    const nav_field *field = field_of(worker->step->crowd, self);
    if (!has_flag(self, AGENT_ANNOUNCED) && self->order != ORDER_CHASE && self->order != ORDER_FLEE)
        raise_event(self, NAV_EVENT_ARRIVED);
    nav_agent_start_walk(self, NULL, 0);
    leave_formation(self);
    self->state = WALK_ARRIVED;
    self->stall_time = 0;
    self->least_remaining =
        field ? nav_field_distance(field, on_floor_of(worker->step->grid, self, self->cell)) : 0;
    set_flag(self, AGENT_ANNOUNCED | AGENT_HAS_CORNER | AGENT_LAST_LEG, true);
    set_flag(self, AGENT_KEEPS_PLACE, holds && self->order == ORDER_MOVE);
    set_flag(self, AGENT_STUCK | AGENT_DETOURING, false);
}

// Whether others keep it from its goal for good: they stand on it, or have settled around it.
static bool is_crowded_out(const avoidance_query *query) {
    if (query->self->order == ORDER_CHASE) return false;
    for (size_t i = 0; i < query->count; i++) {
        const neighbour *next = &query->near[i];
        if (!is_touching(next) || vec_dot(next->normal, query->self->preferred) <= 0) continue;
        bool shares_goal = nav_share_goal(query->own, next);
        if (query->remaining < 1.25f * next->radii &&
            (shares_goal || next->other->flags & PROXY_RESTING))
            return true;
        if (next->other->flags & PROXY_ARRIVED && (shares_goal || is_returning(query->self)))
            return true;
    }
    return false;
}

// A member that has no place of its own, or cannot get to it, settles at the edge of the others.
static bool is_left_outside(const nav_crowd *crowd, const avoidance_query *query) {
    const agent *self = query->self;
    const formation *group = self->formation ? formation_of(crowd, self) : NULL;
    if (!group || !group->route ||
        remaining_way(self) > vec_length(vec_sub(group->tally.high, group->tally.low)))
        return false;
    bool has_place = is_near_point(
        self->goal, point_plus(corridor_end(group->route), self->offset, 1), self->radius);
    if (has_place && self->stall_time < (group->may_swap ? 1.5f : 5)) return false;
    for (size_t i = 0; i < query->count; i++)
        if (query->near[i].other->flags & PROXY_ARRIVED && is_touching(&query->near[i]))
            return true;
    return false;
}

static void note_progress(agent *self) {
    self->stall_time = 0;
    set_flag(self, AGENT_STUCK, false);
}

static void count_stall(agent *self, float seconds) {
    float before = self->stall_time, longest = STUCK_SECONDS + QUEUE_SECONDS * MAX_NEIGHBOURS;
    self->stall_time += seconds;
    if ((int)self->stall_time > (int)before) set_flag(self, AGENT_HAS_CORNER, false);
    if (self->stall_time > longest + 1) self->stall_time = longest;
}

// Headway is getting nearer than ever, by what a tenth of a second at full speed would bring. A
// goal that moves away does not count against it.
static void track_progress(agent *self, const avoidance_query *query, float remaining) {
    float enough = 0.1f * MIN(query->speed, self->max_accel);
    count_stall(self, query->substep);
    if (self->order == ORDER_CHASE)
        self->least_remaining += vec_length(self->goal_velocity) * query->substep;
    if (remaining < self->least_remaining - enough && self->least_remaining < INFINITY)
        note_progress(self);
    bool was_set_back = remaining > self->least_remaining + 2 + 4 * (float)self->radius;
    if (remaining < self->least_remaining - enough || was_set_back)
        self->least_remaining = remaining;
}

static bool is_pressed_by_stranger(const avoidance_query *query) {
    for (const neighbour *next = query->near; next < query->near + query->count; next++)
        if (is_touching(next) && next->other->push.priority != query->own->priority &&
            vec_dot(next->other->push.velocity, next->normal) < 0)
            return true;
    return false;
}

// In ranks it is enough to keep up, unless the formation stands in the way of others.
static void track_marching(agent *self, const avoidance_query *query) {
    count_stall(self, query->substep);
    self->least_remaining = INFINITY;
    float speed = vec_dot(self->velocity, self->heading);
    if (speed >= 0.3f * vec_length(self->preferred) &&
        (speed > 0.3f * query->speed || !is_pressed_by_stranger(query)))
        note_progress(self);
}

// An agent that waits its turn at a door is not stuck, nor is one that has already arrived.
static bool is_stuck(const agent *self, const avoidance_query *query) {
    float patience = STUCK_SECONDS;
    if (self->stall_time < patience || is_returning(self)) return false;
    for (size_t i = 0; i < query->count; i++)
        if (!(query->near[i].other->flags & PROXY_RESTING)) patience += QUEUE_SECONDS;
    return self->stall_time >= patience;
}

// Those who queue behind an agent that needs a detour need one too.
static bool needs_detour(const agent *self, const avoidance_query *query) {
    if (self->stall_time < DETOUR_SECONDS || self->plan_delay > 0 || is_returning(self) ||
        query->is_surrounding || self->order == ORDER_FLEE)
        return false;
    for (size_t i = 0; i < query->count; i++)
        if (query->near[i].other->flags & PROXY_DETOURING && is_touching(&query->near[i]))
            return true;
    return query->is_blocked;
}

static void ask_for_detour(step_worker *worker, agent *self) {
    if (self->field) nav_set_goal_down_field(worker, self);
    set_flag(self, AGENT_DETOURING | AGENT_NEEDS_PATH, true);
    self->plan_delay = 1.5f + self->stall_time / 4;
}

static bool is_at_goal(step_worker *worker, agent *self) {
    if (self->order == ORDER_MOVE && self->within > 0 &&
        is_in_range(worker, self, self->goal, self->goal_height, self->within)) {
        // It rests where braking takes it.
        float speed = vec_length(self->velocity);
        nav_point stop = point_plus(self->position, self->velocity, speed / self->max_accel / 2);
        self->corner = nav_slide(&worker->reader, wall_radius(self), self->position, stop);
        return true;
    }
    return has_flag(self, AGENT_LAST_LEG) && !has_flag(self, AGENT_IN_RANKS) &&
           !(self->field && self->path) && is_near(self, self->corner, arrival_distance(self));
}

void nav_check_progress(step_worker *worker, agent *self, const avoidance_query *query,
                        float cost) {
    if (is_at_goal(worker, self)) {
        arrive(worker, self, true);
        return;
    }
    // Standing back for a stream of others is no lack of progress.
    if (self->max_speed == 0 || has_flag(self, AGENT_QUEUED) ||
        (self->yield_time > 0 && query->count > 1 && self->stall_time > 2))
        return;
    float distance = vec_length(vec_between(self->position, self->corner));
    if (has_flag(self, AGENT_IN_RANKS))
        track_marching(self, query);
    else
        track_progress(self, query,
                       self->after_corner + distance * (self->field && !self->path ? cost : 1));
    if (self->stall_time < SETTLE_SECONDS) return;
    // An agent that is still working its way round the others gets longer to find a nearer spot.
    bool is_slow = vec_length(self->velocity) < query->speed / 5;
    if ((self->stall_time >= (is_slow ? 1 : 5) * SETTLE_SECONDS && is_crowded_out(query)) ||
        is_left_outside(worker->step->crowd, query)) {
        arrive(worker, self, query->remaining < 3 * (float)self->radius);
        return;
    }
    if (needs_detour(self, query)) ask_for_detour(worker, self);
    if (!has_flag(self, AGENT_STUCK) && !query->is_surrounding && is_stuck(self, query)) {
        set_flag(self, AGENT_STUCK, true);
        raise_event(self, NAV_EVENT_STUCK);
    }
}

// An agent that was carried well off its goal walks back once the crush is over, unless it made
// room for others with the same goal.
void nav_check_return(agent *self, const avoidance_query *query) {
    if (is_near(self, self->corner, 3 * self->radius)) return;
    for (size_t i = 0; i < query->count; i++)
        if (nav_share_goal(query->own, &query->near[i])) set_flag(self, AGENT_KEEPS_PLACE, false);
    self->stall_time = vec_is_zero(self->push.velocity) ? self->stall_time + query->substep : 0;
    if (!has_flag(self, AGENT_KEEPS_PLACE) || self->stall_time < CALM_SECONDS) return;
    self->stall_time = 0;
    nav_agent_plan_again(self);
}
