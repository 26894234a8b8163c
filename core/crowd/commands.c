// The first stages of a step: check it, copy the crowd, and apply the commands to the copy. New
// agents go at the end and removed ones are marked, until the last command is done.
#include "crowd/step.h"
#include "moves/grid_task.h"

#include <float.h>
#include <inttypes.h>
#include <stdlib.h>

// Group orders leave the other entries for `follow`, which cannot fall back on paths.
enum { MAX_PLACE_FIELDS = 64 };

static const double SHORTEST_DT = 1e-6;

// Copying

static nav_result check_input(nav_search *search, const nav_step *step) {
    const nav_grid_def *was = &step->before->grid->def, *is = &step->grid->def;
    if (step->input.tick != step->before->tick + 1)
        return nav_fail(search, NAV_INVALID, "tick is %" PRIu64 "; the next tick is %" PRIu64,
                        step->input.tick, step->before->tick + 1);
    if (was->cell_size != is->cell_size || !same_point(was->origin, is->origin))
        return nav_fail(search, NAV_INVALID, "the grid's cellSize or origin is not the crowd's");
    if (step->grid->profile_count < step->before->grid->profile_count)
        return nav_fail(search, NAV_INVALID, "the grid has fewer profiles than the crowd's");
    return nav_check_range(search, "dt", step->input.dt, SHORTEST_DT, NAV_MAX_DT);
}

static const nav_behaviour *tree_given(const nav_command *command) {
    if (command->kind == NAV_COMMAND_ADD) return command->add.tree;
    bool is_given = command->kind == NAV_COMMAND_CONFIGURE && command->configure.has_tree;
    return is_given ? command->configure.tree : NULL;
}

static bool copy_tables(nav_crowd *crowd, const nav_crowd *before) {
    for (; crowd->tree_count < before->tree_count; crowd->tree_count++)
        crowd->trees[crowd->tree_count] = retain(before->trees[crowd->tree_count]);
    if (!before->field_count) return true;
    crowd->fields = nav_alloc(crowd->grid->memory, before->field_count * sizeof *crowd->fields);
    for (; crowd->fields && crowd->field_count < before->field_count; crowd->field_count++)
        retain((crowd->fields[crowd->field_count] = before->fields[crowd->field_count]).field);
    return crowd->fields;
}

static bool make_room(nav_step *step) {
    size_t adds = 0, state_bytes = step->before->tree_state_size;
    for (size_t i = 0; i < step->input.command_count; i++) {
        adds += step->input.commands[i].kind == NAV_COMMAND_ADD;
        state_bytes = MAX(state_bytes, tree_state_size(tree_given(&step->input.commands[i])));
    }
    if (adds) {
        step->added_mask = bit(highest_bit(adds) + 2) - 1;
        step->added = arena_take_zeroed(&step->scratch, (step->added_mask + 1) * sizeof(uint32_t));
    }
    return !step->out_of_memory &&
           nav_crowd_reserve(step->crowd, step->before->count + adds, state_bytes);
}

nav_result nav_commands_start(step_worker *worker) {
    nav_step *step = worker->step;
    TRY(check_input(worker->search, step));
    step->crowd = nav_crowd_create(step->grid, &step->before->def);
    if (!step->crowd || !make_room(step) || !copy_tables(step->crowd, step->before))
        return NAV_NO_MEMORY;
    step->crowd->tick = step->input.tick;
    step->crowd->next_to_plan = step->before->next_to_plan;
    return NAV_OK;
}

nav_result nav_copy_agent(step_worker *worker, size_t index) {
    const nav_crowd *before = worker->step->before;
    nav_crowd *crowd = worker->step->crowd;
    agent *self = &crowd->agents[crowd->count++];
    *self = before->agents[index];
    retain(self->path);
    self->events = 0;
    self->link = NULL;
    set_flag(self, AGENT_CHANGED, false);
    if (!self->tree) return NAV_OK;
    memcpy(tree_state_at(crowd, index), tree_state_at(before, index), before->tree_state_size);
    tree_state_at(crowd, index)->emitted = 0;
    return NAV_OK;
}

// Finding agents

static uint32_t *added_entry(const nav_step *step, uint32_t id) {
    size_t at = mix_bits(id) & step->added_mask;
    while (step->added[at] && step->crowd->agents[step->added[at] - 1].id != id)
        at = (at + 1) & step->added_mask;
    return &step->added[at];
}

static agent *find_agent(const nav_step *step, uint32_t id) {
    size_t old = step->before->count, added = step->added ? *added_entry(step, id) : 0;
    size_t index = added ? added - 1 : nav_crowd_find(step->crowd, old, id);
    if (!added && index == old) return NULL;
    return has_flag(&step->crowd->agents[index], AGENT_REMOVED) ? NULL
                                                                : &step->crowd->agents[index];
}

static tree_state *tree_state_of(const nav_crowd *crowd, const agent *self) {
    return tree_state_at(crowd, (size_t)(self - crowd->agents));
}

// The commands

static nav_point point_of(step_worker *worker, const agent *self, nav_place place) {
    const nav_grid *grid = worker->step->grid;
    if (!place.is_cell) return kept_near(grid, from_world(grid, place.point));
    if (self->radius <= 0.5) return kept_near(grid, centre_of(place.cell));
    return kept_near(grid, view_point(nav_worker_view(worker, self), place.cell));
}

static void give_order(nav_crowd *crowd, agent *self, order_kind order, nav_point goal) {
    nav_agent_order(self, order, goal);
    if (self->tree) tree_state_of(crowd, self)->ordering_op = NO_OP;
}

static void reset(nav_crowd *crowd, agent *self) {
    nav_agent_order(self, ORDER_NONE, self->position);
    if (!self->tree) return;
    tree_state *state = memset(tree_state_of(crowd, self), 0, crowd->tree_state_size);
    state->running = state->ordering_op = NO_OP;
}

static nav_result give_tree(step_worker *worker, agent *self, const nav_behaviour *behaviour) {
    nav_crowd *crowd = worker->step->crowd;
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

static nav_result set_body(step_worker *worker, agent *self, nav_body given) {
    const nav_grid_def *def = &worker->step->grid->def;
    if (given.size)
        return nav_fail(worker->search, NAV_INVALID, "agentSize is set; an agent is a disc");
    int profile = nav_find_profile(worker->step->grid, given.profile);
    if (profile < 0)
        return nav_fail(worker->search, NAV_NOT_FOUND,
                        "profile is \"%.128s\", which no edit of this grid has made",
                        given.profile);
    self->profile = (uint8_t)profile;
    double radius = given.has_radius ? given.radius : def->radius;
    self->radius = radius / def->cell_size;
    return nav_check_range(worker->search, "radius", radius, 0,
                           NAV_MAX_BODY_CELLS * def->cell_size);
}

static nav_result add(step_worker *worker, const nav_agent_def *def) {
    nav_step *step = worker->step;
    if (find_agent(step, def->id))
        return nav_fail(worker->search, NAV_INVALID, "id is %u, which an agent already has",
                        def->id);
    TRY(nav_check_place(worker->search, "at", def->at));
    agent *self = &step->crowd->agents[step->crowd->count++];
    *self = (agent){.id = def->id, .facing = {1, 0}, .flags = AGENT_PLACED | AGENT_CHANGED};
    *added_entry(step, def->id) = (uint32_t)step->crowd->count;
    TRY(set_body(worker, self, def->body));
    TRY(set_rate(worker, "maxSpeed", def->max_speed, true, &self->max_speed));
    TRY(set_rate(worker, "maxAccel", def->max_accel, false, &self->max_accel));
    self->position = point_of(worker, self, def->at);
    return give_tree(worker, self, def->tree);
}

static void join_field(step_worker *worker, agent *self, const field_key *def, size_t limit) {
    nav_crowd *crowd = worker->step->crowd;
    self->field = nav_crowd_share_field(worker->search, crowd, def, limit);
    if (self->field) crowd->fields[self->field - 1].users++;
}

static void move_to(step_worker *worker, agent *self, const nav_command *command) {
    give_order(worker->step->crowd, self, ORDER_MOVE, point_of(worker, self, command->to));
    field_key shared = {.kind = FIELD_TO_PLACE,
                        .profile = self->profile,
                        .radius = moves_radius(self),
                        .goal = self->goal};
    if (command->id_count >= NAV_GROUP_ORDER) join_field(worker, self, &shared, MAX_PLACE_FIELDS);
}

field_key nav_followed_field(const agent *self, const char *field, uint32_t group) {
    field_key def = {.kind = field ? FIELD_NAMED : FIELD_TO_GROUP,
                     .group = group,
                     .profile = self->profile,
                     .radius = moves_radius(self)};
    if (field) memcpy(def.name, field, strlen(field) + 1);
    return def;
}

static nav_result follow(step_worker *worker, agent *self, const nav_command *command) {
    give_order(worker->step->crowd, self, ORDER_FOLLOW, self->position);
    field_key def = nav_followed_field(self, command->follow.field, command->follow.group);
    join_field(worker, self, &def, NAV_MAX_CROWD_FIELDS);
    if (self->field) return NAV_OK;
    return nav_fail(worker->search, NAV_INVALID,
                    "%s is one too many; a crowd may follow %d, counting each once for every "
                    "profile and every radius above half a cell",
                    command->follow.field ? "field" : "group", NAV_MAX_CROWD_FIELDS);
}

static nav_result configure(step_worker *worker, agent *self, const nav_agent_changes *changes) {
    if (changes->has_active) set_flag(self, AGENT_INACTIVE, !changes->active);
    if (changes->has_max_speed)
        TRY(set_rate(worker, "maxSpeed", changes->max_speed, true, &self->max_speed));
    if (changes->has_max_accel)
        TRY(set_rate(worker, "maxAccel", changes->max_accel, false, &self->max_accel));
    return changes->has_tree ? give_tree(worker, self, changes->tree) : NAV_OK;
}

// `cell` stays the one where it arrived, so many small moves count as one large one does. The slack
// is for the jostling of a game's physics.
static bool has_left_goal(const agent *self) {
    double slack = 1 + 2 * self->radius;
    return self->state == WALK_ARRIVED &&
           squared_distance(self->position, centre_of(self->cell)) > slack * slack;
}

// A walk to a place is over once it has arrived, but following is a standing order.
void nav_check_arrival(nav_crowd *crowd, agent *self) {
    if (!has_left_goal(self)) return;
    if (self->order == ORDER_FOLLOW) {
        nav_agent_start_walk(self, NULL);
        self->state = WALK_WAITING;
    } else {
        give_order(crowd, self, ORDER_NONE, self->position);
    }
}

static void set_position(step_worker *worker, agent *self, nav_point given) {
    nav_point point = point_of(worker, self, nav_place_point(given.x, given.y));
    if (same_point(point, self->position)) return;
    double stride = 2 + 2 * self->max_speed * worker->step->input.dt;
    bool is_teleport = squared_distance(point, self->position) > stride * stride;
    self->position = point;
    set_flag(self, AGENT_PLACED | AGENT_CHANGED, true);
    set_flag(self, AGENT_KEEPS_PLACE, false);
    nav_check_arrival(worker->step->crowd, self);
    if (!is_teleport) return;
    set_flag(self, AGENT_HAS_CORNER, false);
    if (self->state == WALK_GOING) self->state = WALK_WAITING;
    if (self->state == WALK_NO_PATH && !self->field) set_flag(self, AGENT_NEEDS_PATH, true);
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
    agent *self = find_agent(worker->step, command->ids[which]);
    if (!self)
        return nav_fail(worker->search, NAV_INVALID, "ids[%zu] is %u, which no agent has", which,
                        command->ids[which]);
    switch (command->kind) {
    case NAV_COMMAND_MOVE_TO: move_to(worker, self, command); break;
    case NAV_COMMAND_FOLLOW: return follow(worker, self, command);
    case NAV_COMMAND_CONFIGURE: return configure(worker, self, &command->configure);
    case NAV_COMMAND_STOP: give_order(crowd, self, ORDER_NONE, self->position); break;
    case NAV_COMMAND_SET_POSITIONS: set_position(worker, self, command->points[which]); break;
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
    case NAV_COMMAND_MOVE_TO: return nav_check_place(search, "to", command->to);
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
    return NAV_OK;
}

nav_result nav_apply_command(step_worker *worker, size_t index) {
    static const char *const names[] = {"add",    "moveTo",       "follow",   "configure", "stop",
                                        "remove", "setPositions", "setValue", "report",    "reset"};
    const nav_command *command = &worker->step->input.commands[index];
    if ((unsigned)command->kind > NAV_COMMAND_RESET)
        return nav_fail(worker->search, NAV_INVALID,
                        "commands[%zu].kind is %d, which is no command", index, (int)command->kind);
    nav_result result = apply(worker, command);
    if (result != NAV_OK)
        nav_blame(worker->search, "commands[%zu].%s", index, names[command->kind]);
    return result;
}

// Putting the agents back in order of id

static int compare_keys(const void *a, const void *b) {
    uint64_t remaining = *(const uint64_t *)a, right = *(const uint64_t *)b;
    return (remaining > right) - (remaining < right);
}

static bool is_in_order(const nav_step *step) {
    const nav_crowd *crowd = step->crowd;
    for (size_t i = MAX(step->before->count, (size_t)1); i < crowd->count; i++)
        if (crowd->agents[i - 1].id >= crowd->agents[i].id) return false;
    return !step->removed;
}

static void keep_agent(nav_crowd *crowd, const nav_crowd *mixed, size_t index) {
    const agent *self = &mixed->agents[index];
    if (has_flag(self, AGENT_REMOVED)) {
        release(self->path);
        return;
    }
    if (self->tree)
        memcpy(tree_state_at(crowd, crowd->count), tree_state_at(mixed, index),
               crowd->tree_state_size);
    crowd->agents[crowd->count++] = *self;
}

// `keys` holds the ids of the new agents, above their indexes.
static void merge(nav_crowd *crowd, const nav_crowd *mixed, uint64_t *keys, size_t added) {
    qsort(keys, added, sizeof *keys, compare_keys);
    size_t old = mixed->count - added;
    for (size_t i = 0, k = 0; i < old || k < added;) {
        bool takes_old = k == added || (i < old && mixed->agents[i].id <= keys[k] >> 32);
        keep_agent(crowd, mixed, takes_old ? i++ : (uint32_t)keys[k++]);
    }
}

static nav_result put_in_order(nav_step *step) {
    nav_crowd *crowd = step->crowd;
    size_t old = step->before->count, added = crowd->count - old;
    uint64_t *keys = arena_take(&step->scratch, (added + 1) * sizeof *keys);
    if (!keys) return NAV_NO_MEMORY;
    for (size_t i = 0; i < added; i++)
        keys[i] = (uint64_t)crowd->agents[old + i].id << 32 | (old + i);
    nav_crowd mixed = {.count = crowd->count,
                       .agents = crowd->agents,
                       .tree_states = crowd->tree_states,
                       .tree_state_size = crowd->tree_state_size};
    bool has_room = nav_crowd_reserve(crowd, mixed.count - step->removed, mixed.tree_state_size);
    crowd->count = 0;
    if (has_room) merge(crowd, &mixed, keys, added);
    for (size_t i = 0; i < mixed.count && !has_room; i++) release(mixed.agents[i].path);
    nav_free(mixed.agents);
    nav_free(mixed.tree_states);
    return has_room ? NAV_OK : NAV_NO_MEMORY;
}

nav_result nav_commands_finish(step_worker *worker) {
    nav_step *step = worker->step;
    size_t count = step->crowd->count - step->removed, limit = step->input.max_agents;
    if (!limit || limit > NAV_MAX_AGENTS) limit = NAV_MAX_AGENTS;
    if (count > limit && count > step->before->count)
        return nav_fail(worker->search, NAV_LIMIT,
                        "the crowd would have %zu agents; the limit is %zu", count, limit);
    return is_in_order(step) ? NAV_OK : put_in_order(step);
}
