// The nodes of a tree that walk.
#include "crowd/tree.h"

static const float RETRY_SECONDS = 1;      // a walk that found no path fails at once for this long
static const float FLEE_SECONDS = 2;       // of running, that a fleeing agent looks ahead
static const float RETHINK_SECONDS = 0.4f; // after which it looks again

static bool failed_recently(const tree_context *tick, unsigned at) {
    return has_bit(tick->state->failed_walks[at / 64], at & 63);
}

static nav_node_status watch_walk(tree_context *tick, unsigned at) {
    if (tick->self->state == WALK_ARRIVED) return NAV_NODE_SUCCEEDED;
    if (tick->self->state != WALK_NO_PATH) return keep_running(tick, at);
    if (tick->state->retry_delay <= 0) tick->state->retry_delay = RETRY_SECONDS;
    tick->state->failed_walks[at / 64] |= bit(at & 63);
    give_order(tick, at, ORDER_NONE, tick->self->position);
    return NAV_NODE_FAILED;
}

static void send_to(tree_context *tick, unsigned at, order_kind order, const target_disc *target) {
    give_order(tick, at, order, target->point);
    tick->self->goal_height = target->height;
}

// Whether a target is above or below the agent's goal, were that at the same point.
static bool is_off_goal_floor(const tree_context *tick, const target_disc *target) {
    return floor_at(tick->worker, target->point, target->height) !=
           floor_at(tick->worker, target->point, tick->self->goal_height);
}

nav_node_status nav_node_move_to(tree_context *tick, unsigned at) {
    bool is_own = tick->state->ordering_op == at;
    if (is_own && tick->state->running == at) return watch_walk(tick, at);
    target_disc target;
    if (!nav_find_target(tick, at, &target)) return NAV_NODE_FAILED;
    if (!is_own || !same_point(target.point, tick->self->goal) ||
        is_off_goal_floor(tick, &target)) {
        if (failed_recently(tick, at) || !nav_is_reachable(tick, &target, 0))
            return NAV_NODE_FAILED;
        send_to(tick, at, ORDER_MOVE, &target);
    }
    return watch_walk(tick, at);
}

nav_node_status nav_node_follow(tree_context *tick, unsigned at) {
    if (!tick->targets_by_op[at].exists) return NAV_NODE_FAILED;
    if (tick->state->ordering_op != at) {
        if (failed_recently(tick, at)) return NAV_NODE_FAILED;
        give_order(tick, at, ORDER_FOLLOW, tick->self->position);
        set_flag(tick->self, AGENT_NEEDS_FIELD, true);
    }
    return watch_walk(tick, at);
}

// Chasing

// A chaser keeps its path until the target has strayed by a good share of the distance, of which
// the height between floors is a part.
static bool has_strayed(const tree_context *tick, const target_disc *target) {
    const agent *self = tick->self;
    const nav_grid *grid = tick->worker->step->grid;
    double squared = squared_distance(self->position, target->point);
    double rise = grid_floors(grid) ? rise_between(grid, self->height, target->height) : 0;
    squared += rise * rise;
    return squared_distance(self->goal, target->point) > squared / 64 ||
           is_off_goal_floor(tick, target);
}

// A target may stand nearer to a wall than the chaser can. Being crowded out does not count.
static bool is_as_near_as_fits(const tree_context *tick, const target_disc *target) {
    const agent *self = tick->self;
    return self->state == WALK_ARRIVED && !has_strayed(tick, target) &&
           is_near(tick->self, self->corner, MAX(self->radius / 2, 0.1));
}

// One that walks straight at its target follows its every move.
static void keep_up(const tree_context *tick, const target_disc *target) {
    agent *self = tick->self;
    if (self->state == WALK_NO_PATH) return;
    if (has_flag(self, AGENT_QUEUED) && is_near_point(self->goal, target->point, 2 * self->radius))
        return;
    bool is_under_way = self->state == WALK_GOING;
    if (is_under_way && !has_flag(self, AGENT_QUEUED) && !has_strayed(tick, target)) {
        if (self->path) return;
        self->goal = self->corner = target->point;
        self->goal_height = target->height;
        return;
    }
    self->goal = target->point;
    self->goal_height = target->height;
    set_flag(self, AGENT_NEEDS_PATH, true);
    if (!is_under_way) self->state = WALK_WAITING;
}

static bool can_reach_building(const tree_context *tick, const target_disc *target) {
    map_reader reader;
    reader_open_floor(&reader, tick->worker->reader.map,
                      floor_at(tick->worker, target->point, target->height));
    for (int direction = 0; direction < DIRECTIONS; direction++) {
        vec way = vec_unit((vec){(float)DX[direction], (float)DY[direction]});
        target_disc beside = *target;
        if (!nav_building_edge(&reader, target->point, way, &beside.point)) continue;
        beside.point = point_plus(beside.point, way, 0.01f);
        if (nav_is_reachable(tick, &beside, 0)) return true;
    }
    return false;
}

// The way to a building ends as near to it as the agent can get, which may not be near enough.
static nav_node_status pursue(tree_context *tick, unsigned at, const target_disc *target,
                              bool is_building) {
    agent *self = tick->self;
    self->quarry = target->id;
    self->goal_velocity = target->velocity;
    set_flag(self, AGENT_HAS_QUARRY, target->is_agent);
    set_flag(self, AGENT_PARTIAL, is_building);
    if (is_as_near_as_fits(tick, target) && !nav_heads_for_building(tick->worker, self)) {
        nav_point edge;
        if (!is_building ||
            (nav_building_edge(&tick->worker->reader, target->point,
                               vec_unit(vec_between(target->point, self->position)), &edge) &&
             is_near(self, edge, self->radius + 1.5) && is_within(tick, target, INFINITY)))
            return NAV_NODE_SUCCEEDED;
        nav_agent_fail_path(self);
    }
    keep_up(tick, target);
    return watch_walk(tick, at);
}

nav_node_status nav_node_chase(tree_context *tick, unsigned at) {
    agent *self = tick->self;
    map_reader *reader = &tick->worker->reader;
    target_disc target;
    if (!nav_find_target(tick, at, &target)) return NAV_NODE_FAILED;
    double touch = 1.2 * (self->radius + target.radius) + 0.05;
    double distance = MAX(tick->targets_by_op[at].distance, touch);
    bool is_building = !target.is_agent && is_on_wall(tick, &target);
    if (is_within(tick, &target, distance) ||
        (is_building && nav_touches_building(reader, self->position, touch, target.point) &&
         is_within(tick, &target, INFINITY))) {
        if (self->order == ORDER_NONE) set_flag(self, AGENT_ENGAGED, true);
        return NAV_NODE_SUCCEEDED;
    }
    if (tick->state->ordering_op != at) {
        if (failed_recently(tick, at) || !(nav_is_reachable(tick, &target, distance) ||
                                           (is_building && can_reach_building(tick, &target))))
            return NAV_NODE_FAILED;
        send_to(tick, at, ORDER_CHASE, &target);
    }
    self->within = (float)MIN(distance * 0.95, (double)NAV_MAX_SIDE);
    return pursue(tick, at, &target, is_building);
}

// Fleeing

nav_node_status nav_node_flee(tree_context *tick, unsigned at) {
    agent *self = tick->self;
    target_disc threat;
    if (!nav_find_target(tick, at, &threat)) return NAV_NODE_FAILED;
    double distance = tick->targets_by_op[at].distance;
    if (distance > 0 && !is_within(tick, &threat, distance)) return NAV_NODE_SUCCEEDED;
    if (tick->state->ordering_op != at || self->plan_delay == 0) {
        float stride =
            MIN(MAX(FLEE_SECONDS * self->max_speed, 4 * (float)self->radius + 2), (float)CHUNK);
        const profile_map *map = tick->worker->reader.map;
        give_order(tick, at, ORDER_FLEE, nav_find_refuge(map, self, threat.point, stride));
        self->goal_height =
            nav_height_after(tick->worker->step->grid, self->floor, self->position, self->goal);
        nav_agent_start_walk(self, NULL, 0);
        self->plan_delay = RETHINK_SECONDS;
        spend(tick->worker->search, 10000);
    }
    return keep_running(tick, at);
}
