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
    out->add.mass = given->mass;
    out->add.team = given->team;
    out->add.ignore_teams = given->ignore_teams;
    return read_place("at", given->at, &out->add.at, error) &&
           read_tree(trees, given->tree, &out->add.tree, error);
}

static bool read_configure(const Navd__V1__CrowdCommand__Configure *given, const name_map *trees,
                           nav_command *out, failure *error) {
    *out = FOR_IDS(NAV_COMMAND_CONFIGURE, given);
    out->configure =
        (nav_agent_changes){.has_active = given->has_active_case,
                            .has_max_speed = given->has_max_speed_case,
                            .has_max_accel = given->has_max_accel_case,
                            .has_tree = given->has_tree_case,
                            .active = given->active,
                            .max_speed = given->max_speed,
                            .max_accel = given->max_accel,
                            .has_mass = given->has_mass_case,
                            .has_team = given->has_team_case,
                            .has_ignore_teams = given->has_ignore_teams_case,
                            .has_radius = given->has_radius_case,
                            .mass = given->mass,
                            .radius = given->radius,
                            .team = given->team,
                            .ignore_teams = given->ignore_teams,
                            .profile = given->has_profile_case ? given->profile : NULL};
    return !given->has_tree_case || read_tree(trees, given->tree, &out->configure.tree, error);
}

static bool read_move(const Navd__V1__CrowdCommand__MoveTo *given, nav_command *out,
                      failure *error) {
    _Static_assert((int)NAVD__V1__CROWD_COMMAND__MOVE_TO__FORMATION__LINE == NAV_FORMATION_LINE,
                   "the schema numbers the formations as core does");
    *out = FOR_IDS(NAV_COMMAND_MOVE_TO, given);
    out->move = (nav_move_options){.formation = (nav_formation)given->formation,
                                   .spacing = given->spacing,
                                   .partial = given->partial,
                                   .within = given->within,
                                   .snap = given->snap};
    if (given->facing && given->facing->x == 0 && given->facing->y == 0)
        return fail_invalid(error, "facing: is zero; it must be a direction");
    if (given->facing) out->move.facing = (nav_point){given->facing->x, given->facing->y};
    return read_place("to", given->to, &out->to, error);
}

// A point or a velocity for each of the command's ids.
static bool read_pairs(const char *name, const double *flat, size_t count, nav_command *out,
                       failure *error) {
    if (count != 2 * out->id_count)
        return fail_invalid(error, "%s: has %zu numbers, but must have two for each of %zu ids",
                            name, count, out->id_count);
    return read_points(name, flat, count, &out->points, &count, error);
}

static bool read_command(const command_message *given, const name_map *trees, nav_command *out,
                         failure *error) {
    switch (given->command_case) {
    case NAVD__V1__CROWD_COMMAND__COMMAND_ADD: return read_add(given->add, trees, out, error);
    case NAVD__V1__CROWD_COMMAND__COMMAND_MOVE_TO: return read_move(given->move_to, out, error);
    case NAVD__V1__CROWD_COMMAND__COMMAND_FOLLOW:
        *out = FOR_IDS(NAV_COMMAND_FOLLOW, given->follow);
        out->follow.field = unless_empty(given->follow->field);
        out->follow.group = given->follow->group;
        return true;
    case NAVD__V1__CROWD_COMMAND__COMMAND_CONFIGURE:
        return read_configure(given->configure, trees, out, error);
    case NAVD__V1__CROWD_COMMAND__COMMAND_SET_POSITIONS:
        *out = FOR_IDS(NAV_COMMAND_SET_POSITIONS, given->set_positions);
        return read_point_heights(given->set_positions->heights, given->set_positions->n_heights,
                                  out->id_count, &out->heights, error) &&
               read_pairs("points", given->set_positions->points, given->set_positions->n_points,
                          out, error);
    case NAVD__V1__CROWD_COMMAND__COMMAND_STEER:
        *out = FOR_IDS(NAV_COMMAND_STEER, given->steer);
        return read_pairs("velocities", given->steer->velocities, given->steer->n_velocities, out,
                          error);
    case NAVD__V1__CROWD_COMMAND__COMMAND_HOLD:
        *out = FOR_IDS(NAV_COMMAND_HOLD, given->hold);
        break;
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
