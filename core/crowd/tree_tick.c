// Ticks one agent's tree.
#include "analysis/reachability.h"
#include "crowd/steering.h"
#include "crowd/walls.h"

static const float RETRY_SECONDS = 1; // a walk that found no path fails at once for this long

typedef struct {
    step_worker *worker;
    agent *self;
    tree_state *state;
    const tree_op *ops;
    const node_targets *targets_by_op;
    uint16_t running; // as of this tick; `state` still has that of the tick before
} tree_context;

typedef struct {
    nav_point point;
    double radius;
} target_disc;

// Targets

// Others are seen as they were after the tick before, since their copies are being written.
static bool find_agent(const tree_context *tick, double id, target_disc *found) {
    const nav_crowd *crowd = tick->worker->step->before;
    if (!(id >= 0 && id <= UINT32_MAX)) return false;
    size_t index = nav_crowd_find(crowd, crowd->count, (uint32_t)id);
    if (index == crowd->count) return false;
    *found = (target_disc){crowd->agents[index].position, crowd->agents[index].radius};
    return true;
}

static bool find_in_group(const tree_context *tick, uint32_t groups, target_disc *found) {
    point_match match;
    point_query query = {tick->self->position, INFINITY, groups, 1, &match, 0, 0};
    nav_point_index_find(tick->worker->step->crowd->targets, &query);
    spend(tick->worker->search, query.effort);
    if (query.count) *found = (target_disc){match.entry->point, 0};
    return query.count;
}

ALWAYS_INLINE bool find_target(const tree_context *tick, unsigned at, target_disc *found) {
    const tree_op *op = &tick->ops[at];
    const double *values = tick->state->values;
    switch (op->node->target.kind) {
    case NAV_MARK_AGENT: return find_agent(tick, op->node->target.number, found);
    case NAV_MARK_AGENT_KEY: return find_agent(tick, values[op->x_slot], found);
    case NAV_MARK_POINT_KEYS:
        *found =
            (target_disc){point_of_place(tick->worker->step->grid,
                                         nav_place_point(values[op->x_slot], values[op->y_slot])),
                          0};
        return true;
    case NAV_MARK_GROUP: return find_in_group(tick, op->node->target.number, found);
    default:
        *found = (target_disc){tick->targets_by_op[at].point, 0};
        return tick->targets_by_op[at].exists;
    }
}

// Conditions

static bool is_within(const tree_context *tick, nav_point point, double distance) {
    return squared_distance(tick->self->position, point) <= distance * distance;
}

static bool compare(double left, nav_comparison comparison, double right) {
    // For each comparison, a bit for less, equal and greater.
    static const uint8_t accepted[] = {2, 5, 1, 3, 4, 6};
    return accepted[comparison] >> ((left >= right) + (left > right)) & 1;
}

static bool is_in_sight(const tree_context *tick, nav_point point, double distance) {
    if (distance > 0 && !is_within(tick, point, distance)) return false;
    grid_body eye = nav_body_create(tick->worker->step->grid, 0, 0);
    tick->worker->search->spent += cast_effort(&eye, tick->self->position, point);
    return nav_is_clear(&tick->worker->reader, &eye, tick->self->position, point);
}

// A cell alone if the body stands there, or else with those up to `slack` away.
static box stands_near(grid_view *view, nav_cell cell, int32_t slack) {
    return box_grown(box_of_cell(cell), view_stands(view, cell) ? 0 : slack);
}

// `wanted` if one of those cells is in that region; or with 0, the first region among them.
static uint32_t region_near(grid_view *view, nav_point point, int32_t slack, uint32_t wanted) {
    box area = stands_near(view, cell_holding(point), slack);
    for (size_t i = 0; i < box_area(area); i++) {
        uint32_t region = nav_region_at(view, box_cell(area, i));
        if (region && (!wanted || region == wanted)) return region;
    }
    return 0;
}

// `within` counts only for a point on a wall.
static bool is_reachable(const tree_context *tick, nav_point point, double within) {
    grid_view *view = nav_worker_view(tick->worker, tick->self);
    bool is_open = read_cost(&tick->worker->reader, cell_holding(point)) > 0;
    double slack = is_open ? tick->self->radius + 1 : MIN(within, 8.0);
    uint32_t own = region_near(view, tick->self->position, 1, 0);
    return own && region_near(view, point, (int32_t)slack, own) == own;
}

static void flood_back(nav_search *search, nav_cell goal, int32_t slack) {
    reachability flood = {.backward = true};
    nav_view_rewind(search_view(search));
    box near = stands_near(search_view(search), goal, slack);
    for (size_t i = 0; i < box_area(near); i++)
        if (view_stands(search_view(search), box_cell(near, i)))
            nav_reach_seed(search_view(search), &flood, box_cell(near, i));
    while (nav_reach_step(search, &flood) == NAV_PENDING && !search->out_of_memory) continue;
}

// Where moves may be one-way, a shared region is not enough, so this floods back from the point.
// Agents that come one after another with the same target share the flood.
static bool has_way_to(const tree_context *tick, nav_point point) {
    step_worker *worker = tick->worker;
    if (!is_reachable(tick, point, 0)) return false;
    if (!is_directed(worker->reader.map)) return true;
    grid_view *view = nav_worker_view(worker, tick->self);
    if (!worker->has_flood || !same_cell(worker->flooded, cell_holding(point))) {
        worker->flooded = cell_holding(point);
        worker->has_flood = true;
        flood_back(worker->search, worker->flooded, (int32_t)tick->self->radius + 1);
    }
    box near = stands_near(view, cell_of(tick->self), 1);
    for (size_t i = 0; i < box_area(near); i++)
        if (is_reached(view, box_cell(near, i))) return true;
    return false;
}

// Actions

static nav_node_status status_of(bool succeeded) {
    return succeeded ? NAV_NODE_SUCCEEDED : NAV_NODE_FAILED;
}

static nav_node_status keep_running(tree_context *tick, unsigned at) {
    tick->running = (uint16_t)at;
    return NAV_NODE_RUNNING;
}

static void give_order(tree_context *tick, unsigned at, order_kind order, nav_point goal) {
    nav_agent_order(tick->self, order, goal);
    tick->state->ordering_op = (uint16_t)(order == ORDER_NONE ? NO_OP : at);
}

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

static nav_node_status move_to(tree_context *tick, unsigned at) {
    bool is_own = tick->state->ordering_op == at;
    if (is_own && tick->state->running == at) return watch_walk(tick, at);
    target_disc target;
    if (!find_target(tick, at, &target)) return NAV_NODE_FAILED;
    if (!is_own || !same_point(target.point, tick->self->goal)) {
        if (failed_recently(tick, at) || !is_reachable(tick, target.point, 0))
            return NAV_NODE_FAILED;
        give_order(tick, at, ORDER_MOVE, target.point);
    }
    return watch_walk(tick, at);
}

static nav_node_status follow(tree_context *tick, unsigned at) {
    if (!tick->targets_by_op[at].exists) return NAV_NODE_FAILED;
    if (tick->state->ordering_op != at) {
        if (failed_recently(tick, at)) return NAV_NODE_FAILED;
        give_order(tick, at, ORDER_FOLLOW, tick->self->position);
        set_flag(tick->self, AGENT_NEEDS_FIELD, true);
    }
    return watch_walk(tick, at);
}

// A chaser keeps its path until the target has strayed by a good share of the distance.
static bool has_strayed(const agent *self, nav_point target) {
    return squared_distance(self->goal, target) > squared_distance(self->position, target) / 64;
}

// A target may stand nearer to a wall than the chaser can. Being crowded out does not count.
static bool is_as_near_as_fits(const tree_context *tick, nav_point target) {
    const agent *self = tick->self;
    return self->state == WALK_ARRIVED && !has_strayed(self, target) &&
           is_within(tick, self->corner, MAX(self->radius / 2, 0.1));
}

static void keep_up(agent *self, nav_point target) {
    bool is_under_way = self->state == WALK_GOING;
    if (self->state == WALK_NO_PATH) return;
    if (is_under_way && !has_strayed(self, target)) return;
    self->goal = target;
    set_flag(self, AGENT_NEEDS_PATH, true);
    if (!is_under_way) self->state = WALK_WAITING;
}

static nav_node_status chase(tree_context *tick, unsigned at) {
    agent *self = tick->self;
    target_disc target;
    if (!find_target(tick, at, &target)) return NAV_NODE_FAILED;
    double distance =
        MAX(tick->targets_by_op[at].distance, 1.2 * (self->radius + target.radius) + 0.05);
    if (is_within(tick, target.point, distance)) return NAV_NODE_SUCCEEDED;
    if (tick->state->ordering_op != at) {
        if (failed_recently(tick, at) || !is_reachable(tick, target.point, distance))
            return NAV_NODE_FAILED;
        give_order(tick, at, ORDER_CHASE, target.point);
        self->within = (float)MIN(distance * 0.95, (double)NAV_MAX_SIDE);
    }
    if (is_as_near_as_fits(tick, target.point)) return NAV_NODE_SUCCEEDED;
    keep_up(self, target.point);
    return watch_walk(tick, at);
}

static nav_node_status wait_for(tree_context *tick, unsigned at, double seconds) {
    tree_state *state = tick->state;
    // Time counts from the tick that began the wait. Another wait may be running until this one is.
    double waited = state->running == at ? state->waited + tick->worker->step->input.dt : 0;
    if (waited >= seconds * (1 - 1e-9)) return NAV_NODE_SUCCEEDED;
    state->waited = waited;
    return keep_running(tick, at);
}

static nav_node_status emit(tree_context *tick, unsigned at) {
    tree_state *state = tick->state;
    if (state->running != at) {
        state->emitted |= bit(tick->ops[at].slot);
        if (!tick->ops[at].node->wait) return NAV_NODE_SUCCEEDED;
        state->outcome = NAV_NODE_RUNNING;
    }
    return state->outcome == NAV_NODE_RUNNING ? keep_running(tick, at)
                                              : (nav_node_status)state->outcome;
}

static nav_node_status call_back(tree_context *tick, unsigned at) {
    const nav_step *step = tick->worker->step;
    const nav_node *node = tick->ops[at].node;
    nav_tick given = {tick->self->id, to_world(step->grid, tick->self->position), step->input.dt,
                      tick->state->running == at, tick->state->values};
    nav_node_status status = node->callback(node->context, &given);
    return status == NAV_NODE_RUNNING ? keep_running(tick, at)
                                      : status_of(status == NAV_NODE_SUCCEEDED);
}

// Branches

static nav_node_status tick_branch(tree_context *tick, unsigned at);

ALWAYS_INLINE nav_node_status tick_op(tree_context *tick, unsigned at) {
    const tree_op *op = &tick->ops[at];
    double *values = tick->state->values, distance = tick->targets_by_op[at].distance;
    target_disc target;
    switch (op->kind) {
    case NAV_NODE_COMPARE:
        return status_of(compare(values[op->slot], op->node->comparison, op->node->value));
    case NAV_NODE_WITHIN:
        return status_of(find_target(tick, at, &target) && is_within(tick, target.point, distance));
    case NAV_NODE_IN_SIGHT:
        return status_of(find_target(tick, at, &target) &&
                         is_in_sight(tick, target.point, distance));
    case NAV_NODE_REACHABLE:
        return status_of(find_target(tick, at, &target) && has_way_to(tick, target.point));
    case NAV_NODE_ARRIVED: return status_of(tick->self->state == WALK_ARRIVED);
    case NAV_NODE_WAIT: return wait_for(tick, at, op->node->seconds);
    case NAV_NODE_MOVE_TO: return move_to(tick, at);
    case NAV_NODE_FOLLOW: return follow(tick, at);
    case NAV_NODE_CHASE: return chase(tick, at);
    case NAV_NODE_STOP:
        give_order(tick, at, ORDER_NONE, tick->self->position);
        return NAV_NODE_SUCCEEDED;
    case NAV_NODE_SET: values[op->slot] = op->node->value; return NAV_NODE_SUCCEEDED;
    case NAV_NODE_EMIT: return emit(tick, at);
    case NAV_NODE_CALLBACK: return call_back(tick, at);
    default: return tick_branch(tick, at);
    }
}

static nav_node_status tick_branch(tree_context *tick, unsigned at) {
    const tree_op *ops = tick->ops;
    unsigned kind = ops[at].kind, end = ops[at].end, child = at + 1, running = tick->state->running;
    if (kind == NAV_NODE_SEQUENCE_WITH_MEMORY && running < end)
        while (ops[child].end <= running) child = ops[child].end;
    nav_node_status goes_on = kind == NAV_NODE_SELECTOR ? NAV_NODE_FAILED : NAV_NODE_SUCCEEDED,
                    status = goes_on;
    for (; child < end && status == goes_on; child = ops[child].end) status = tick_op(tick, child);
    if (kind != NAV_NODE_INVERT || status == NAV_NODE_RUNNING) return status;
    return status_of(status == NAV_NODE_FAILED);
}

static nav_node_status tick_root(tree_context *tick) {
    return tick->ops->kind <= NAV_NODE_INVERT ? tick_branch(tick, 0) : tick_op(tick, 0);
}

void nav_tick_tree(step_worker *worker, size_t index) {
    const nav_step *step = worker->step;
    agent *self = &step->crowd->agents[index];
    tree_state *state = tree_state_at(step->crowd, index);
    const nav_behaviour *behaviour = tree_of(step->crowd, self);
    tree_context tick = {worker, self, state, behaviour->ops, step->targets_by_op[self->tree - 1],
                         NO_OP};
    if (state->retry_delay > 0 && (state->retry_delay -= (float)step->input.dt) <= 0)
        memset(state->failed_walks, 0, sizeof state->failed_walks);
    tick_root(&tick);
    state->running = tick.running;
    bool is_abandoned = state->ordering_op != NO_OP && state->ordering_op != tick.running;
    if (is_abandoned && self->state != WALK_ARRIVED)
        give_order(&tick, 0, ORDER_NONE, self->position);
    spend(worker->search, 4 * (int64_t)behaviour->op_count);
}
