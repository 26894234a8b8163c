// From a step's commands to core's.
#include "methods/crowd/crowds.h"

typedef Navd__V1__CrowdCommand command_message;

#define FOR_IDS(which, m) ((nav_command){.kind = (which), .ids = (m)->ids, .id_count = (m)->n_ids})

static const char *unless_empty(const char *given) {
    return *given ? given : NULL;
}

static bool read_tree(const name_map *trees, const char *name, const nav_behaviour **tree,
                      failure *error) {
    if (!*name || (*tree = name_map_find(trees, name))) return true;
    return check_name("tree", name, error) &&
           fail(error, CODE_NOT_FOUND, "tree is \"%s\", but the grid has no such tree", name);
}

static bool read_add(const Navd__V1__CrowdCommand__Add *given, const name_map *trees,
                     nav_command *out, failure *error) {
    *out = (nav_command){.kind = NAV_COMMAND_ADD, .add = nav_agent_defaults()};
    out->add.id = given->id;
    if (given->has_radius_case)
        out->add.body = (nav_body){.has_radius = true, .radius = given->radius};
    out->add.body.profile = given->profile;
    if (given->has_max_speed_case) out->add.max_speed = given->max_speed;
    if (given->has_max_accel_case) out->add.max_accel = given->max_accel;
    return read_place("at", given->at, &out->add.at, error) &&
           read_tree(trees, given->tree, &out->add.tree, error);
}

static bool read_configure(const Navd__V1__CrowdCommand__Configure *given, const name_map *trees,
                           nav_command *out, failure *error) {
    *out = FOR_IDS(NAV_COMMAND_CONFIGURE, given);
    out->configure = (nav_agent_changes){.has_active = given->has_active_case,
                                         .has_max_speed = given->has_max_speed_case,
                                         .has_max_accel = given->has_max_accel_case,
                                         .has_tree = given->has_tree_case,
                                         .active = given->active,
                                         .max_speed = given->max_speed,
                                         .max_accel = given->max_accel};
    return !given->has_tree_case || read_tree(trees, given->tree, &out->configure.tree, error);
}

static bool read_positions(const Navd__V1__CrowdCommand__SetPositions *given, nav_command *out,
                           failure *error) {
    size_t count;
    *out = FOR_IDS(NAV_COMMAND_SET_POSITIONS, given);
    if (given->n_points != 2 * given->n_ids)
        return fail_invalid(error, "points: has %zu numbers, but must have two for each of %zu ids",
                            given->n_points, given->n_ids);
    return read_points("points", given->points, given->n_points, &out->points, &count, error);
}

static bool read_command(const command_message *given, const name_map *trees, nav_command *out,
                         failure *error) {
    switch (given->command_case) {
    case NAVD__V1__CROWD_COMMAND__COMMAND_ADD: return read_add(given->add, trees, out, error);
    case NAVD__V1__CROWD_COMMAND__COMMAND_MOVE_TO:
        *out = FOR_IDS(NAV_COMMAND_MOVE_TO, given->move_to);
        return read_place("to", given->move_to->to, &out->to, error);
    case NAVD__V1__CROWD_COMMAND__COMMAND_FOLLOW:
        *out = FOR_IDS(NAV_COMMAND_FOLLOW, given->follow);
        out->follow.field = unless_empty(given->follow->field);
        out->follow.group = given->follow->group;
        return true;
    case NAVD__V1__CROWD_COMMAND__COMMAND_CONFIGURE:
        return read_configure(given->configure, trees, out, error);
    case NAVD__V1__CROWD_COMMAND__COMMAND_SET_POSITIONS:
        return read_positions(given->set_positions, out, error);
    case NAVD__V1__CROWD_COMMAND__COMMAND_SET_VALUE:
        *out = FOR_IDS(NAV_COMMAND_SET_VALUE, given->set_value);
        out->set.key = given->set_value->key;
        out->set.value = given->set_value->value;
        return true;
    case NAVD__V1__CROWD_COMMAND__COMMAND_REPORT:
        *out = FOR_IDS(NAV_COMMAND_REPORT, given->report);
        out->report.event = unless_empty(given->report->event);
        out->report.success = !given->report->has_success_case || given->report->success;
        return true;
    case NAVD__V1__CROWD_COMMAND__COMMAND_STOP:
        *out = FOR_IDS(NAV_COMMAND_STOP, given->stop);
        break;
    case NAVD__V1__CROWD_COMMAND__COMMAND_REMOVE:
        *out = FOR_IDS(NAV_COMMAND_REMOVE, given->remove);
        break;
    default: *out = FOR_IDS(NAV_COMMAND_RESET, given->reset);
    }
    return true;
}

static bool blame(const command_message *given, size_t index, failure *error) {
    char name[FIELD_NAME_SIZE];
    field_json_name(
        protobuf_c_message_descriptor_get_field(given->base.descriptor, given->command_case), name);
    failure_prefix(error, "commands[%zu].%s.", index, name);
    return false;
}

bool read_commands(task *t, const name_map *trees, const nav_command **commands) {
    const Navd__V1__StepCrowdRequest *request = t->call->request;
    nav_command *items = task_allocate(t, request->n_commands, sizeof *items);
    for (size_t i = 0; items && i < request->n_commands; i++) {
        const command_message *given = request->commands[i];
        if (!given->command_case)
            return fail_invalid(&t->error,
                                "commands[%zu]: is empty; give one, such as add or moveTo", i);
        if (!read_command(given, trees, &items[i], &t->error)) return blame(given, i, &t->error);
    }
    return (*commands = items) != NULL;
}
