// One substep of one agent: aim, choose a velocity, move, and judge how the walk is going.
#include "crowd/aim.h"
#include "crowd/avoid.h"
#include "crowd/walls.h"
#include "field/field.h"

static const float SIGHT_RADII = 6;       // how far an agent looks for others
static const float SETTLE_SECONDS = 0.4f; // without headway, beside those who have arrived
static const float STUCK_SECONDS = 3;
static const float QUEUE_SECONDS = 2; // more, for each walker near by
static const float CALM_SECONDS = 2;  // unpressed, before it walks back to its goal
static const float TOUCH = 0.15f;     // a gap this small, in their two radii, is contact
static const float CREEP = 0.01f;     // a speed below this share of the most is no speed

static float arrival_distance(const agent *self) {
    return (float)MAX(self->radius / 8, 0.01);
}

static void look_around(step_worker *worker, size_t index, surroundings *around) {
    const nav_step *step = worker->step;
    const agent *self = around->self;
    if (!step->crowd->def.avoidance || has_flag(self, AGENT_INACTIVE)) return;
    float radius = (float)self->radius, speed = MAX(around->speed, vec_length(self->velocity));
    float range = 2 * stopping_distance(self, speed, step->substep);
    range = MIN(range, 4 * SIGHT_RADII * radius + 1);
    if (self->state == WALK_GOING) range = MAX(range, SIGHT_RADII * radius);
    around->own = &step->peers.peers[step->peers.places[index]];
    around->count =
        nav_peers_near(&step->peers, index, MAX(range, radius), around->near, &around->way_out);
}

// Returns whether the agent can meet no wall in this substep.
static bool look_at_walls(step_worker *worker, surroundings *around) {
    const agent *self = around->self;
    float speed = MAX(around->speed, vec_length(self->velocity));
    double reach = wall_radius(self) + 1.25f * stopping_distance(self, speed, around->substep);
    bool is_open = nav_is_open_around(&worker->reader, self->position, reach);
    reach = MIN(reach, self->radius + CHUNK);
    for (int i = 0; i < 4; i++)
        around->walls[i] =
            is_open ? INFINITY
                    : (float)(nav_wall_distance(&worker->reader, self->position, 2 * i, reach) -
                              wall_radius(self));
    around->has_corner = !is_open && around->count &&
                         nav_nearest_wall(&worker->reader, self->position,
                                          MIN(reach, 2 * wall_radius(self)), &around->corner);
    return is_open;
}

// Whether an agent that was pushed from its goal can go back without disturbing anyone.
static bool may_return(step_worker *worker, const surroundings *around, vec home) {
    for (size_t i = 0; i < around->count; i++) {
        const neighbour *next = &around->near[i];
        vec apart = vec_sub(next->offset, home);
        if (vec_dot(apart, apart) < next->radii * next->radii) return false;
        if (next->gap < TOUCH * next->radii && vec_dot(next->normal, home) > 0) return false;
    }
    return disc_passes(&worker->reader, wall_radius(around->self) / 2, around->self->position,
                       around->self->aim);
}

static vec choose_wish(step_worker *worker, agent *self, surroundings *around) {
    if (has_flag(self, AGENT_INACTIVE)) return (vec){0};
    if (self->state != WALK_GOING && !has_flag(self, AGENT_HOLDS)) return (vec){0};
    vec ahead = vec_between(self->position, self->aim);
    float distance = vec_length(ahead), speed = MIN(around->speed, distance / around->substep);
    if (distance < 1e-4f) return (vec){0};
    if (self->state != WALK_GOING) {
        // Once at rest, it does not stir for a nudge.
        if (vec_is_zero(self->wish) && distance < arrival_distance(self)) return (vec){0};
        if (!may_return(worker, around, ahead)) return (vec){0};
    }
    if (has_flag(self, AGENT_LAST_LEG)) {
        around->left = distance;
        speed = MIN(speed, stopping_speed(self, distance, around->substep));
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

// Judging the walk

static void arrive(step_worker *worker, agent *self, bool holds) {
    const nav_field *field = field_of(worker->step->crowd, self);
    if (!has_flag(self, AGENT_ANNOUNCED) && self->order != ORDER_CHASE)
        raise_event(self, NAV_EVENT_ARRIVED);
    nav_agent_set_out(self, NULL);
    self->state = WALK_ARRIVED;
    self->stalled = 0;
    self->best = field ? nav_field_distance(field, self->cell) : 0;
    set_flag(self, AGENT_ANNOUNCED | AGENT_AIMED | AGENT_LAST_LEG, true);
    set_flag(self, AGENT_HOLDS, holds && self->order == ORDER_MOVE);
    set_flag(self, AGENT_STUCK, false);
}

// Whether others keep it from its goal for good: they stand on it, or have settled around it.
static bool is_crowded_out(const surroundings *around) {
    for (size_t i = 0; i < around->count; i++) {
        const neighbour *next = &around->near[i];
        if (next->gap > TOUCH * next->radii || vec_dot(next->normal, around->self->wish) <= 0)
            continue;
        bool shares_goal = nav_share_goal(around->own, next);
        if (around->left < 1.25f * next->radii &&
            (shares_goal || next->other->flags & PEER_RESTING))
            return true;
        if (next->other->flags & PEER_ARRIVED && (shares_goal || is_returning(around->self)))
            return true;
    }
    return false;
}

// Headway is getting nearer than ever, by what a tenth of a second at full speed would bring.
static void note_headway(agent *self, const surroundings *around, float left) {
    float enough = 0.1f * MIN(around->speed, self->max_accel), before = self->stalled;
    self->stalled += around->substep;
    if (left < self->best - enough && self->best < INFINITY) {
        self->stalled = 0;
        set_flag(self, AGENT_STUCK, false);
    }
    bool was_set_back = left > self->best + 2 + 4 * (float)self->radius;
    if (left < self->best - enough || was_set_back) self->best = left;
    if ((int)self->stalled > (int)before) set_flag(self, AGENT_AIMED, false);
    float longest = STUCK_SECONDS + QUEUE_SECONDS * MAX_NEIGHBOURS;
    if (self->stalled > longest + 1) self->stalled = longest;
}

// One that waits its turn at a door is not stuck, nor is one that has already arrived.
static bool is_stuck(const agent *self, const surroundings *around) {
    float patience = STUCK_SECONDS;
    if (self->stalled < patience || is_returning(self)) return false;
    for (size_t i = 0; i < around->count; i++)
        if (!(around->near[i].other->flags & PEER_RESTING)) patience += QUEUE_SECONDS;
    return self->stalled >= patience;
}

// One that was carried well off its goal walks back once the crush is over, unless it made room for
// others with the same goal.
static void check_place(agent *self, const surroundings *around) {
    double far = 3 * self->radius;
    if (squared_distance(self->position, self->aim) <= far * far) return;
    for (size_t i = 0; i < around->count; i++)
        if (nav_share_goal(around->own, &around->near[i])) set_flag(self, AGENT_HOLDS, false);
    self->stalled = vec_is_zero(self->press.velocity) ? self->stalled + around->substep : 0;
    if (!has_flag(self, AGENT_HOLDS) || self->stalled < CALM_SECONDS) return;
    self->stalled = 0;
    nav_agent_set_out(self, NULL);
    if (!self->flow) self->state = WALK_WAITING;
}

static void judge(step_worker *worker, agent *self, const surroundings *around, float cost) {
    float distance = vec_length(vec_between(self->position, self->aim));
    if (has_flag(self, AGENT_LAST_LEG) && distance <= arrival_distance(self)) {
        arrive(worker, self, true);
        return;
    }
    if (self->max_speed == 0) return;
    note_headway(self, around, self->beyond + distance * (self->flow ? cost : 1));
    // One that is still working its way round the others gets longer to find a nearer spot.
    bool is_slow = vec_length(self->velocity) < around->speed / 5;
    if (self->stalled >= (is_slow ? 1 : 5) * SETTLE_SECONDS && is_crowded_out(around)) {
        arrive(worker, self, around->left < 3 * (float)self->radius);
    } else if (!has_flag(self, AGENT_STUCK) && is_stuck(self, around)) {
        set_flag(self, AGENT_STUCK, true);
        raise_event(self, NAV_EVENT_STUCK);
    }
}

nav_result nav_move(step_worker *worker, size_t index) {
    agent *self = &worker->step->crowd->agents[index];
    if (has_flag(self, AGENT_TRAPPED)) return NAV_OK;
    turn_to(worker, self);
    bool is_active = !has_flag(self, AGENT_INACTIVE);
    if (is_active && self->order != ORDER_NONE) nav_take_aim(worker, self);
    float cost = read_cost(&worker->reader, cell_of(self));
    surroundings around;
    around.self = self;
    around.own = NULL;
    around.substep = worker->step->substep;
    around.speed = self->max_speed / MAX(cost, 1.0f);
    around.left = INFINITY;
    around.count = 0;
    around.way_out = (vec){0};
    look_around(worker, index, &around);
    bool is_open = look_at_walls(worker, &around);
    self->wish = choose_wish(worker, self, &around);
    vec velocity = nav_avoid(&around, &self->press);
    if (vec_is_zero(self->wish) && vec_length(velocity) < CREEP * around.speed) velocity = (vec){0};
    advance(worker, self, velocity, is_open);
    keep_to_ground(worker->step->grid, self);
    if (is_active && self->state == WALK_GOING) judge(worker, self, &around, cost);
    if (is_active && has_flag(self, AGENT_HOLDS)) check_place(self, &around);
    spend(worker->search, 100 + 40 * (int64_t)around.count);
    return NAV_OK;
}
