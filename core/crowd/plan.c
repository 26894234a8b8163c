// Decides which paths and fields a step makes, and makes them. Agents take turns in order of id.
// The budget is charged from distances, before any search runs, so it is the same on every machine
// and the searches can run side by side.
#include "crowd/step.h"
#include "field/field.h"
#include "nav/path.h"

enum { PLAN_CHARGE = 32 }; // in cells, on top of the distance

nav_result nav_queue_start(step_worker *worker) {
    nav_step *step = worker->step;
    nav_crowd *crowd = step->crowd;
    step->plan_budget = MAX(crowd->def.plan_budget, 1u);
    if (crowd->next_to_plan)
        while (step->first_in_queue < crowd->count &&
               crowd->agents[step->first_in_queue].id < crowd->next_to_plan)
            step->first_in_queue++;
    crowd->next_to_plan = 0;
    return NAV_OK;
}

static void join_tree_field(step_worker *worker, size_t index) {
    nav_crowd *crowd = worker->step->crowd;
    agent *self = &crowd->agents[index];
    const nav_node *node = tree_of(crowd, self)->ops[tree_state_at(crowd, index)->ordering_op].node;
    field_key def = nav_followed_field(self, node->field, node->group);
    set_flag(self, AGENT_NEEDS_FIELD, false);
    self->field = nav_crowd_share_field(worker->search, crowd, &def, NAV_MAX_CROWD_FIELDS);
    if (self->field)
        crowd->fields[self->field - 1].users++;
    else
        nav_agent_fail_path(self);
}

static void queue_path(nav_step *step, agent *self) {
    if (step->plan_budget <= 0) return;
    double distance = sqrt(squared_distance(self->position, self->goal));
    step->plan_budget -= PLAN_CHARGE + (int64_t)distance;
    if (step->plan_budget <= 0) step->crowd->next_to_plan = self->id + 1;
    ARRAY_PUSH(&step->scratch, &step->jobs, (plan_job){.self = self});
}

nav_result nav_queue_agent(step_worker *worker, size_t turn) {
    nav_step *step = worker->step;
    size_t index = step->first_in_queue + turn;
    if (index >= step->crowd->count) index -= step->crowd->count;
    agent *self = &step->crowd->agents[index];
    if (has_flag(self, AGENT_NEEDS_FIELD)) join_tree_field(worker, index);
    if (has_flag(self, AGENT_TRAPPED) && self->order != ORDER_NONE) nav_agent_fail_path(self);
    if (has_flag(self, AGENT_NEEDS_PATH)) queue_path(step, self);
    step->field_users[self->field]++;
    step->tree_users[self->tree]++;
    return NAV_OK;
}

// Fields

// A goal on open ground may be too near a wall for the body. One on a wall has no path.
static double snap_for(const nav_grid *grid, int profile, nav_point point, double radius) {
    nav_cell cell = cell_holding(point);
    const cell_block *cells = map_chunk_at(grid_map(grid, profile), chunk_of(cell))->cells;
    return cells_is_open(cells, cell.col, cell.row) ? (radius + 1) * grid->def.cell_size : 0;
}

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
    made.body = disc_in_world(grid, def->radius, def->profile);
    made.snap = MAX(made.snap, (def->radius + 0.5) * grid->def.cell_size);
    if (def->kind != FIELD_TO_PLACE) return made;
    job->goal = (nav_goal){.at = {.point = to_world(grid, def->goal)}};
    made.goals = &job->goal;
    made.goal_count = 1;
    made.snap = snap_for(grid, def->profile, def->goal, def->radius);
    return made;
}

static uint64_t hash_number(uint64_t hash, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return mix_bits(hash + bits + 1);
}

// A hash of a field's definition. It is never 0.
static uint64_t fingerprint_of(const nav_field_def *def) {
    uint64_t hash = hash_number(hash_number(hash_number(0, def->group), def->snap), def->within);
    hash = hash_number(hash_number(hash, def->body.has_radius ? def->body.radius : -1),
                       def->body.size);
    for (const nav_goal *each = def->goals; each && each < def->goals + def->goal_count; each++) {
        nav_point at = each->at.is_cell ? centre_of(each->at.cell) : each->at.point;
        hash = hash_number(hash_number(hash_number(hash + each->at.is_cell, at.x), at.y),
                           each->influence);
    }
    return hash | 1;
}

nav_result nav_resolve_fields(step_worker *worker) {
    nav_step *step = worker->step;
    for (size_t i = 0; i < step->crowd->field_count; i++) {
        shared_field *shared = &step->crowd->fields[i];
        if (!shared->users || shared->def.kind != FIELD_NAMED) continue;
        plan_job job = {.shared = shared, .named = nav_step_field(step, shared->def.name)};
        nav_field_def def = job.named ? field_def_of(step->grid, &job) : (nav_field_def){0};
        step->redefined[i] = shared->fingerprint != (job.named ? fingerprint_of(&def) : 0);
    }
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

nav_result nav_queue_finish(step_worker *worker) {
    nav_step *step = worker->step;
    nav_crowd *crowd = step->crowd;
    for (size_t i = 0; i < crowd->field_count; i++) {
        shared_field *shared = &crowd->fields[i];
        if ((shared->users = step->field_users[i + 1]))
            queue_field(step, shared);
        else
            keep_field(shared, NULL);
    }
    for (size_t i = 0; i < crowd->tree_count; i++) {
        if (step->tree_users[i + 1]) continue;
        release(crowd->trees[i]);
        crowd->trees[i] = NULL;
    }
    return NAV_OK;
}

// Jobs

static nav_result begin_path(nav_search *search, const nav_grid *grid, plan_job *job) {
    const agent *self = job->self;
    nav_path_query query = nav_path_defaults();
    job->goal.at = (nav_place){.point = to_world(grid, self->goal)};
    query.from = (nav_place){.point = to_world(grid, self->position)};
    query.to = &job->goal.at;
    query.to_count = 1;
    query.body = disc_in_world(grid, wall_radius(self), self->profile);
    query.smooth = true;
    query.snap = snap_for(grid, self->profile, self->goal, self->radius);
    if (query.snap == 0) query.within = self->within * grid->def.cell_size;
    return nav_path_begin(search, grid, &query);
}

nav_result nav_job_begin(nav_search *search, nav_step *step, plan_job *job) {
    if (job->self) return begin_path(search, step->grid, job);
    if (job->shared->field) return nav_field_update_begin(search, step->grid, job->shared->field);
    nav_field_def def = field_def_of(step->grid, job);
    return nav_field_begin(search, step->grid, &def);
}

static void mark_link(const nav_grid *grid, const nav_path_link *taken, corridor_point *end) {
    const link_record *entry = nav_registry_find(&grid->links, taken->link->id);
    end->is_linked = true;
    end->ends[0] = entry->ends[taken->reversed];
    end->ends[1] = entry->ends[!taken->reversed];
}

static nav_result take_path(nav_search *search, const nav_grid *grid, agent *self) {
    const nav_path *path = nav_path_result(search);
    if (path->status != NAV_PATH_FOUND) {
        nav_agent_fail_path(self);
        return NAV_OK;
    }
    bool starts_with_link = path->link_count && path->links->leg == 0;
    size_t skipped = path->point_count > 1 && !path->start_snapped && !starts_with_link;
    corridor *way = nav_corridor_create(grid->memory, path->point_count - skipped);
    if (!way) return nav_fail(search, NAV_NO_MEMORY, "there is not enough memory");
    for (size_t i = 0; i < way->count; i++)
        way->waypoints[i] = (corridor_point){.point = from_world(grid, path->points[i + skipped])};
    for (size_t i = 0; i < path->link_count; i++)
        mark_link(grid, &path->links[i], &way->waypoints[path->links[i].leg + 1 - skipped]);
    nav_corridor_measure(way);
    nav_agent_start_walk(self, way);
    return NAV_OK;
}

nav_result nav_job_end(nav_search *search, nav_step *step, const plan_job *job) {
    if (job->self) return take_path(search, step->grid, job->self);
    const nav_field *built = nav_field_result(search);
    release(job->shared->field);
    job->shared->field = built;
    return NAV_OK;
}
