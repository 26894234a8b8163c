#include "steering/agent.h"

float nav_default_mass(const agent *self, double cell_size) {
    double radius = wall_radius(self) * cell_size;
    return (float)MIN(MAX(radius * radius, NAV_MIN_MASS), NAV_MAX_MASS);
}

void nav_agent_start_walk(agent *self, const corridor *path, uint32_t leg) {
    release(self->path);
    self->path = path;
    self->leg = leg;
    self->cruise = 0;
    self->state = WALK_GOING;
    self->least_remaining = INFINITY;
    set_flag(self,
             AGENT_NEEDS_PATH | AGENT_HAS_CORNER | AGENT_LAST_LEG | AGENT_KEEPS_PLACE |
                 AGENT_PLANS_ALONE | AGENT_MAY_SHORTEN | AGENT_QUEUED,
             false);
}

void nav_agent_order(agent *self, order_kind order, nav_point goal) {
    nav_agent_start_walk(self, NULL, 0);
    self->order = (uint8_t)order;
    self->state = has_destination(self) ? WALK_WAITING : WALK_IDLE;
    self->goal = goal;
    set_flag(self, AGENT_GOES_FIRST, vec_dot(vec_between(self->position, goal), SLANT) > 0);
    self->field = 0;
    leave_formation(self);
    self->skirt_side = 0;
    self->turn = (corner_turn){0};
    self->yield_time = self->veer = self->within = self->snap = self->stall_time =
        self->plan_delay = 0;
    self->goal_velocity = self->offset = self->approach = self->final_facing = (vec){0};
    set_flag(self,
             AGENT_ANNOUNCED | AGENT_STUCK | AGENT_NEEDS_FIELD | AGENT_PARTIAL | AGENT_DETOURING |
                 AGENT_HAS_QUARRY | AGENT_ENGAGED,
             false);
}

void nav_agent_fail_path(agent *self) {
    if (self->state != WALK_NO_PATH) raise_event(self, NAV_EVENT_NO_PATH);
    nav_agent_start_walk(self, NULL, 0);
    leave_formation(self);
    self->state = WALK_NO_PATH;
    self->stall_time = 0;
}

void nav_agent_plan_again(agent *self) {
    nav_agent_start_walk(self, NULL, 0);
    self->state = WALK_WAITING;
    set_flag(self, AGENT_DETOURING, false);
}
