// Saves and loads a crowd. Fields are not stored: the next step builds them again, and they come
// out the same. Format 2 added masses, teams and formations, and format 3 standing back and
// cruising.
#include "crowd/archive.h"
#include "moves/grid_task.h"

#include <float.h>
#include <stdlib.h>

enum { FORMAT = 4, SMALLEST_AGENT = 64, SMALLEST_FORMATION = 64 };
enum {
    SAVED_EVENTS = 1 << NAV_EVENT_ARRIVED | 1 << NAV_EVENT_STUCK | 1 << NAV_EVENT_NO_PATH |
                   1 << NAV_EVENT_DISPLACED
};

// A following profile is known by its name, and one that has been removed becomes the default.
static uint16_t pass_profile(archive *file, int profile) {
    int index = MIN(profile, FIRST_FOLLOWER);
    PASS_UP_TO(file, index, FIRST_FOLLOWER);
    if (index < FIRST_FOLLOWER)
        return require(file, index < file->grid->profile_count, "profile") ? (uint16_t)index : 0;
    const char *name =
        is_reading(file) ? NULL : nav_grid_profile(file->crowd_grid, (size_t)profile);
    pass_text(file, &name);
    return (uint16_t)MAX(nav_find_profile(file->grid, name), 0);
}

// Writing leaves the member untouched.
#define PASS_PROFILE(file, member)                                                                 \
    do {                                                                                           \
        uint16_t passed = pass_profile(file, is_reading(file) ? 0 : (member));                     \
        if (is_reading(file)) (member) = passed;                                                   \
    } while (0)

static void pass_field(archive *file, shared_field *shared) {
    field_key *def = &shared->def;
    const char *name = def->name;
    PASS_UP_TO(file, shared->users, NAV_MAX_AGENTS);
    PASS(file, shared->fingerprint);
    PASS_UP_TO(file, def->kind, FIELD_NAMED);
    PASS(file, def->group);
    PASS_PROFILE(file, def->profile);
    pass_radius(file, &def->radius);
    if (file->format == 1) pass_point(file, &(nav_point){0});
    pass_text(file, &name);
    require(file, count_bits(def->group) == (def->kind == FIELD_TO_GROUP), "group");
    if (require(file, strlen(name) < sizeof def->name, "name") && is_reading(file))
        memmove(def->name, name, strlen(name) + 1);
}

// Only a grid with several floors has them in its crowds.
static void pass_floor(archive *file, uint8_t *floor) {
    if (grid_floors(file->grid))
        PASS_UP_TO(file, *floor, (uint32_t)grid_floors(file->grid)->count - 1);
}

static void pass_waypoint(archive *file, corridor_point *stop) {
    if (is_reading(file)) *stop = (corridor_point){0};
    pass_point(file, &stop->point);
    pass_floor(file, &stop->floor);
    PASS_UP_TO(file, stop->is_linked, 1);
    if (stop->is_linked) PASS(file, stop->ends);
}

// The event of a link that has since been removed is lost.
static void pass_link(archive *file, const nav_link **link) {
    const char *id = *link ? (*link)->id : NULL;
    pass_text(file, &id);
    const link_record *entry =
        id && is_reading(file) ? nav_registry_find(&file->grid->links, id) : NULL;
    if (entry) *link = &entry->link;
}

// `leg` is the index of one of its waypoints, or with no path at most `unused_leg`.
static void pass_path(archive *file, const corridor **kept, uint32_t *leg, uint32_t unused_leg) {
    size_t count = *kept ? (*kept)->count : 0;
    PASS_UP_TO(file, count, is_reading(file) ? (file->size - file->at) / sizeof(nav_point) : count);
    if (leg) PASS_UP_TO(file, *leg, count ? count - 1 : unused_leg);
    if (!count || !is_sound(file)) return;
    if (is_reading(file)) *kept = nav_corridor_create(file->grid->memory, count);
    corridor *path = (corridor *)*kept;
    file->out_of_memory |= !path;
    for (size_t i = 0; i < count && is_sound(file); i++) pass_waypoint(file, &path->waypoints[i]);
    if (is_reading(file) && is_sound(file)) nav_corridor_measure(path);
}

static void pass_formation(archive *file, formation *group) {
    pass_path(file, &group->route, &group->leg, 1);
    pass_path(file, &group->track, NULL, 0);
    require(file, !group->route || group->leg, "route");
    require(file, !group->track || (group->route && group->track->count == group->route->count),
            "route");
    pass_point(file, &group->goal);
    if (grid_floors(file->grid)) PASS(file, group->goal_height);
    pass_float(file, &group->within, 0, 4 * NAV_MAX_SIDE);
    pass_float(file, &group->snap, 0, 4 * NAV_MAX_SIDE);
    if (file->format >= 3) PASS_UP_TO(file, group->may_swap, 1);
    PASS_UP_TO(file, group->is_partial, 1);
    PASS_UP_TO(file, group->needs_route, 1);
    PASS_UP_TO(file, group->may_shorten, 1);
    PASS_PROFILE(file, group->profile);
    pass_radius(file, &group->radius);
    pass_float(file, &group->covered, 0, FLT_MAX);
    pass_float(file, &group->speed, -1, 2 * NAV_MAX_SPEED);
    if (file->format >= 3) pass_float(file, &group->opening, 0, 1);
    if (file->format >= 3) pass_float(file, &group->halt_time, 0, NAV_MAX_DT);
    pass_float(file, &group->plan_delay, 0, NAV_MAX_DT);
}

static void pass_motion(archive *file, agent *self) {
    pass_point(file, &self->position);
    pass_radius(file, &self->radius);
    PASS_PROFILE(file, self->profile);
    pass_float(file, &self->height, -NAV_MAX_HEIGHT, NAV_MAX_HEIGHT);
    pass_link(file, &self->link);
    pass_vec(file, &self->velocity);
    pass_vec(file, &self->facing);
    pass_vec(file, &self->preferred);
    pass_vec(file, &self->push.velocity);
    pass_float(file, &self->push.priority, -INFINITY, INFINITY);
    pass_float(file, &self->push.remaining, -1, INFINITY);
    pass_float(file, &self->max_speed, 0, NAV_MAX_SPEED);
    pass_float(file, &self->max_accel, FLT_MIN, NAV_MAX_SPEED);
}

static void pass_walk(archive *file, agent *self) {
    PASS_UP_TO(file, self->order, ORDER_FLEE);
    PASS_UP_TO(file, self->state, WALK_NO_PATH);
    pass_point(file, &self->goal);
    pass_point(file, &self->corner);
    pass_float(file, &self->within, 0, 4 * NAV_MAX_SIDE);
    pass_float(file, &self->after_corner, -1, FLT_MAX);
    pass_float(file, &self->least_remaining, -1, INFINITY);
    pass_float(file, &self->stall_time, 0, 2 * NAV_MAX_DT);
    PASS(file, self->cell);
    pass_path(file, &self->path, &self->leg, 0);
}

static void pass_dealings(archive *file, agent *self) {
    pass_float(file, &self->mass, (float)NAV_MIN_MASS, (float)NAV_MAX_MASS);
    pass_float(file, &self->push.mass, 0, (float)NAV_MAX_MASS);
    PASS(file, self->team);
    require(file, self->team <= NAV_MAX_TEAM, "team");
    PASS(file, self->ignored_teams);
    PASS(file, self->quarry);
    PASS(file, self->skirt_side);
    PASS(file, self->turn.side);
    require(file, abs(self->skirt_side) <= 1 && abs(self->turn.side) <= 1, "side");
    pass_vec(file, &self->turn.onward);
    pass_float(file, &self->turn.lane, 0, NAV_MAX_SIDE);
    pass_float(file, &self->turn.room, -1, NAV_MAX_SIDE);
    pass_float(file, &self->snap, 0, 4 * NAV_MAX_SIDE);
    pass_float(file, &self->plan_delay, 0, NAV_MAX_DT);
    pass_vec(file, &self->goal_velocity);
    PASS(file, self->offset);
    require(file, fabsf(self->offset.x) + fabsf(self->offset.y) < 1e8f, "number");
    if (file->format >= 3) pass_float(file, &self->yield_time, 0, NAV_MAX_DT);
    if (file->format >= 3) pass_float(file, &self->cruise, 0, FLT_MAX);
    pass_vec(file, &self->heading);
    pass_vec(file, &self->approach);
    pass_float(file, &self->veer, -1, 1);
    pass_vec(file, &self->final_facing);
    PASS(file, self->formation);
}

// In format 1 agents had no mass, and those sent to one place together shared a field.
static void upgrade_agent(const nav_crowd *crowd, agent *self) {
    self->mass = self->push.mass = nav_default_mass(self, crowd->grid->def.cell_size);
    if (!self->field || crowd->fields[self->field - 1].def.kind != FIELD_TO_PLACE) return;
    self->field = 0;
    if (self->state == WALK_GOING) nav_agent_plan_again(self);
}

static void pass_agent(archive *file, nav_crowd *crowd, size_t index) {
    agent copy, *self = is_reading(file) ? &crowd->agents[crowd->count++]
                                         : (agent *)agent_at(crowd, index, &copy);
    if (is_reading(file)) *self = (agent){0};
    PASS(file, self->id);
    require(file, !index || peek_agent(crowd, index - 1)->id < self->id, "order of ids");
    PASS_UP_TO(file, self->flags, AGENT_SAVED_FLAGS);
    PASS(file, self->events);
    require(file, !(self->events & ~SAVED_EVENTS), "event");
    pass_motion(file, self);
    pass_walk(file, self);
    pass_floor(file, &self->floor);
    if (grid_floors(file->grid)) PASS(file, self->goal_height);
    PASS_UP_TO(file, self->field, crowd->field_count);
    PASS_UP_TO(file, self->tree, crowd->tree_count);
    require(file, !self->field || crowd->fields[self->field - 1].users, "field");
    if (file->format >= 2) pass_dealings(file, self);
    if (file->format == 1 && is_sound(file)) upgrade_agent(crowd, self);
    require(file,
            self->formation ? self->formation <= crowd->formation_count && self->order == ORDER_MOVE
                            : !has_flag(self, AGENT_IN_RANKS),
            "formation");
    if (self->tree && require(file, tree_of(crowd, self), "tree"))
        nav_pass_tree_state(file, tree_state_at(crowd, index), tree_of(crowd, self));
    if (!is_reading(file) || !is_sound(file)) return;
    crowd->changed += has_flag(self, AGENT_CHANGED);
    crowd->events += nav_crowd_event_count(crowd, index);
}

static void pass_tables(archive *file, nav_crowd *crowd) {
    PASS_UP_TO(file, crowd->tree_count, NAV_MAX_CROWD_TREES);
    for (size_t i = 0; i < crowd->tree_count; i++) nav_pass_tree(file, &crowd->trees[i]);
    size_t count = crowd->field_count;
    PASS_UP_TO(file, count, NAV_MAX_CROWD_FIELDS);
    if (is_reading(file)) {
        crowd->fields = nav_alloc_zeroed(file->grid->memory, count + 1, sizeof *crowd->fields);
        crowd->field_count = crowd->fields ? count : 0;
        file->out_of_memory |= !crowd->fields;
    }
    for (size_t i = 0; i < crowd->field_count; i++) pass_field(file, &crowd->fields[i]);
}

static void pass_formations(archive *file, nav_crowd *crowd) {
    size_t count = crowd->formation_count;
    PASS_UP_TO(file, count, is_reading(file) ? file->size / SMALLEST_FORMATION : count);
    if (is_reading(file) && count) {
        crowd->formations = nav_alloc_zeroed(file->grid->memory, count, sizeof(formation));
        crowd->formation_count = crowd->formations ? count : 0;
        file->out_of_memory |= !crowd->formations;
    }
    for (size_t i = 0; i < crowd->formation_count && is_sound(file); i++)
        pass_formation(file, &crowd->formations[i]);
}

static void pass_agents(archive *file, nav_crowd *crowd) {
    size_t count = crowd->count, state_bytes = 0;
    PASS_UP_TO(file, count, is_reading(file) ? file->size / SMALLEST_AGENT : count);
    for (size_t i = 0; i < crowd->tree_count; i++)
        state_bytes = MAX(state_bytes, tree_state_size(crowd->trees[i]));
    if (is_reading(file) && require(file, count <= NAV_MAX_AGENTS, "count")) {
        file->out_of_memory = !nav_crowd_reserve(crowd, count, state_bytes);
        if (!file->out_of_memory) memset(crowd->tree_states, 0, count * state_bytes);
    }
    for (size_t i = 0; i < count && is_sound(file); i++) pass_agent(file, crowd, i);
}

static void pass_crowd(archive *file, nav_crowd *crowd) {
    bool is_behind = crowd->is_behind || !is_same_revision(crowd->grid, file->grid);
    bool missed_opening = is_behind && nav_crowd_missed_opening(crowd, file->grid);
    file->format = FORMAT;
    PASS(file, file->format);
    require(file, file->format >= 1 && file->format <= FORMAT,
            "format, which may be that of a later release,");
    PASS_UP_TO(file, is_behind, 1);
    if (is_reading(file)) crowd->is_behind = is_behind;
    if (file->format >= 2) PASS_UP_TO(file, missed_opening, 1);
    if (is_reading(file)) crowd->missed_opening = missed_opening;
    PASS_UP_TO(file, crowd->def.avoidance, 1);
    PASS_UP_TO(file, crowd->def.external_positions, 1);
    PASS(file, crowd->def.plan_budget);
    PASS(file, crowd->tick);
    PASS(file, crowd->next_to_plan);
    pass_tables(file, crowd);
    if (file->format >= 2) pass_formations(file, crowd);
    pass_agents(file, crowd);
}

size_t nav_crowd_save(const nav_crowd *crowd, const nav_grid *grid, uint8_t *bytes) {
    for (size_t i = 0; i < crowd->tree_count; i++)
        if (crowd->trees[i] && crowd->trees[i]->has_callbacks) return 0;
    archive file = {.grid = grid, .bytes = bytes, .crowd_grid = crowd->grid};
    pass_crowd(&file, (nav_crowd *)crowd);
    return file.at;
}

nav_result nav_crowd_load(nav_search *search, const nav_grid *grid, const uint8_t *bytes,
                          size_t size, nav_crowd **crowd) {
    TRY(nav_require_squares(search, &grid->def, "crowd"));
    nav_crowd *made = nav_crowd_create(grid, &(nav_crowd_def){0});
    archive file = {search, grid, (uint8_t *)bytes, 0, size, 0, NULL, !made, NULL};
    if (made) pass_crowd(&file, made);
    if (!file.out_of_memory && require(&file, file.at == size, "length")) {
        *crowd = made;
        return NAV_OK;
    }
    release(made);
    if (file.out_of_memory) return nav_fail(search, NAV_NO_MEMORY, "there is not enough memory");
    return nav_fail(search, NAV_INVALID, "the saved crowd has a bad %s at byte %zu", file.fault,
                    file.at);
}
