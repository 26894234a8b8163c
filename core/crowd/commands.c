// Applies a step's commands to its copy of the crowd.
#include "crowd/step.h"
#include "moves/grid_task.h"

#include <float.h>

static void reset(nav_crowd *crowd, agent *self) {
    nav_agent_order(self, ORDER_NONE, self->position);
    if (!self->tree) return;
    tree_state *state = memset(tree_state_of(crowd, self), 0, crowd->tree_state_size);
    state->running = state->ordering_op = NO_OP;
}

static nav_result give_tree(step_worker *worker, agent *self, const nav_behaviour *behaviour) {
    nav_crowd *crowd = worker->step->crowd;
    for (size_t i = 0; behaviour && grid_floors(crowd->grid) && i < behaviour->node_count; i++)
        if (behaviour->nodes[i].eye.has_height)
            return nav_refuse_floors(worker->search, crowd->grid, "tree: eyeHeight");
    size_t at = 0;
    while (at < crowd->tree_count && crowd->trees[at] != behaviour) at++;
    if (behaviour && at == crowd->tree_count) {
        for (at = 0; at < crowd->tree_count && crowd->trees[at];) at++;
        if (at == NAV_MAX_CROWD_TREES)
            return nav_fail(worker->search, NAV_INVALID, "tree is one too many; a crowd may run %d",
                            NAV_MAX_CROWD_TREES);
        crowd->trees[at] = retain(behaviour);
        crowd->tree_count = MAX(crowd->tree_count, at + 1);
    }
    self->tree = behaviour ? (uint8_t)(at + 1) : 0;
    reset(crowd, self);
    return NAV_OK;
}

static nav_result set_rate(step_worker *worker, const char *name, double given, bool may_be_zero,
                           float *rate) {
    double size = worker->step->grid->def.cell_size;
    TRY(nav_check_range(worker->search, name, given, 0, NAV_MAX_SPEED * size));
    if (given == 0 && !may_be_zero)
        return nav_fail(worker->search, NAV_INVALID, "%s is 0; it must be more", name);
    *rate = (float)(given / size);
    return NAV_OK;
}

static nav_result set_profile(step_worker *worker, agent *self, const char *name) {
    int profile = nav_find_profile(worker->step->grid, name);
    if (profile < 0)
        return nav_fail(worker->search, NAV_NOT_FOUND,
                        "profile is \"%.128s\", which no edit of this grid has made", name);
    self->profile = (uint16_t)profile;
    return NAV_OK;
}

static nav_result set_radius(step_worker *worker, agent *self, double radius) {
    double size = worker->step->grid->def.cell_size;
    TRY(nav_check_range(worker->search, "radius", radius, 0, NAV_MAX_BODY_CELLS * size));
    self->radius = radius / size;
    if (!has_flag(self, AGENT_OWN_MASS)) self->mass = nav_default_mass(self, size);
    return NAV_OK;
}

static nav_result set_body(step_worker *worker, agent *self, nav_body given) {
    if (given.size)
        return nav_fail(worker->search, NAV_INVALID, "agentSize is set; an agent is a disc");
    TRY(set_profile(worker, self, given.profile));
    return set_radius(worker, self,
                      given.has_radius ? given.radius : worker->step->grid->def.radius);
}

static nav_result set_mass(step_worker *worker, agent *self, double mass) {
    if (mass != 0) TRY(nav_check_range(worker->search, "mass", mass, NAV_MIN_MASS, NAV_MAX_MASS));
    set_flag(self, AGENT_OWN_MASS, mass != 0);
    self->mass =
        mass != 0 ? (float)mass : nav_default_mass(self, worker->step->grid->def.cell_size);
    return NAV_OK;
}

static nav_result set_team(step_worker *worker, agent *self, uint32_t team) {
    TRY(nav_check_range(worker->search, "team", team, 0, NAV_MAX_TEAM));
    self->team = (uint8_t)team;
    return NAV_OK;
}

static nav_result add(step_worker *worker, const nav_agent_def *def) {
    nav_step *step = worker->step;
    if (nav_step_agent(step, def->id))
        return nav_fail(worker->search, NAV_INVALID, "id is %u, which an agent already has",
                        def->id);
    TRY(nav_check_place(worker->search, "at", def->at));
    agent *self = &step->crowd->agents[step->crowd->count++];
    *self = (agent){.id = def->id, .facing = {1, 0}, .flags = AGENT_PLACED | AGENT_CHANGED};
    *nav_added_entry(step, def->id) = (uint32_t)step->crowd->count;
    TRY(set_body(worker, self, def->body));
    TRY(set_rate(worker, "maxSpeed", def->max_speed, true, &self->max_speed));
    TRY(set_rate(worker, "maxAccel", def->max_accel, false, &self->max_accel));
    TRY(set_mass(worker, self, def->mass));
    TRY(set_team(worker, self, def->team));
    self->ignored_teams = def->ignore_teams;
    self->position = nav_point_for(worker, self, def->at);
    nav_set_floor(step->grid, self, place_height(def->at));
    return give_tree(worker, self, def->tree);
}

// A new body has other ways, so the agent plans again. It is pushed out if it no longer fits.
static nav_result change_body(step_worker *worker, agent *self, const nav_agent_changes *changes) {
    nav_crowd *crowd = worker->step->crowd;
    double radius = self->radius;
    int profile = self->profile;
    if (changes->profile) TRY(set_profile(worker, self, changes->profile));
    if (changes->has_radius) TRY(set_radius(worker, self, changes->radius));
    if (radius == self->radius && profile == self->profile) return NAV_OK;
    set_flag(self, AGENT_PLACED | AGENT_CHANGED, true);
    set_flag(self, AGENT_CLEAR_OF_WALLS, false);
    if (!has_destination(self)) return NAV_OK;
    if (self->state == WALK_NO_PATH && !self->field) set_flag(self, AGENT_NEEDS_PATH, true);
    if (self->state == WALK_GOING || (self->state == WALK_ARRIVED && self->field))
        nav_agent_plan_again(self);
    if (self->formation) formation_of(crowd, self)->needs_route = true;
    if (!self->field) return NAV_OK;
    field_key def = crowd->fields[self->field - 1].def;
    set_flag(self, AGENT_HAS_CORNER, false);
    return nav_order_follow(worker, self, def.kind == FIELD_NAMED ? def.name : NULL, def.group);
}

static nav_result configure(step_worker *worker, agent *self, const nav_agent_changes *changes) {
    self->cruise = 0;
    if (changes->has_active) set_flag(self, AGENT_INACTIVE, !changes->active);
    if (changes->has_max_speed)
        TRY(set_rate(worker, "maxSpeed", changes->max_speed, true, &self->max_speed));
    if (changes->has_max_accel)
        TRY(set_rate(worker, "maxAccel", changes->max_accel, false, &self->max_accel));
    if (changes->has_mass) TRY(set_mass(worker, self, changes->mass));
    if (changes->has_team) TRY(set_team(worker, self, changes->team));
    if (changes->has_ignore_teams) self->ignored_teams = changes->ignore_teams;
    TRY(change_body(worker, self, changes));
    return changes->has_tree ? give_tree(worker, self, changes->tree) : NAV_OK;
}

static nav_result set_value(step_worker *worker, agent *self, const char *key, double value) {
    const nav_crowd *crowd = worker->step->crowd;
    int slot = self->tree ? nav_behaviour_key(tree_of(crowd, self), key) : -1;
    if (slot < 0)
        return nav_fail(worker->search, NAV_INVALID, "key is \"%s\", but agent %u has no tree%s",
                        key, self->id, self->tree ? " that uses it" : "");
    tree_state_of(crowd, self)->values[slot] = value;
    return NAV_OK;
}

static void report(const nav_crowd *crowd, const agent *self, const char *event, bool success) {
    tree_state *state = self->tree ? tree_state_of(crowd, self) : NULL;
    if (!state || state->running == NO_OP) return;
    const tree_op *op = &tree_of(crowd, self)->ops[state->running];
    if (op->kind == NAV_NODE_EMIT && (!event || !strcmp(event, op->node->event)))
        state->outcome = success ? NAV_NODE_SUCCEEDED : NAV_NODE_FAILED;
}

static nav_result apply_to(step_worker *worker, const nav_command *command, size_t which) {
    nav_crowd *crowd = worker->step->crowd;
    agent *self = nav_step_agent(worker->step, command->ids[which]);
    if (!self)
        return nav_fail(worker->search, NAV_INVALID, "ids[%zu] is %u, which no agent has", which,
                        command->ids[which]);
    switch (command->kind) {
    case NAV_COMMAND_MOVE_TO: nav_order_move(worker, self, command); break;
    case NAV_COMMAND_FOLLOW:
        nav_give_order(crowd, self, ORDER_FOLLOW, self->position);
        return nav_order_follow(worker, self, command->follow.field, command->follow.group);
    case NAV_COMMAND_HOLD: nav_give_order(crowd, self, ORDER_HOLD, self->position); break;
    case NAV_COMMAND_STEER: nav_order_steer(worker, self, command->points[which]); break;
    case NAV_COMMAND_CONFIGURE: return configure(worker, self, &command->configure);
    case NAV_COMMAND_STOP: nav_give_order(crowd, self, ORDER_NONE, self->position); break;
    case NAV_COMMAND_SET_POSITIONS:
        nav_set_position(worker, self, command->points[which],
                         command->heights ? command->heights[which] : self->height);
        break;
    case NAV_COMMAND_SET_VALUE:
        return set_value(worker, self, command->set.key, command->set.value);
    case NAV_COMMAND_REPORT:
        report(crowd, self, command->report.event, command->report.success);
        break;
    case NAV_COMMAND_RESET: reset(crowd, self); break;
    default: set_flag(self, AGENT_REMOVED, true); worker->step->removed++;
    }
    return NAV_OK;
}

static nav_result check_command(step_worker *worker, const nav_command *command) {
    nav_search *search = worker->search;
    switch (command->kind) {
    case NAV_COMMAND_MOVE_TO: return nav_check_move(worker, command);
    case NAV_COMMAND_STEER:
        return nav_check_points(search, "velocities", command->points, command->id_count);
    case NAV_COMMAND_FOLLOW:
        TRY(nav_check_followed(search, command->follow.field, command->follow.group));
        if (!command->follow.field || nav_step_field(worker->step, command->follow.field))
            return NAV_OK;
        return nav_fail(search, NAV_NOT_FOUND, "field is \"%s\", but the grid has no such field",
                        command->follow.field);
    case NAV_COMMAND_SET_POSITIONS:
        return nav_check_points(search, "points", command->points, command->id_count);
    case NAV_COMMAND_SET_VALUE:
        TRY(nav_check_name(search, "key", command->set.key));
        return nav_check_range(search, "value", command->set.value, -DBL_MAX, DBL_MAX);
    default: return NAV_OK;
    }
}

static nav_result apply(step_worker *worker, const nav_command *command) {
    if (command->kind == NAV_COMMAND_ADD) return add(worker, &command->add);
    TRY(check_command(worker, command));
    for (size_t i = 0; i < command->id_count; i++) TRY(apply_to(worker, command, i));
    spend(worker->search, 40 * (int64_t)command->id_count);
    return command->kind == NAV_COMMAND_MOVE_TO ? nav_order_group(worker, command) : NAV_OK;
}

nav_result nav_apply_command(step_worker *worker, size_t index) {
    static const char *const names[] = {"add",    "moveTo", "follow",       "configure",
                                        "stop",   "remove", "setPositions", "setValue",
                                        "report", "reset",  "hold",         "steer"};
    const nav_command *command = &worker->step->input.commands[index];
    if ((unsigned)command->kind > NAV_COMMAND_STEER)
        return nav_fail(worker->search, NAV_INVALID,
                        "commands[%zu].kind is %d, which is no command", index, (int)command->kind);
    nav_result result = apply(worker, command);
    if (result != NAV_OK && result != NAV_NO_MEMORY)
        nav_blame(worker->search, "commands[%zu].%s", index, names[command->kind]);
    return result;
}
