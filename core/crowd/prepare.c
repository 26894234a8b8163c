// What each agent does once per step, before any moves: get out of walls, notice edits, tick its
// tree, and ask for a path if it needs one.
#include "analysis/regions.h"
#include "crowd/steering.h"
#include "crowd/walls.h"

// The fitting point nearest to where the agent is, on the line from a cell where it stands.
static nav_point edge_towards(step_worker *worker, const agent *self, nav_point stand) {
    grid_body body = disc_of(wall_radius(self));
    double share = nav_cast(&worker->reader, &body, stand, self->position);
    nav_point stop = point_along(stand, self->position, MIN(share, 1.0));
    return nav_is_clear(&worker->reader, &body, stop, stop) ? stop : stand;
}

static nav_result move_to_nearest(step_worker *worker, agent *self) {
    grid_view *view = nav_worker_view(worker, self);
    if (!worker->finding)
        nav_nearest_begin(&worker->finder,
                          (nearest_rules){.limit = INFINITY, .by_route_point = true},
                          self->position);
    worker->finding = true;
    TRY(nav_nearest_step(worker->search, &worker->finder));
    worker->finding = false;
    set_flag(self, AGENT_TRAPPED, !worker->finder.cells.count);
    if (worker->finder.cells.count)
        self->position =
            edge_towards(worker, self, view_point(view, nav_nearest_first(&worker->finder)));
    else
        self->velocity = self->preferred = (vec){0};
    return NAV_OK;
}

static nav_result get_out_of_walls(step_worker *worker, agent *self) {
    nav_point was = self->position;
    set_flag(self, AGENT_TRAPPED, false);
    if (disc_passes(&worker->reader, wall_radius(self), was, was)) return NAV_OK;
    if (!nav_push_out(&worker->reader, wall_radius(self), &self->position))
        TRY(move_to_nearest(worker, self));
    set_flag(self, AGENT_CHANGED, true);
    set_flag(self, AGENT_KEEPS_PLACE | AGENT_HAS_CORNER, false);
    nav_check_arrival(worker->step->crowd, self);
    return NAV_OK;
}

static bool is_leg_open(step_worker *worker, double radius, const corridor_point *end) {
    if (end->is_linked && !link_to(worker, end)) return false;
    return disc_passes(&worker->reader, radius, end->is_linked ? end->point : end[-1].point,
                       end->point);
}

// The agent may be a little off its first leg, so that one is checked with a thinner disc.
static bool is_path_open(step_worker *worker, const agent *self) {
    const corridor *path = self->path;
    double radius = wall_radius(self);
    nav_point next = path ? path->waypoints[self->leg].point : self->goal;
    spend(worker->search, 200 + (path ? 5 * (int64_t)path->waypoints[self->leg].remaining : 0));
    if (!disc_passes(&worker->reader, radius, next, next) ||
        !disc_passes(&worker->reader, MAX(radius / 2, radius - 0.04), self->position, next))
        return false;
    for (size_t i = self->leg + 1; path && i < path->count; i++)
        if (!is_leg_open(worker, radius, &path->waypoints[i])) return false;
    return true;
}

static void check_path_after_edit(step_worker *worker, agent *self) {
    if (self->field) return;
    if (self->state == WALK_NO_PATH && self->order != ORDER_FOLLOW)
        set_flag(self, AGENT_NEEDS_PATH, true);
    else if (self->state == WALK_GOING && !is_path_open(worker, self))
        set_flag(self, AGENT_NEEDS_PATH, true);
}

// Across open ground of one cost, the best path is the straight line.
static void request_path(step_worker *worker, agent *self) {
    spend(worker->search, 100);
    if (is_plain(worker->reader.map) &&
        disc_passes(&worker->reader, wall_radius(self), self->position, self->goal))
        nav_agent_start_walk(self, NULL);
    else
        set_flag(self, AGENT_NEEDS_PATH, true);
}

static bool needs_regions(const nav_step *step, const agent *self) {
    return self->tree && tree_of(step->crowd, self)->asks_reach;
}

nav_result nav_prepare_agent(step_worker *worker, size_t index) {
    const nav_step *step = worker->step;
    agent *self = &step->crowd->agents[index];
    select_profile(worker, self);
    if (needs_regions(step, self) && !nav_worker_view(worker, self)->regions)
        TRY(nav_regions_step(worker->search));
    if (step->edited || has_flag(self, AGENT_PLACED)) TRY(get_out_of_walls(worker, self));
    set_flag(self, AGENT_PLACED, false);
    if (step->edited) check_path_after_edit(worker, self);
    if (self->field && (step->edited || step->redefined[self->field - 1]))
        set_flag(self, AGENT_HAS_CORNER, false);
    if (self->tree && !has_flag(self, AGENT_INACTIVE)) nav_tick_tree(worker, index);
    if (self->field || self->order == ORDER_FOLLOW) return NAV_OK;
    if (self->state == WALK_WAITING || has_flag(self, AGENT_NEEDS_PATH)) request_path(worker, self);
    return NAV_OK;
}
