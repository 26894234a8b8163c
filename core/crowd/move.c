// One substep of one agent: find its corner, choose a velocity, move, and check its progress.
#include "crowd/avoidance.h"
#include "crowd/steering.h"
#include "crowd/walls.h"
#include "field/field.h"

static const float SIGHT_RADII = 6;       // how far an agent looks for others
static const float SETTLE_SECONDS = 0.4f; // without progress, beside those who have arrived
static const float STUCK_SECONDS = 3;
static const float QUEUE_SECONDS = 2; // more, for each walker near by
static const float CALM_SECONDS = 2;  // unpressed, before it walks back to its goal
static const float TOUCH = 0.15f;     // a gap this small, in their two radii, is contact
static const float CREEP = 0.01f;     // a speed below this share of the most is no speed

static float arrival_distance(const agent *self) {
    return (float)MAX(self->radius / 8, 0.01);
}

static void find_neighbours(step_worker *worker, size_t index, avoidance_query *query) {
    const nav_step *step = worker->step;
    const agent *self = query->self;
    if (!step->crowd->def.avoidance || has_flag(self, AGENT_INACTIVE)) return;
    float radius = (float)self->radius, speed = MAX(query->speed, vec_length(self->velocity));
    float range = 2 * stopping_distance(self, speed, step->substep);
    range = MIN(range, 4 * SIGHT_RADII * radius + 1);
    if (self->state == WALK_GOING) range = MAX(range, SIGHT_RADII * radius);
    query->own = &step->neighbours.proxies[step->neighbours.slots[index]];
    query->count = nav_neighbours_find(&step->neighbours, index, MAX(range, radius), query->near,
                                       &query->escape);
}

// Returns whether the agent can meet no wall in this substep.
static bool find_walls(step_worker *worker, avoidance_query *query) {
    const agent *self = query->self;
    float speed = MAX(query->speed, vec_length(self->velocity));
    double reach = wall_radius(self) + 1.25f * stopping_distance(self, speed, query->substep);
    bool is_open = nav_is_open_around(&worker->reader, self->position, reach);
    reach = MIN(reach, self->radius + CHUNK);
    for (int i = 0; i < 4; i++)
        query->walls[i] =
            is_open ? INFINITY
                    : (float)(nav_wall_distance(&worker->reader, self->position, 2 * i, reach) -
                              wall_radius(self));
    query->has_wall_point = !is_open && query->count &&
                            nav_nearest_wall(&worker->reader, self->position,
                                             MIN(reach, 2 * wall_radius(self)), &query->wall_point);
    return is_open;
}

// Whether an agent that was pushed from its goal can go back without disturbing anyone.
static bool may_return(step_worker *worker, const avoidance_query *query, vec home) {
    for (size_t i = 0; i < query->count; i++) {
        const neighbour *next = &query->near[i];
        vec apart = vec_sub(next->offset, home);
        if (vec_dot(apart, apart) < next->radii * next->radii) return false;
        if (next->gap < TOUCH * next->radii && vec_dot(next->normal, home) > 0) return false;
    }
    return disc_passes(&worker->reader, wall_radius(query->self) / 2, query->self->position,
                       query->self->corner);
}

static vec preferred_velocity(step_worker *worker, agent *self, avoidance_query *query) {
    if (has_flag(self, AGENT_INACTIVE)) return (vec){0};
    if (self->state != WALK_GOING && !has_flag(self, AGENT_KEEPS_PLACE)) return (vec){0};
    vec ahead = vec_between(self->position, self->corner);
    float distance = vec_length(ahead), speed = MIN(query->speed, distance / query->substep);
    if (distance < 1e-4f) return (vec){0};
    if (self->state != WALK_GOING) {
        // Once at rest, it does not stir for a nudge.
        if (vec_is_zero(self->preferred) && distance < arrival_distance(self)) return (vec){0};
        if (!may_return(worker, query, ahead)) return (vec){0};
    }
    if (has_flag(self, AGENT_LAST_LEG)) {
        query->remaining = distance;
        speed = MIN(speed, stopping_speed(self, distance, query->substep));
    }
    return vec_scale(ahead, speed / distance);
}

static void advance(step_worker *worker, agent *self, vec velocity, bool is_open) {
    float substep = worker->step->substep, most = self->max_accel * substep;
    velocity = vec_approach(self->velocity, velocity, most);
    nav_point from = self->position;
    nav_point to = {from.x + (double)velocity.x * substep, from.y + (double)velocity.y * substep};
    if (!is_open && !vec_is_zero(velocity)) {
        nav_point stop = nav_slide(&worker->reader, wall_radius(self), from, to);
        // A wall stops the body at once, but its velocity still changes within the limit.
        if (!same_point(stop, to))
            velocity =
                vec_approach(self->velocity, vec_scale(vec_between(from, stop), 1 / substep), most);
        to = stop;
        spend(worker->search, 200);
    }
    if (!vec_is_zero(velocity) || !vec_is_zero(self->velocity)) set_flag(self, AGENT_CHANGED, true);
    if (!worker->step->crowd->def.external_positions) self->position = to;
    self->velocity = velocity;
    float speed = vec_length(velocity);
    if (speed > 1e-6f) self->facing = vec_scale(velocity, 1 / speed);
}

static void keep_to_ground(const nav_grid *grid, agent *self) {
    float height = grid_height(grid, cell_of(self));
    if (height != self->height) set_flag(self, AGENT_CHANGED, true);
    self->height = height;
}

// Progress and arrival

static void arrive(step_worker *worker, agent *self, bool holds) {
    const nav_field *field = field_of(worker->step->crowd, self);
    if (!has_flag(self, AGENT_ANNOUNCED) && self->order != ORDER_CHASE)
        raise_event(self, NAV_EVENT_ARRIVED);
    nav_agent_start_walk(self, NULL);
    self->state = WALK_ARRIVED;
    self->stall_time = 0;
    self->least_remaining = field ? nav_field_distance(field, self->cell) : 0;
    set_flag(self, AGENT_ANNOUNCED | AGENT_HAS_CORNER | AGENT_LAST_LEG, true);
    set_flag(self, AGENT_KEEPS_PLACE, holds && self->order == ORDER_MOVE);
    set_flag(self, AGENT_STUCK, false);
}

// Whether others keep it from its goal for good: they stand on it, or have settled around it.
static bool is_crowded_out(const avoidance_query *query) {
    for (size_t i = 0; i < query->count; i++) {
        const neighbour *next = &query->near[i];
        if (next->gap > TOUCH * next->radii || vec_dot(next->normal, query->self->preferred) <= 0)
            continue;
        bool shares_goal = nav_share_goal(query->own, next);
        if (query->remaining < 1.25f * next->radii &&
            (shares_goal || next->other->flags & PROXY_RESTING))
            return true;
        if (next->other->flags & PROXY_ARRIVED && (shares_goal || is_returning(query->self)))
            return true;
    }
    return false;
}

// Headway is getting nearer than ever, by what a tenth of a second at full speed would bring.
static void track_progress(agent *self, const avoidance_query *query, float remaining) {
    float enough = 0.1f * MIN(query->speed, self->max_accel), before = self->stall_time;
    self->stall_time += query->substep;
    if (remaining < self->least_remaining - enough && self->least_remaining < INFINITY) {
        self->stall_time = 0;
        set_flag(self, AGENT_STUCK, false);
    }
    bool was_set_back = remaining > self->least_remaining + 2 + 4 * (float)self->radius;
    if (remaining < self->least_remaining - enough || was_set_back)
        self->least_remaining = remaining;
    if ((int)self->stall_time > (int)before) set_flag(self, AGENT_HAS_CORNER, false);
    float longest = STUCK_SECONDS + QUEUE_SECONDS * MAX_NEIGHBOURS;
    if (self->stall_time > longest + 1) self->stall_time = longest;
}

// An agent that waits its turn at a door is not stuck, nor is one that has already arrived.
static bool is_stuck(const agent *self, const avoidance_query *query) {
    float patience = STUCK_SECONDS;
    if (self->stall_time < patience || is_returning(self)) return false;
    for (size_t i = 0; i < query->count; i++)
        if (!(query->near[i].other->flags & PROXY_RESTING)) patience += QUEUE_SECONDS;
    return self->stall_time >= patience;
}

// An agent that was carried well off its goal walks back once the crush is over, unless it made
// room for others with the same goal.
static void check_return(agent *self, const avoidance_query *query) {
    double far = 3 * self->radius;
    if (squared_distance(self->position, self->corner) <= far * far) return;
    for (size_t i = 0; i < query->count; i++)
        if (nav_share_goal(query->own, &query->near[i])) set_flag(self, AGENT_KEEPS_PLACE, false);
    self->stall_time = vec_is_zero(self->push.velocity) ? self->stall_time + query->substep : 0;
    if (!has_flag(self, AGENT_KEEPS_PLACE) || self->stall_time < CALM_SECONDS) return;
    self->stall_time = 0;
    nav_agent_start_walk(self, NULL);
    if (!self->field) self->state = WALK_WAITING;
}

static void check_progress(step_worker *worker, agent *self, const avoidance_query *query,
                           float cost) {
    float distance = vec_length(vec_between(self->position, self->corner));
    if (has_flag(self, AGENT_LAST_LEG) && distance <= arrival_distance(self)) {
        arrive(worker, self, true);
        return;
    }
    if (self->max_speed == 0) return;
    track_progress(self, query, self->after_corner + distance * (self->field ? cost : 1));
    // An agent that is still working its way round the others gets longer to find a nearer spot.
    bool is_slow = vec_length(self->velocity) < query->speed / 5;
    if (self->stall_time >= (is_slow ? 1 : 5) * SETTLE_SECONDS && is_crowded_out(query)) {
        arrive(worker, self, query->remaining < 3 * (float)self->radius);
    } else if (!has_flag(self, AGENT_STUCK) && is_stuck(self, query)) {
        set_flag(self, AGENT_STUCK, true);
        raise_event(self, NAV_EVENT_STUCK);
    }
}

nav_result nav_move(step_worker *worker, size_t index) {
    agent *self = &worker->step->crowd->agents[index];
    if (has_flag(self, AGENT_TRAPPED)) return NAV_OK;
    select_profile(worker, self);
    bool is_active = !has_flag(self, AGENT_INACTIVE);
    if (is_active && self->order != ORDER_NONE) nav_update_corner(worker, self);
    float cost = read_cost(&worker->reader, cell_of(self));
    avoidance_query query;
    query.self = self;
    query.own = NULL;
    query.substep = worker->step->substep;
    query.speed = self->max_speed / MAX(cost, 1.0f);
    query.remaining = INFINITY;
    query.count = 0;
    query.escape = (vec){0};
    find_neighbours(worker, index, &query);
    bool is_open = find_walls(worker, &query);
    self->preferred = preferred_velocity(worker, self, &query);
    vec velocity = nav_avoid(&query, &self->push);
    if (vec_is_zero(self->preferred) && vec_length(velocity) < CREEP * query.speed)
        velocity = (vec){0};
    advance(worker, self, velocity, is_open);
    keep_to_ground(worker->step->grid, self);
    if (is_active && self->state == WALK_GOING) check_progress(worker, self, &query, cost);
    if (is_active && has_flag(self, AGENT_KEEPS_PLACE)) check_return(self, &query);
    spend(worker->search, 100 + 40 * (int64_t)query.count);
    return NAV_OK;
}
