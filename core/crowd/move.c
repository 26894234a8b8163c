// One substep of one agent: find its corner, choose a velocity, move, and check its progress.
#include "crowd/follow.h"
#include "steering/lanes.h"
#include "steering/skirting.h"
#include "steering/yielding.h"

static const float SIGHT_RADII = 6; // how far an agent looks for others
static const float REAR_RADII = 3;  // and behind it
static const float CREEP = 0.01f;   // a speed below this share of the most is no speed
static const float BRISK = 0.5f;    // below this share, only a step forwards turns an agent

static void find_neighbours(step_worker *worker, size_t index, avoidance_query *query) {
    const nav_step *step = worker->step;
    const agent *self = query->self;
    if (!step->crowd->def.avoidance || has_flag(self, AGENT_INACTIVE)) return;
    if (self->order == ORDER_HOLD && vec_is_zero(self->velocity)) return;
    float radius = (float)self->radius, speed = MAX(query->speed, vec_length(self->velocity));
    float range = 2 * stopping_distance(self, speed, step->substep);
    range = MIN(range, 4 * SIGHT_RADII * radius + 1);
    float rear_range = MAX(range, REAR_RADII * radius);
    if (self->state == WALK_GOING) range = MAX(range, SIGHT_RADII * radius);
    query->own = &step->neighbours.proxies[step->neighbours.slots[index]];
    query->count = nav_neighbours_find(&step->neighbours, index, MAX(range, radius), rear_range,
                                       query->near, &query->around);
}

// Where a floor's copy of another ends, it has a wall that is not there.
static void drop_floor_edges(step_worker *worker, avoidance_query *query, double reach) {
    nav_point at = query->self->position;
    for (int i = 0; i < 4; i++) {
        double beyond = MIN(query->walls[i] + wall_radius(query->self) + 0.5, reach);
        nav_point probe = {at.x + DX[2 * i] * beyond, at.y + DY[2 * i] * beyond};
        if (query->walls[i] < INFINITY && disc_passes(&worker->reader, 1e-3, at, probe))
            query->walls[i] = INFINITY;
    }
}

// Returns whether the agent can meet no wall in this substep.
static bool find_walls(step_worker *worker, avoidance_query *query) {
    const agent *self = query->self;
    float speed = MAX(query->speed, vec_length(self->velocity));
    double reach =
        wall_radius(self) + WALL_MARGIN + 1.25f * stopping_distance(self, speed, query->substep);
    bool is_open = nav_is_open_around(&worker->reader, self->position, reach);
    reach = MIN(reach, self->radius + CHUNK);
    for (int i = 0; i < 4; i++)
        query->walls[i] =
            is_open ? INFINITY
                    : (float)(nav_wall_distance(&worker->reader, self->position, 2 * i, reach) -
                              wall_radius(self));
    if (worker->reader.map->floors) drop_floor_edges(worker, query, reach);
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
        if (is_touching(next) && vec_dot(next->normal, home) > 0) return false;
    }
    return disc_passes(&worker->reader, wall_radius(query->self) / 2, query->self->position,
                       query->self->corner);
}

// `distance` gets how far it means to go in the direction of the result.
static vec walking_velocity(agent *self, avoidance_query *query, float speed, float *distance) {
    vec ahead = vec_between(self->position, self->corner);
    *distance = vec_length(ahead);
    if (*distance < 1e-4f) return (vec){0};
    speed = MIN(speed, MAX(*distance, self->turn.lane) / query->substep);
    if (has_flag(self, AGENT_LAST_LEG)) {
        query->remaining = *distance;
        speed = MIN(speed, stopping_speed(self, *distance, query->substep));
    }
    if (self->turn.lane == 0) return vec_scale(ahead, speed / *distance);
    return vec_scale(
        nav_lane_heading(self->position, self->corner, self->turn.side, self->turn.lane), speed);
}

static vec returning_velocity(step_worker *worker, agent *self, avoidance_query *query) {
    vec home = vec_between(self->position, self->corner);
    float distance = vec_length(home);
    // Once at rest, it does not stir for a nudge.
    if (distance < (vec_is_zero(self->preferred) ? arrival_distance(self) : 1e-4f) ||
        !may_return(worker, query, home))
        return (vec){0};
    self->turn.lane = 0;
    return walking_velocity(self, query, query->speed, &distance);
}

// It stops a little inside its reach, or on its spot among those who stand round the target.
static vec chasing_velocity(agent *self, avoidance_query *query, float *distance) {
    bool has_spot = !vec_is_zero(self->offset);
    nav_point point = has_spot ? point_plus(self->goal, self->offset, 1) : self->corner;
    float stop = has_spot || !is_near_point(point, self->goal, 1e-3)
                     ? 0
                     : MAX(0.9f * self->within, self->within - 0.15f);
    query->remaining = *distance = MAX(vec_length(vec_between(self->position, point)) - stop, 0.0f);
    return nav_intercept(self, query, point, stop);
}

static vec wanted_velocity(step_worker *worker, agent *self, avoidance_query *query,
                           float *distance) {
    if (self->order == ORDER_CHASE && has_flag(self, AGENT_LAST_LEG))
        return chasing_velocity(self, query, distance);
    const formation *group = self->formation ? formation_of(worker->step->crowd, self) : NULL;
    if (has_flag(self, AGENT_IN_RANKS)) {
        self->turn.lane = 0;
        *distance = group->remaining +
                    vec_length(vec_between(self->position, point_plus(group->anchor, self->offset,
                                                                      1 + group->opening)));
        return nav_formation_velocity(group, self, query->speed);
    }
    if (self->turn.side) nav_update_lane(&worker->reader, self, query);
    float speed = group ? MIN(query->speed, nav_formation_speed(group, self)) : query->speed;
    return walking_velocity(self, query, speed, distance);
}

static vec preferred_velocity(step_worker *worker, agent *self, avoidance_query *query) {
    if (has_flag(self, AGENT_INACTIVE | AGENT_QUEUED)) return (vec){0};
    if (self->order == ORDER_STEER) return vec_limit(self->goal_velocity, query->speed);
    if (self->state != WALK_GOING)
        return has_flag(self, AGENT_KEEPS_PLACE) ? returning_velocity(worker, self, query)
                                                 : (vec){0};
    float distance;
    vec velocity = wanted_velocity(worker, self, query, &distance);
    self->heading = vec_unit(velocity);
    if (self->yield_time > 0) {
        self->veer = 0;
        return (vec){0};
    }
    velocity = nav_veer(self, query, velocity);
    if (!(query->around.flags & PROXY_RESTING)) {
        self->skirt_side = 0;
        return velocity;
    }
    vec heading = vec_unit(velocity);
    query->is_blocked = nav_skirt(&worker->reader, self, query, distance, &heading);
    return self->skirt_side ? vec_scale(heading, vec_length(velocity)) : velocity;
}

// Being jostled, or giving way backwards, does not turn an agent.
static void turn_to_face(agent *self, const avoidance_query *query) {
    float speed = vec_length(self->velocity), forwards = vec_dot(self->velocity, self->preferred);
    bool is_brisk = speed > BRISK * query->speed;
    bool turns = is_resting(self)
                     ? is_brisk
                     : forwards > (is_brisk ? 0 : 0.7f * speed * vec_length(self->preferred));
    vec facing = self->facing;
    if (turns && speed > 1e-6f)
        facing = vec_scale(self->velocity, 1 / speed);
    else if (self->state == WALK_ARRIVED && !vec_is_zero(self->final_facing))
        facing = self->final_facing;
    if (!vec_is_zero(vec_sub(facing, self->facing))) set_flag(self, AGENT_CHANGED, true);
    self->facing = facing;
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
}

static void keep_to_ground(step_worker *worker, agent *self) {
    const nav_grid *grid = worker->step->grid;
    if (!grid->default_map.has_relief) return;
    self->floor = (uint8_t)home_of(grid_floors(grid), on_floor_of(grid, self, cell_of(self)));
    select_profile(worker, self);
    float height = height_under(grid, &worker->reader, self);
    if (height != self->height) set_flag(self, AGENT_CHANGED, true);
    self->height = height;
}

static void begin_query(step_worker *worker, const agent *self, float cost,
                        avoidance_query *query) {
    query->self = self;
    query->own = NULL;
    query->substep = worker->step->substep;
    query->speed = self->max_speed / MAX(cost, 1.0f);
    query->remaining = INFINITY;
    query->count = 0;
    query->around = (neighbourhood){.least_gap = INFINITY};
    query->is_blocked = query->is_surrounding = false;
}

// Without avoidance, a follower that has come up to speed on a clear line of one cost needs no
// thought until it nears its corner.
static float time_to_cruise(step_worker *worker, const agent *self, const avoidance_query *query) {
    vec change = vec_sub(self->preferred, self->velocity);
    if (!self->field || !vec_is_zero(change) || self->link || vec_is_zero(self->velocity) ||
        worker->step->crowd->def.external_positions)
        return 0;
    float speed = vec_length(self->velocity), stride = query->speed * query->substep;
    float length = vec_length(vec_between(self->position, self->corner)) - stride;
    if (has_flag(self, AGENT_LAST_LEG))
        length -= 1.5f * stopping_distance(self, speed, query->substep);
    if (length < 2 * stride || speed < 0.999f * query->speed) return 0;
    vec way = vec_unit(self->velocity);
    length = nav_length_at_one_cost(&worker->reader, self->position, way, length);
    // The margin is for the rounding of many small moves.
    bool is_clear = disc_passes(&worker->reader, wall_radius(self) + 1e-4, self->position,
                                point_plus(self->position, way, length));
    return is_clear ? length / speed : 0;
}

// What only other agents would read is cleared, so that a compact crowd need not keep it.
static void walk_alone(step_worker *worker, agent *self, const avoidance_query *query) {
    self->cruise = time_to_cruise(worker, self, query);
    if (self->cruise > 0) set_flag(self, AGENT_CLEAR_OF_WALLS, false);
    self->preferred = self->heading = (vec){0};
    memset(&self->turn, 0, sizeof self->turn);
    face_velocity(self);
}

static nav_result think_and_move(step_worker *worker, agent *self, size_t index) {
    if (has_flag(self, AGENT_TRAPPED)) return NAV_OK;
    select_profile(worker, self);
    if (self->job) TRY(nav_take_path(worker, self));
    if (self->formation) TRY(nav_keep_formation(worker, self));
    bool has_way = !has_flag(self, AGENT_INACTIVE) && has_destination(self);
    if (has_way) nav_update_corner(worker, self);
    float cost = read_cost(&worker->reader, cell_of(self));
    avoidance_query query;
    begin_query(worker, self, cost, &query);
    find_neighbours(worker, index, &query);
    bool is_open = find_walls(worker, &query);
    if (has_way && self->order == ORDER_CHASE && self->state == WALK_GOING && query.own)
        nav_surround(worker, index, &query);
    self->preferred = preferred_velocity(worker, self, &query);
    if (is_resting(self) || !has_way) {
        self->heading = (vec){0};
        self->veer = 0;
    }
    vec velocity = nav_avoid(&query, nav_yield(self, &query));
    if (vec_is_zero(self->preferred) && vec_length(velocity) < CREEP * query.speed)
        velocity = (vec){0};
    advance(worker, self, velocity, is_open);
    set_flag(self, AGENT_CLEAR_OF_WALLS, is_open);
    turn_to_face(self, &query);
    keep_to_ground(worker, self);
    if (has_way && self->state == WALK_GOING) nav_check_progress(worker, self, &query, cost);
    if (has_way && has_flag(self, AGENT_KEEPS_PLACE)) nav_check_return(self, &query);
    if (!worker->step->crowd->def.avoidance && self->state == WALK_GOING)
        walk_alone(worker, self, &query);
    spend(worker->search, 100 + 40 * (int64_t)query.count);
    return NAV_OK;
}

nav_result nav_move_agent(step_worker *worker, agent *self, size_t index) {
    if (!cruise_on(&self->position, self->velocity, &self->cruise, worker->step->substep)) {
        self->cruise = 0;
        return think_and_move(worker, self, index);
    }
    set_flag(self, AGENT_CHANGED, true);
    keep_to_ground(worker, self);
    return NAV_OK;
}

// Agents take their turns in the order of the neighbour grid, so that their neighbours are in
// cache.
static size_t agent_of_turn(const nav_step *step, size_t turn) {
    return step->crowd->def.avoidance ? step->neighbours.owners[turn] : turn;
}

nav_result nav_move(step_worker *worker, size_t turn) {
    const nav_step *step = worker->step;
    size_t index = agent_of_turn(step, turn);
    agent *self = &step->crowd->agents[index];
    if (turn + 2 < worker->end)
        prefetch(&step->crowd->agents[agent_of_turn(step, turn + 2)], sizeof *self + 63);
    if (self->tree) prefetch(&tree_state_at(step->crowd, index)->emitted, 1);
    TRY(nav_move_agent(worker, self, index));
    if (step->substeps_left > 1) return NAV_OK;
    worker->changed += has_flag(self, AGENT_CHANGED);
    worker->events += nav_crowd_event_count(step->crowd, index);
    return NAV_OK;
}
