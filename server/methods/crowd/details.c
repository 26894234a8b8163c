// What GetCrowd's `details` says of an agent.
#include "methods/crowd/crowds.h"

typedef Navd__V1__AgentDetails details_message;

_Static_assert((int)NAVD__V1__AGENT_DETAILS__ORDER__FLEE == NAV_ORDER_FLEE &&
                   (int)NAVD__V1__AGENT_DETAILS__STATE__QUEUED == NAV_AGENT_QUEUED,
               "the schema numbers the orders and states as core does");

static void write_traits(task *t, const nav_agent_details *details, details_message *out) {
    out->order = (Navd__V1__AgentDetails__Order)details->order;
    out->state = (Navd__V1__AgentDetails__State)details->state;
    out->remaining = details->remaining;
    out->active = details->active;
    out->profile = copy_text(t, details->profile);
    out->max_speed = (float)details->max_speed;
    out->max_accel = (float)details->max_accel;
    out->mass = (float)details->mass;
    out->team = details->team;
    out->ignore_teams = details->ignore_teams;
    if (details->node >= 0) SET_OPTIONAL(out, node, (uint32_t)details->node);
    if (details->node_name) SET_OPTIONAL(out, node_name, copy_text(t, details->node_name));
}

static bool write_goal(task *t, const nav_agent_details *details, details_message *out) {
    nav_order order = details->order;
    if (order != NAV_ORDER_MOVE_TO && order != NAV_ORDER_CHASE && order != NAV_ORDER_FLEE)
        return true;
    if (!(out->goal = message_create(t->arena, &navd__v1__point__descriptor))) return false;
    out->goal->x = details->goal.x;
    out->goal->y = details->goal.y;
    return true;
}

int64_t write_details(task *t, const nav_crowd *crowd, size_t index, Navd__V1__Crowd *out) {
    nav_agent_details details = nav_crowd_details(crowd, index);
    details_message *next = message_create(t->arena, &navd__v1__agent_details__descriptor);
    if (!next || !write_goal(t, &details, next)) return fail_memory(&t->error);
    out->details[out->n_details++] = next;
    next->id = nav_crowd_agent(crowd, index).id;
    write_traits(t, &details, next);
    next->path = task_allocate(t, 2 * details.point_count, sizeof *next->path);
    for (size_t i = 0; next->path && i < details.point_count; i++) {
        nav_point point = nav_crowd_waypoint(crowd, index, i);
        next->path[next->n_path++] = point.x;
        next->path[next->n_path++] = point.y;
    }
    return 200 + 10 * (int64_t)details.point_count;
}
