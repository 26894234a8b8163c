// The searches of a step. Agents take turns in order of id. The budget is charged from distances,
// before any search runs, so it is the same on every machine and the searches can run side by side.
// Agents that stand close together and ask for the same thing share one search.
#include "crowd/follow.h"
#include "path/path.h"
#include "steering/walls.h"

enum {
    PLAN_CHARGE = 32, // in cells, on top of the distance
    DETOUR_CHARGE = 512,
    SHARE_CELLS = 8, // the side of the squares within which agents share a search
    MAX_AVOIDED = 1024,
};

static const float SHORTEN_SECONDS = 1; // after a search, before the next that an edit invites

// Queueing

void nav_charge_plan(nav_step *step, const path_request *request) {
    step->plan_budget -= (request->avoider ? DETOUR_CHARGE : PLAN_CHARGE) +
                         (int64_t)sqrt(squared_distance(request->from, request->to));
}

// A member of a formation only finds its way back to the route.
static path_request request_of(const nav_crowd *crowd, const agent *self) {
    path_request request = {.from = self->position,
                            .to = self->goal,
                            .radius = wall_radius(self),
                            .within = self->within,
                            .snap = self->snap,
                            .profile = self->profile,
                            .floor = self->floor,
                            .to_height = grid_floors(crowd->grid) ? self->goal_height : 0,
                            .is_partial = has_flag(self, AGENT_PARTIAL),
                            .is_chase = self->order == ORDER_CHASE,
                            .avoider = has_flag(self, AGENT_DETOURING) ? self : NULL};
    const formation *group = self->formation ? formation_of(crowd, self) : NULL;
    if (!group || !group->route || group->profile != self->profile ||
        has_flag(self, AGENT_LAST_LEG))
        return request;
    uint32_t leg =
        nav_corridor_nearest_leg(crowd->grid, group->route, self->position, self->height);
    if (leg + 1 == group->route->count) return request;
    const corridor_point *stop = &group->route->waypoints[leg];
    request.to = stop->point;
    if (grid_floors(crowd->grid))
        request.to_height = nav_height_after(crowd->grid, stop->floor, stop->point, stop->point);
    request.formation = self->formation;
    request.rejoin = leg + 1;
    return request;
}

static nav_cell square_of(nav_point point) {
    return (nav_cell){floor_cell(point.x / SHARE_CELLS), floor_cell(point.y / SHARE_CELLS)};
}

static bool can_share(const path_request *a, const path_request *b) {
    return same_cell(square_of(a->from), square_of(b->from)) && same_point(a->to, b->to) &&
           a->radius == b->radius && a->within == b->within && a->snap == b->snap &&
           a->profile == b->profile && a->floor == b->floor &&
           (a->to_height == b->to_height || (isnan(a->to_height) && isnan(b->to_height))) &&
           a->is_partial == b->is_partial && a->is_chase == b->is_chase &&
           !a->avoider == !b->avoider && a->formation == b->formation && a->rejoin == b->rejoin;
}

// The entry of the table that holds the job for a request, or the free one where it would go.
static uint32_t *shared_job(nav_step *step, const path_request *request) {
    if (!step->shared_jobs) {
        size_t most =
            MIN(step->crowd->count, (size_t)step->crowd->def.plan_budget / PLAN_CHARGE + 1);
        step->shared_job_mask = bit(highest_bit(most) + 2) - 1;
        step->shared_jobs =
            arena_take_zeroed(&step->scratch, (step->shared_job_mask + 1) * sizeof(uint32_t));
        if (!step->shared_jobs) return NULL;
    }
    nav_cell from = square_of(request->from);
    uint64_t hash = hash_number(hash_number(0, from.col * 65536.0 + from.row), request->radius);
    size_t at =
        hash_number(hash_number(hash, request->to.x), request->to.y) & step->shared_job_mask;
    while (step->shared_jobs[at] &&
           !can_share(&step->jobs.items[step->shared_jobs[at] - 1].request, request))
        at = (at + 1) & step->shared_job_mask;
    return &step->shared_jobs[at];
}

void nav_queue_path(nav_step *step, agent *self) {
    path_request request = request_of(step->crowd, self);
    uint32_t *shared = has_flag(self, AGENT_PLANS_ALONE) ? NULL : shared_job(step, &request);
    if (shared && (self->job = *shared)) return;
    if (step->plan_budget <= 0) return;
    nav_charge_plan(step, &request);
    if (step->plan_budget <= 0) step->crowd->next_to_plan = self->id + 1;
    if (!ARRAY_PUSH(&step->scratch, &step->jobs, (plan_job){.owner = self, .request = request}))
        return;
    self->job = (uint32_t)step->jobs.count;
    if (shared) *shared = self->job;
}

// Searching

static bool must_avoid(const agent *self, const agent *other) {
    return is_resting(other) && other != self && other->radius > 0 &&
           teams_collide(self->team, self->ignored_teams, other->team, other->ignored_teams) &&
           (is_fixed(other) || outweighs(other->mass, self->mass) ||
            (self->order == ORDER_CHASE && has_flag(other, AGENT_ENGAGED | AGENT_QUEUED)));
}

static void keep_to_storey(const nav_grid *grid, const agent *standing, nav_shape *shape) {
    float reach = (float)grid_floors(grid)->agent_height / 2;
    shape->has_heights = true;
    shape->min_height = standing->height - reach;
    shape->max_height = standing->height + reach;
}

// Lists those within `range`, and returns how many there are, which may be more than fit.
static size_t list_avoided(const nav_crowd *crowd, const path_request *request, double range,
                           nav_shape shapes[MAX_AVOIDED]) {
    size_t count = 0;
    for (const agent *other = crowd->agents; other < crowd->agents + crowd->count; other++) {
        if (!must_avoid(request->avoider, other) || !is_near(other, request->from, range) ||
            is_near(other, request->to, other->radius + request->radius + 1.5 + request->within))
            continue;
        nav_point at = to_world(crowd->grid, other->position);
        if (count < MAX_AVOIDED)
            shapes[count] = (nav_shape){
                NAV_SHAPE_CIRCLE,
                .circle = {at.x, at.y, 0.9 * other->radius * crowd->grid->def.cell_size}};
        if (count < MAX_AVOIDED && grid_floors(crowd->grid))
            keep_to_storey(crowd->grid, other, &shapes[count]);
        count++;
    }
    return count;
}

// Those whom it avoids cover whole cells, so the search starts a little way back from them.
static nav_result plan_detour(const nav_step *step, plan_job *job, nav_path_query *query) {
    const agent *self = job->request.avoider;
    if (!(job->avoided = nav_alloc(step->grid->memory, MAX_AVOIDED * sizeof *job->avoided)))
        return NAV_NO_MEMORY;
    double distance = sqrt(squared_distance(self->position, job->request.to)),
           range = 64 + distance;
    while ((query->avoid_count = list_avoided(step->crowd, &job->request, range, job->avoided)) >
               MAX_AVOIDED &&
           range > 1)
        range /= 2;
    query->avoid = job->avoided;
    query->avoid_count = MIN(query->avoid_count, (size_t)MAX_AVOIDED);
    map_reader reader;
    reader_open_floor(&reader, grid_map(step->grid, self->profile), self->floor);
    vec back = vec_unit(vec_between(self->corner, self->position));
    nav_point start =
        nav_slide(&reader, wall_radius(self), self->position, point_plus(self->position, back, 1));
    query->from.point = to_world(step->grid, start);
    query->snap = MAX(query->snap, (self->radius + 2) * step->grid->def.cell_size);
    query->max_cost = (4 * (distance + self->after_corner) + 512) * reader.map->stats.max_cost *
                      step->grid->def.cell_size;
    query->partial = false;
    return NAV_OK;
}

// A goal on open ground may be too near a wall for the body, and is then moved. A chase heads for
// the target itself if it can, since that may move.
nav_result nav_path_job_begin(nav_search *search, const nav_step *step, plan_job *job) {
    const nav_grid *grid = step->grid;
    const path_request *request = &job->request;
    nav_cell cell = cell_holding(nav_point_on_floor(grid, request->to, request->to_height));
    const cell_block *cells = map_chunk_at(grid_map(grid, request->profile), chunk_of(cell))->cells;
    bool is_open = cells_is_open(cells, cell.col, cell.row);
    nav_path_query query = nav_path_defaults();
    job->goal.at = (nav_place){.point = to_world(grid, request->to)};
    query.from = (nav_place){.point = to_world(grid, request->from)};
    if (grid_floors(grid)) {
        float from_height = grid_height(
            grid, stored_cell(grid_floors(grid), request->floor, cell_holding(request->from)));
        if (!isnan(from_height)) query.from = nav_place_at_height(query.from, from_height);
        if (!isnan(request->to_height))
            job->goal.at = nav_place_at_height(job->goal.at, request->to_height);
    }
    query.to = &job->goal.at;
    query.to_count = 1;
    query.body = disc_in_world(grid, request->radius, request->profile);
    query.smooth = true;
    query.partial = request->is_partial;
    query.snap =
        MAX(is_open ? request->radius + 1 : 0, (double)request->snap) * grid->def.cell_size;
    if (!(request->is_chase && is_open)) query.within = request->within * grid->def.cell_size;
    if (request->avoider && plan_detour(step, job, &query) != NAV_OK)
        return nav_fail(search, NAV_NO_MEMORY, "there is not enough memory");
    return nav_path_begin_with_shared_moves(search, grid, &query);
}

static void mark_link(const nav_grid *grid, const nav_path_link *taken, corridor_point *end) {
    const link_record *entry = nav_registry_find(&grid->links, taken->link->id);
    end->is_linked = true;
    end->ends[0] = entry->ends[taken->reversed];
    end->ends[1] = entry->ends[!taken->reversed];
}

// The first waypoint is always where the request came from.
static corridor *corridor_of(const nav_grid *grid, const path_request *request,
                             const nav_path *path) {
    size_t added = path->point_count == 1 || (path->start_snapped && !request->avoider) ||
                   (path->link_count && path->links->leg == 0);
    corridor *way = nav_corridor_create(grid->memory, path->point_count + added);
    if (!way) return NULL;
    way->waypoints[0] = (corridor_point){.point = request->from, .floor = request->floor};
    for (size_t i = 0; i < path->point_count; i++)
        way->waypoints[i + added] = (corridor_point){.point = from_world(grid, path->points[i])};
    for (size_t i = 0; grid_floors(grid) && i < path->point_count; i++) {
        corridor_point *stop = &way->waypoints[i + added];
        stop->floor = (uint8_t)nav_floor_near(grid, cell_holding(stop->point), path->heights[i]);
    }
    for (size_t i = 0; i < path->link_count; i++)
        mark_link(grid, &path->links[i], &way->waypoints[path->links[i].leg + 1 + added]);
    nav_corridor_measure(way);
    return way;
}

nav_result nav_path_job_end(nav_search *search, nav_step *step, plan_job *job) {
    const nav_path *path = nav_path_result(search);
    bool is_found = path->status == NAV_PATH_FOUND ||
                    (job->request.is_partial && !job->request.avoider && path->point_count);
    nav_free(job->avoided);
    job->avoided = NULL;
    if ((is_found && !(job->path = corridor_of(step->grid, &job->request, path))) ||
        (job->group && nav_take_route(step, job) != NAV_OK))
        return nav_fail(search, NAV_NO_MEMORY, "there is not enough memory");
    return NAV_OK;
}

// Taking the result

static bool suits(step_worker *worker, const agent *self, const plan_job *job) {
    if (job->owner == self) return true;
    nav_point start = job->request.from;
    double radius = wall_radius(self);
    spend(worker->search, 1000);
    if (!disc_passes(&worker->reader, radius, self->position, start)) return false;
    if (!job->path) return disc_passes(&worker->reader, radius, start, self->position);
    nav_point first = job->path->waypoints[1].point;
    // On ground of several costs it need only be near the first leg, whose own cost is unknown.
    if (is_near(self, start, 2 + 4 * radius))
        return disc_passes(&worker->reader, radius * 0.8, self->position, first);
    return nav_is_shortcut(&worker->reader, radius * 0.8, self->position, first);
}

// With no way round those who stand, an agent keeps trying the way through them.
static void give_up_detour(agent *self) {
    set_flag(self, AGENT_DETOURING, false);
    if (self->field) set_flag(self, AGENT_NEEDS_PATH, false);
}

nav_result nav_take_path(step_worker *worker, agent *self) {
    const nav_step *step = worker->step;
    const plan_job *job = &step->jobs.items[self->job - 1];
    const corridor *route = job->request.formation ? formation_of(step->crowd, self)->route : NULL;
    self->job = 0;
    if (self->formation && formation_of(step->crowd, self)->has_new_route) return NAV_OK;
    if (!suits(worker, self, job)) {
        set_flag(self, AGENT_PLANS_ALONE, true);
    } else if (!job->path && job->request.avoider) {
        give_up_detour(self);
    } else if (!job->path && route) {
        leave_formation(self);
    } else if (!job->path) {
        nav_agent_fail_path(self);
    } else {
        const corridor *path =
            route ? nav_corridor_join(step->grid, job->path, route, job->request.rejoin, self->goal)
                  : retain(job->path);
        if (!path) return NAV_NO_MEMORY;
        nav_agent_start_walk(self, path, 1);
        self->plan_delay = MAX(self->plan_delay, SHORTEN_SECONDS);
    }
    return NAV_OK;
}
