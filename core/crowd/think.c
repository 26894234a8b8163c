// What each agent does once per step, before any moves: get out of walls, notice edits, tick its
// tree, and ask for a path if it needs one.
#include "body/regions.h"
#include "crowd/aim.h"
#include "crowd/walls.h"

// The fitting point nearest to where the agent is, on the line from a cell where it stands.
static nav_point edge_towards(worker *hand, const agent *self, nav_point stand) {
    body walker = disc_of(wall_radius(self));
    double share = nav_cast(&hand->cursor, &walker, stand, self->position);
    nav_point stop = point_along(stand, self->position, MIN(share, 1.0));
    return nav_is_clear(&hand->cursor, &walker, stop, stop) ? stop : stand;
}

static nav_result move_to_nearest(worker *hand, agent *self) {
    view *scene = nav_worker_view(hand, self);
    if (!hand->finding)
        nav_nearest_begin(&hand->finder, (nearest_rules){.limit = INFINITY, .by_stance = true},
                          self->position);
    hand->finding = true;
    TRY(nav_nearest_step(hand->search, &hand->finder));
    hand->finding = false;
    set_flag(self, AGENT_TRAPPED, !hand->finder.cells.count);
    if (hand->finder.cells.count)
        self->position =
            edge_towards(hand, self, view_point(scene, nav_nearest_first(&hand->finder)));
    else
        self->velocity = self->wish = (vec){0};
    return NAV_OK;
}

static nav_result get_out_of_walls(worker *hand, agent *self) {
    nav_point was = self->position;
    set_flag(self, AGENT_TRAPPED, false);
    if (disc_passes(&hand->cursor, wall_radius(self), was, was)) return NAV_OK;
    if (!nav_push_out(&hand->cursor, wall_radius(self), &self->position))
        TRY(move_to_nearest(hand, self));
    set_flag(self, AGENT_CHANGED, true);
    set_flag(self, AGENT_HOLDS | AGENT_AIMED, false);
    nav_check_arrival(hand->step->crowd, self);
    return NAV_OK;
}

static bool is_leg_open(worker *hand, double radius, const way_stop *end) {
    if (end->is_linked && !hop_to(hand, end)) return false;
    return disc_passes(&hand->cursor, radius, end->is_linked ? end->point : end[-1].point,
                       end->point);
}

// The agent may be a little off its first leg, so that one is checked with a thinner disc.
static bool is_way_open(worker *hand, const agent *self) {
    const itinerary *route = self->route;
    double radius = wall_radius(self);
    nav_point next = route ? route->stops[self->leg].point : self->goal;
    spend(hand->search, 200 + (route ? 5 * (int64_t)route->stops[self->leg].left : 0));
    if (!disc_passes(&hand->cursor, radius, next, next) ||
        !disc_passes(&hand->cursor, MAX(radius / 2, radius - 0.04), self->position, next))
        return false;
    for (size_t i = self->leg + 1; route && i < route->count; i++)
        if (!is_leg_open(hand, radius, &route->stops[i])) return false;
    return true;
}

static void notice_edit(worker *hand, agent *self) {
    if (self->flow) return;
    if (self->state == WALK_LOST && self->order != ORDER_FOLLOW)
        set_flag(self, AGENT_REPLANS, true);
    else if (self->state == WALK_GOING && !is_way_open(hand, self))
        set_flag(self, AGENT_REPLANS, true);
}

// Across open ground of one cost, the best path is the straight line.
static void seek_way(worker *hand, agent *self) {
    spend(hand->search, 100);
    if (is_plain(hand->cursor.map) &&
        disc_passes(&hand->cursor, wall_radius(self), self->position, self->goal))
        nav_agent_set_out(self, NULL);
    else
        set_flag(self, AGENT_REPLANS, true);
}

static bool needs_regions(const nav_step *step, const agent *self) {
    return self->tree && tree_of(step->crowd, self)->asks_reach;
}

nav_result nav_think(worker *hand, size_t index) {
    const nav_step *step = hand->step;
    agent *self = &step->crowd->agents[index];
    turn_to(hand, self);
    if (needs_regions(step, self) && !nav_worker_view(hand, self)->regions)
        TRY(nav_regions_step(hand->search));
    if (step->edited || has_flag(self, AGENT_PLACED)) TRY(get_out_of_walls(hand, self));
    set_flag(self, AGENT_PLACED, false);
    if (step->edited) notice_edit(hand, self);
    if (self->flow && (step->edited || step->redefined[self->flow - 1]))
        set_flag(self, AGENT_AIMED, false);
    if (self->tree && !has_flag(self, AGENT_INACTIVE)) nav_tick_tree(hand, index);
    if (self->flow || self->order == ORDER_FOLLOW) return NAV_OK;
    if (self->state == WALK_WAITING || has_flag(self, AGENT_REPLANS)) seek_way(hand, self);
    return NAV_OK;
}
