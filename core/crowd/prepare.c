// What each agent does once per step, before any moves: get out of walls, notice edits, tick its
// tree, and ask for a path if it needs one.
#include "analysis/regions.h"
#include "crowd/follow.h"
#include "steering/walls.h"

// The fitting point nearest to where the agent is, on the line from a cell where it stands.
static nav_point edge_towards(step_worker *worker, const agent *self, nav_point stand) {
    grid_body body = disc_of(wall_radius(self));
    double share = nav_cast(&worker->reader, &body, stand, self->position);
    nav_point stop = point_between(stand, self->position, MIN(share, 1.0));
    return nav_is_clear(&worker->reader, &body, stop, stop) ? stop : stand;
}

static nav_result move_to_nearest(step_worker *worker, agent *self) {
    grid_view *view = nav_worker_view(worker, self);
    if (!worker->finding)
        nav_nearest_begin(&worker->finder,
                          (nearest_rules){.limit = INFINITY,
                                          .by_route_point = true,
                                          .has_height = true,
                                          .height = self->height},
                          self->position);
    worker->finding = true;
    TRY(nav_nearest_step(worker->search, &worker->finder));
    worker->finding = false;
    set_flag(self, AGENT_TRAPPED, !worker->finder.cells.count);
    if (!worker->finder.cells.count) {
        self->velocity = self->preferred = (vec){0};
        return NAV_OK;
    }
    nav_cell nearest = nav_nearest_first(&worker->finder);
    self->floor = (uint8_t)floor_of(view->map->floors, nearest);
    select_profile(worker, self);
    self->position =
        edge_towards(worker, self, flat_point(view->map->floors, view_point(view, nearest)));
    return NAV_OK;
}

static nav_result get_out_of_walls(step_worker *worker, agent *self) {
    nav_point was = self->position;
    self->cruise = 0;
    set_flag(self, AGENT_TRAPPED | AGENT_CLEAR_OF_WALLS, false);
    if (disc_passes(&worker->reader, wall_radius(self), was, was)) return NAV_OK;
    if (!nav_push_out(&worker->reader, wall_radius(self), &self->position))
        TRY(move_to_nearest(worker, self));
    set_flag(self, AGENT_CHANGED, true);
    set_flag(self, AGENT_KEEPS_PLACE | AGENT_HAS_CORNER, false);
    if (!has_flag(self, AGENT_PLACED) && !same_point(was, self->position))
        raise_event(self, NAV_EVENT_DISPLACED);
    nav_check_arrival(worker->step->crowd, self);
    return NAV_OK;
}

// The agent may be a little off its first leg, so that one is checked with a thinner disc.
static bool is_path_open(step_worker *worker, const agent *self) {
    const corridor *path = self->path;
    double radius = wall_radius(self);
    nav_point next = path ? path->waypoints[self->leg].point : self->goal;
    spend(worker->search, 200);
    if (!path && nav_heads_for_building(worker, self)) return true;
    return (worker->reader.map->floors || disc_passes(&worker->reader, radius, next, next)) &&
           disc_passes(&worker->reader, MAX(radius / 2, radius - 0.04), self->position, next) &&
           (!path || nav_legs_are_open(worker, path, self->leg + 1, radius));
}

// Whether the rest of an agent's way is enough of a detour that an edit could have cut it short.
static bool could_be_shorter(const step_worker *worker, const agent *self) {
    if (!self->path) return false;
    if (!is_plain(worker->reader.map) || has_flag(self, AGENT_PARTIAL)) return true;
    return remaining_way(self) > 1.1f * vec_length(vec_between(self->position, self->goal)) + 1;
}

// A formation checks its route for all its members.
static void check_path_after_edit(step_worker *worker, agent *self) {
    if (self->field || self->formation || !has_destination(self)) return;
    if (self->state == WALK_NO_PATH && self->order != ORDER_FOLLOW)
        set_flag(self, AGENT_NEEDS_PATH, true);
    if (self->state != WALK_GOING) return;
    if (!is_path_open(worker, self))
        set_flag(self, AGENT_NEEDS_PATH, true);
    else if (worker->step->has_opened && could_be_shorter(worker, self))
        set_flag(self, AGENT_MAY_SHORTEN, true);
}

// Across open ground of one cost, the best path is the straight line. Near its target, a chaser
// also takes it on other ground, unless that is dearer.
static bool can_walk_straight(step_worker *worker, const agent *self) {
    bool is_near_chase = self->order == ORDER_CHASE && is_near(self, self->goal, 16);
    if (has_flag(self, AGENT_DETOURING) || !(is_plain(worker->reader.map) || is_near_chase))
        return false;
    return (sees(worker, self, self->goal) && leads_to_goal(worker, self)) ||
           nav_heads_for_building(worker, self);
}

static void request_path(step_worker *worker, agent *self) {
    if (self->formation) return;
    if (can_walk_straight(worker, self))
        nav_agent_start_walk(self, NULL, 0);
    else
        set_flag(self, AGENT_NEEDS_PATH, true);
}

static bool needs_regions(const nav_step *step, const agent *self) {
    return self->tree && tree_of(step->crowd, self)->asks_reach;
}

nav_result nav_prepare_agent(step_worker *worker, agent *self, size_t index) {
    const nav_step *step = worker->step;
    select_profile(worker, self);
    if (needs_regions(step, self) && !nav_worker_view(worker, self)->regions)
        TRY(nav_regions_step(worker->search));
    if (step->edited || has_flag(self, AGENT_PLACED)) TRY(get_out_of_walls(worker, self));
    set_flag(self, AGENT_PLACED, false);
    if (step->edited) check_path_after_edit(worker, self);
    if (self->field && (step->edited || step->redefined[self->field - 1])) {
        set_flag(self, AGENT_HAS_CORNER, false);
        self->cruise = 0;
    }
    self->plan_delay = MAX(self->plan_delay - (float)step->input.dt, 0.0f);
    if (has_flag(self, AGENT_MAY_SHORTEN) && self->plan_delay == 0)
        set_flag(self, AGENT_NEEDS_PATH, true);
    if (self->tree && !has_flag(self, AGENT_INACTIVE)) nav_tick_tree(worker, index);
    if (self->field || self->order == ORDER_FOLLOW) return NAV_OK;
    if (self->state == WALK_WAITING || has_flag(self, AGENT_NEEDS_PATH)) request_path(worker, self);
    return NAV_OK;
}

nav_result nav_prepare(step_worker *worker, size_t index) {
    return nav_prepare_agent(worker, &worker->step->crowd->agents[index], index);
}
