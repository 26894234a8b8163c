// The crowd's formations: giving the order, and keeping each one's route and anchor up to date.
#include "base/input.h"
#include "crowd/follow.h"
#include "steering/places.h"

static const float SHORTEN_SECONDS = 1; // between two looks for a shorter route

// Entries are used again from the step after their last member has left.
static uint32_t add_formation(nav_step *step) {
    nav_crowd *crowd = step->crowd;
    size_t *at = &step->next_formation;
    while (*at < crowd->formation_count && is_in_use(&crowd->formations[*at])) ++*at;
    if (*at < crowd->formation_count) return (uint32_t)++ * at;
    formation *grown =
        nav_realloc(crowd->grid->memory, crowd->formations, (*at + 1) * sizeof *grown);
    if (!grown) return 0;
    crowd->formations = grown;
    grown[crowd->formation_count++] = (formation){0};
    return (uint32_t)++ * at;
}

static vec facing_of(const nav_move_options *options, nav_point centre, nav_point goal) {
    double size = MAX(fabs(options->facing.x), fabs(options->facing.y));
    vec facing = size > 0
                     ? (vec){(float)(options->facing.x / size), (float)(options->facing.y / size)}
                     : vec_between(centre, goal);
    return vec_length(facing) > 1e-6f ? vec_unit(facing) : (vec){1, 0};
}

nav_result nav_form_up(step_worker *worker, agent **members, size_t count,
                       const nav_move_options *options) {
    nav_step *step = worker->step;
    const agent *first = members[0];
    uint32_t number = add_formation(step);
    if (!number) return NAV_NO_MEMORY;
    formation *group = &step->crowd->formations[number - 1];
    *group = (formation){.goal = first->goal,
                         .goal_height = first->goal_height,
                         .within = first->within,
                         .snap = first->snap,
                         .is_partial = options->partial,
                         .needs_route = true,
                         .may_swap = options->formation != NAV_FORMATION_KEEP};
    vec facing = facing_of(options, nav_centre_of_agents(members, count), group->goal);
    float spacing = (float)(options->spacing / step->grid->def.cell_size);
    if (!nav_assign_places(&step->scratch, members, count, options->formation, facing, spacing))
        return NAV_NO_MEMORY;
    for (size_t i = 0; i < count; i++) {
        members[i]->formation = number;
        members[i]->goal = point_plus(group->goal, members[i]->offset, 1);
        members[i]->within = 0;
        if (options->formation != NAV_FORMATION_KEEP) members[i]->final_facing = facing;
    }
    spend(worker->search, 1000 * (int64_t)count);
    return NAV_OK;
}

static bool is_route_open(step_worker *worker, const formation *group) {
    reader_open(&worker->reader, grid_map(worker->step->grid, group->profile));
    // The last members may be some way behind the anchor.
    uint32_t leg = group->leg;
    const corridor_point *stops = group->route->waypoints;
    while (leg > 1 && stops[leg - 1].remaining - stops[group->leg - 1].remaining < 16) leg--;
    return nav_legs_are_open(worker, group->route, leg, group->radius);
}

nav_result nav_check_route(step_worker *worker, size_t index) {
    const nav_step *step = worker->step;
    formation *group = &step->crowd->formations[index];
    if (!group->route) return NAV_OK;
    group->plan_delay = MAX(group->plan_delay - (float)step->input.dt, 0.0f);
    if (step->edited && !is_route_open(worker, group)) group->needs_route = true;
    group->may_shorten |= step->has_opened && group->route->count > 2;
    return NAV_OK;
}

void nav_queue_route(nav_step *step, formation *group) {
    const agent *leader = group->tally.leader;
    if (!leader) {
        release(group->route);
        release(group->track);
        *group = (formation){0};
        return;
    }
    bool may_shorten = group->may_shorten && group->plan_delay == 0 && leader->state == WALK_GOING;
    if ((!group->needs_route && !may_shorten) || step->plan_budget <= 0) return;
    path_request request = {.from = leader->position,
                            .to = group->goal,
                            .radius = group->tally.radius,
                            .within = group->within,
                            .snap = group->snap,
                            .profile = leader->profile,
                            .floor = leader->floor,
                            .to_height = grid_floors(step->grid) ? group->goal_height : 0,
                            .is_partial = group->is_partial};
    nav_charge_plan(step, &request);
    ARRAY_PUSH(&step->scratch, &step->jobs, (plan_job){.group = group, .request = request});
}

// A box or a line that is sent close to a wall ends a little way out from it.
static const corridor *route_with_room(const nav_step *step, const formation *group,
                                       const corridor *route) {
    enum { SAMPLES = 128 };
    vec offsets[SAMPLES];
    size_t count = 0, seen = 0, stride = group->tally.count / SAMPLES + 1;
    for (const agent *each = step->crowd->agents; each < step->crowd->agents + step->crowd->count;
         each++)
        if (each->formation && formation_of(step->crowd, each) == group && seen++ % stride == 0)
            offsets[count++] = each->offset;
    map_reader reader;
    reader_open_floor(&reader, grid_map(step->grid, group->profile), corridor_last(route)->floor);
    nav_point end =
        nav_roomiest_centre(&reader, group->radius, corridor_end(route), offsets, count);
    if (same_point(end, corridor_end(route))) return retain(route);
    const corridor_point *last = corridor_last(route), *before = last - 1;
    int floor = nav_floor_after(reader.map->floors, last->floor, last->point, end);
    reader_open_floor(&reader, reader.map, before->floor);
    if (nav_is_shortcut(&reader, group->radius, before->point, end) &&
        nav_leads_to_floor(&reader, before->point, end, floor))
        return nav_corridor_join(step->grid, NULL, route, 0, end);
    return nav_corridor_join(step->grid, route, route, route->count - 1, end);
}

nav_result nav_take_route(nav_step *step, const plan_job *job) {
    formation *group = job->group;
    bool is_worth_it =
        group->needs_route ||
        (job->path && job->path->waypoints->remaining < 0.85f * remaining_way(group->tally.leader));
    group->needs_route = group->may_shorten = false;
    group->plan_delay = SHORTEN_SECONDS;
    if (!is_worth_it) return NAV_OK;
    group->radius = job->request.radius;
    group->profile = job->request.profile;
    const corridor *route =
        job->path && group->may_swap ? route_with_room(step, group, job->path) : retain(job->path);
    if (job->path && !route) return NAV_NO_MEMORY;
    return nav_formation_set_route(group, step->grid, route) ? NAV_OK : NAV_NO_MEMORY;
}

// Each substep

// No formation gains a member after the queue has tallied them.
nav_result nav_march_start(step_worker *worker) {
    nav_step *step = worker->step;
    for (size_t i = 0; i < step->crowd->formation_count; i++) {
        formation *group = &step->crowd->formations[i];
        if (group->may_swap && !group->members &&
            !(group->members = arena_take(&step->scratch, group->tally.count * sizeof(agent *))))
            return NAV_NO_MEMORY;
        group->tally = (formation_tally){0};
        nav_formation_locate(group, grid_floors(step->grid));
    }
    return NAV_OK;
}

nav_result nav_march_tally(step_worker *worker, size_t index) {
    agent *self = &worker->step->crowd->agents[index];
    if (!self->formation) return NAV_OK;
    formation *group = formation_of(worker->step->crowd, self);
    if (group->members) group->members[group->tally.count] = self;
    nav_formation_tally(group, self);
    spend(worker->search, 50);
    return NAV_OK;
}

nav_result nav_march_finish(step_worker *worker) {
    const nav_step *step = worker->step;
    for (size_t i = 0; i < step->crowd->formation_count; i++) {
        formation *group = &step->crowd->formations[i];
        if (group->members) nav_formation_swap_places(group, substep_number(step));
        nav_formation_advance(group, grid_floors(step->grid), step->substep);
    }
    return NAV_OK;
}

static nav_result take_new_place(step_worker *worker, agent *self) {
    set_flag(self, AGENT_SWAPPED | AGENT_HAS_CORNER, false);
    self->least_remaining = INFINITY;
    if (!self->path) return NAV_OK;
    corridor *path = nav_corridor_join(worker->step->grid, NULL, self->path, 0, self->goal);
    if (!path) return NAV_NO_MEMORY;
    release(self->path);
    self->path = path;
    return NAV_OK;
}

static nav_result join_route(step_worker *worker, const formation *group, agent *self) {
    const nav_grid *grid = worker->step->grid;
    const corridor_point *last = corridor_last(group->route);
    self->goal = nav_formation_final_place(worker->reader.map, group, self);
    self->goal_height = nav_height_after(grid, last->floor, last->point, self->goal);
    corridor *path = nav_corridor_join(grid, NULL, group->route, 0, self->goal);
    if (!path) return NAV_NO_MEMORY;
    nav_agent_start_walk(
        self, path, nav_corridor_nearest_leg(grid, group->route, self->position, self->height));
    set_flag(self, AGENT_NEEDS_PATH, self->profile != group->profile);
    set_flag(self, AGENT_IN_RANKS, false);
    return NAV_OK;
}

// Without a route, each member goes to its place by itself.
nav_result nav_keep_formation(step_worker *worker, agent *self) {
    const nav_step *step = worker->step;
    const formation *group = formation_of(step->crowd, self);
    if (has_flag(self, AGENT_SWAPPED)) TRY(take_new_place(worker, self));
    bool joins = self->state == WALK_WAITING || (group->has_new_route && is_first_substep(step));
    if (!group->route && !group->needs_route) {
        nav_agent_plan_again(self);
        leave_formation(self);
    }
    if (!group->route) return NAV_OK;
    if (joins) TRY(join_route(worker, group, self));
    if (!joins && !has_turn(step, self) &&
        !(has_flag(self, AGENT_IN_RANKS) && group->remaining <= group->speed))
        return NAV_OK;
    nav_formation_check_place(&worker->reader, group, self);
    spend(worker->search, 400);
    return NAV_OK;
}
