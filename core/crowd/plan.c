// Decides which paths and fields a step makes, and keeps the fields that agents share.
#include "crowd/step.h"
#include "field/field.h"

nav_result nav_queue_start(step_worker *worker) {
    nav_step *step = worker->step;
    nav_crowd *crowd = step->crowd;
    step->plan_budget = MAX(crowd->def.plan_budget, 1u);
    if (crowd->next_to_plan)
        while (step->first_in_queue < crowd->count &&
               crowd->agents[step->first_in_queue].id < crowd->next_to_plan)
            step->first_in_queue++;
    crowd->next_to_plan = 0;
    crowd->only_follows = !crowd->def.avoidance;
    return NAV_OK;
}

static void join_tree_field(step_worker *worker, size_t index) {
    nav_crowd *crowd = worker->step->crowd;
    agent *self = &crowd->agents[index];
    const nav_node *node = tree_of(crowd, self)->ops[tree_state_at(crowd, index)->ordering_op].node;
    field_key def = nav_followed_field(self, node->field, node->group);
    set_flag(self, AGENT_NEEDS_FIELD, false);
    self->field = nav_crowd_share_field(worker->search, crowd, &def);
    if (self->field)
        crowd->fields[self->field - 1].users++;
    else
        nav_agent_fail_path(self);
}

nav_result nav_queue_agent(step_worker *worker, size_t turn) {
    nav_step *step = worker->step;
    size_t index = step->first_in_queue + turn;
    if (index >= step->crowd->count) index -= step->crowd->count;
    agent *self = &step->crowd->agents[index];
    if (index + 8 < step->crowd->count) prefetch(self + 8, 1);
    if (has_flag(self, AGENT_NEEDS_FIELD)) join_tree_field(worker, index);
    if (has_flag(self, AGENT_TRAPPED) && has_destination(self)) nav_agent_fail_path(self);
    if (has_flag(self, AGENT_NEEDS_PATH)) nav_queue_path(step, self);
    if (self->formation) nav_formation_tally(formation_of(step->crowd, self), self);
    if (self->tree || self->path || self->plan_delay > 0 || (has_destination(self) && !self->field))
        step->crowd->only_follows = false;
    step->has_paths |= self->path || has_flag(self, AGENT_NEEDS_PATH) || self->formation;
    step->field_users[self->field]++;
    step->tree_users[self->tree]++;
    return NAV_OK;
}

// Fields

// Whether a named field's own body moves as the agents of a shared field do, so that they can share
// it.
static bool suits(const nav_grid *grid, nav_body given, const field_key *def) {
    double radius = given.has_radius ? given.radius : grid->def.radius;
    return !given.size && nav_find_profile(grid, given.profile) == def->profile &&
           nav_body_create(grid, radius / grid->def.cell_size, 0).key ==
               nav_body_create(grid, def->radius, 0).key;
}

static nav_field_def field_def_of(const nav_grid *grid, plan_job *job) {
    const field_key *def = &job->shared->def;
    nav_field_def made = job->named ? *job->named->def : (nav_field_def){.group = def->group};
    if (job->named && suits(grid, made.body, def)) return made;
    made.any_angle = false; // agents find the straight way by themselves
    made.body = disc_in_world(grid, def->radius, def->profile);
    made.snap = MAX(made.snap, (def->radius + 0.5) * grid->def.cell_size);
    return made;
}

// A hash of a field's definition. It is never 0.
static uint64_t fingerprint_of(const nav_field_def *def) {
    uint64_t hash = hash_number(hash_number(hash_number(0, def->group), def->snap), def->within);
    hash = hash_number(hash_number(hash, def->body.has_radius ? def->body.radius : -1),
                       def->body.size);
    if (def->flee) hash = hash_number(hash, 1);
    if (def->need_sight) hash = hash_number(hash + 1, def->eye.has_height ? def->eye.height : -1);
    for (const char *letter = def->eye.profile; letter && *letter; letter++)
        hash = hash_number(hash, *letter);
    for (const nav_goal *each = def->goals; each && each < def->goals + def->goal_count; each++) {
        nav_point at = each->at.is_cell ? centre_of(each->at.cell) : each->at.point;
        hash = hash_number(hash_number(hash_number(hash + each->at.is_cell, at.x), at.y),
                           each->influence);
        if (each->at.has_height) hash = hash_number(hash, each->at.height);
    }
    return (def->any_angle ? hash_number(hash, 1) : hash) | 1;
}

static bool is_redefined(const nav_step *step, shared_field *shared) {
    if (!shared->users || shared->def.kind != FIELD_NAMED) return false;
    plan_job job = {.shared = shared, .named = nav_step_field(step, shared->def.name)};
    nav_field_def def = job.named ? field_def_of(step->grid, &job) : (nav_field_def){0};
    return shared->fingerprint != (job.named ? fingerprint_of(&def) : 0);
}

nav_result nav_resolve_fields(step_worker *worker) {
    nav_step *step = worker->step;
    for (size_t i = 0; i < step->crowd->field_count; i++)
        step->redefined[i] = is_redefined(step, &step->crowd->fields[i]);
    return NAV_OK;
}

// A field without seeds has had its data dropped.
static bool is_current(const nav_field *field, const nav_grid *grid) {
    return field && field->seeds && field->grid == grid;
}

static void keep_field(shared_field *shared, const nav_field *field) {
    retain(field);
    release(shared->field);
    shared->field = field;
}

// Leaves the shared field with the version that is least work to bring up to date, if any.
static void queue_field(nav_step *step, shared_field *shared) {
    plan_job job = {.shared = shared};
    if (shared->def.kind == FIELD_NAMED && !(job.named = nav_step_field(step, shared->def.name))) {
        keep_field(shared, NULL);
        shared->fingerprint = 0;
        return;
    }
    nav_field_def def = field_def_of(step->grid, &job);
    bool can_share = job.named && suits(step->grid, job.named->def->body, &shared->def);
    const nav_field *given = can_share ? job.named->built : NULL;
    uint64_t fingerprint = fingerprint_of(&def);
    if (shared->fingerprint != fingerprint || !shared->field || is_current(given, step->grid))
        keep_field(shared, given);
    shared->fingerprint = fingerprint;
    if (!is_current(shared->field, step->grid)) ARRAY_PUSH(&step->scratch, &step->jobs, job);
}

static uint8_t first_with_same_goals(const nav_crowd *crowd, const field_key *def) {
    const shared_field *other = crowd->fields;
    while (!other->users || other->def.group != def->group ||
           strcmp(other->def.name, def->name) != 0)
        other++;
    return (uint8_t)(other - crowd->fields + 1);
}

nav_result nav_queue_finish(step_worker *worker) {
    nav_step *step = worker->step;
    nav_crowd *crowd = step->crowd;
    for (size_t i = 0; i < crowd->field_count; i++) {
        shared_field *shared = &crowd->fields[i];
        if ((shared->users = step->field_users[i + 1]))
            queue_field(step, shared);
        else
            keep_field(shared, NULL);
        if (shared->users)
            step->neighbours.field_goals[i + 1] = first_with_same_goals(crowd, &shared->def);
    }
    crowd->has_no_paths = !step->has_paths;
    // Routes have a budget of their own, since many agents wait for each.
    step->plan_budget = MAX(crowd->def.plan_budget, 1u);
    for (size_t i = 0; i < crowd->formation_count; i++)
        nav_queue_route(step, &crowd->formations[i]);
    while (crowd->formation_count && !is_in_use(&crowd->formations[crowd->formation_count - 1]))
        crowd->formation_count--;
    for (size_t i = 0; i < crowd->tree_count; i++) {
        if (step->tree_users[i + 1]) continue;
        release(crowd->trees[i]);
        crowd->trees[i] = NULL;
    }
    return NAV_OK;
}

// Jobs

nav_result nav_job_begin(nav_search *search, nav_step *step, plan_job *job) {
    if (!job->shared) return nav_path_job_begin(search, step, job);
    if (job->shared->field) return nav_field_update_begin(search, step->grid, job->shared->field);
    nav_field_def def = field_def_of(step->grid, job);
    return nav_field_begin(search, step->grid, &def);
}

nav_result nav_job_end(nav_search *search, nav_step *step, plan_job *job) {
    if (!job->shared) return nav_path_job_end(search, step, job);
    const nav_field *built = nav_field_result(search);
    release(job->shared->field);
    job->shared->field = built;
    return NAV_OK;
}
