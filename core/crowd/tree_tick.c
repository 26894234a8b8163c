// Ticks one agent's tree.
#include "crowd/tree.h"

static bool compare(double left, nav_comparison comparison, double right) {
    // For each comparison, a bit for less, equal and greater.
    static const uint8_t accepted[] = {2, 5, 1, 3, 4, 6};
    return accepted[comparison] >> ((left >= right) + (left > right)) & 1;
}

static nav_node_status status_of(bool succeeded) {
    return succeeded ? NAV_NODE_SUCCEEDED : NAV_NODE_FAILED;
}

static nav_node_status wait_for(tree_context *tick, unsigned at, double seconds) {
    tree_state *state = tick->state;
    // Time counts from the tick that began the wait. Another wait may be running until this one is.
    double waited = state->running == at ? state->waited + tick->worker->step->input.dt : 0;
    if (waited >= seconds * (1 - 1e-9)) return NAV_NODE_SUCCEEDED;
    state->waited = waited;
    return keep_running(tick, at);
}

static bool note_emit_target(tree_context *tick, unsigned at) {
    target_disc target;
    if (!nav_find_target(tick, at, &target)) return false;
    const nav_behaviour *behaviour = tree_of(tick->worker->step->crowd, tick->self);
    tick->state->values[emit_target_slot(behaviour, tick->ops[at].slot)] =
        target.is_agent ? (double)target.id : -1;
    return true;
}

static nav_node_status emit(tree_context *tick, unsigned at) {
    tree_state *state = tick->state;
    if (state->running != at) {
        if (tick->ops[at].node->target.kind && !note_emit_target(tick, at)) return NAV_NODE_FAILED;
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
        return status_of(nav_find_target(tick, at, &target) && is_within(tick, &target, distance));
    case NAV_NODE_IN_SIGHT:
        return status_of(nav_find_target(tick, at, &target) &&
                         nav_is_in_sight(tick, &tick->ops[at].node->eye, &target, distance));
    case NAV_NODE_REACHABLE:
        return status_of(nav_find_target(tick, at, &target) && nav_has_way_to(tick, &target));
    case NAV_NODE_ARRIVED: return status_of(tick->self->state == WALK_ARRIVED);
    case NAV_NODE_WAIT: return wait_for(tick, at, op->node->seconds);
    case NAV_NODE_MOVE_TO: return nav_node_move_to(tick, at);
    case NAV_NODE_FOLLOW: return nav_node_follow(tick, at);
    case NAV_NODE_CHASE: return nav_node_chase(tick, at);
    case NAV_NODE_FLEE: return nav_node_flee(tick, at);
    case NAV_NODE_HOLD:
        if (tick->self->order != ORDER_HOLD) give_order(tick, at, ORDER_HOLD, tick->self->position);
        return NAV_NODE_SUCCEEDED;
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
    tree_context tick = {.worker = worker,
                         .self = self,
                         .state = state,
                         .ops = behaviour->ops,
                         .targets_by_op = step->targets_by_op[self->tree - 1],
                         .running = NO_OP};
    if (state->retry_delay > 0 && (state->retry_delay -= (float)step->input.dt) <= 0)
        memset(state->failed_walks, 0, sizeof state->failed_walks);
    tick_root(&tick);
    state->running = tick.running;
    bool is_abandoned = state->ordering_op != NO_OP && state->ordering_op != tick.running;
    if (is_abandoned && self->state != WALK_ARRIVED) {
        bool was_chasing = self->order == ORDER_CHASE;
        give_order(&tick, 0, ORDER_NONE, self->position);
        set_flag(self, AGENT_ENGAGED, was_chasing);
    }
    spend(worker->search, 4 * (int64_t)behaviour->op_count);
}
