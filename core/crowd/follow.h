// Following paths and fields: picks the corner, the point that an agent walks towards.
#pragma once

#include "crowd/step.h"
#include "moves/floor_cast.h"
#include "moves/storey.h"
#include "steering/pursuit.h"
#include "steering/walls.h"

// Brings the corner of an agent with a destination up to date. It may find that the agent has lost
// its path or found it again, or needs a new path.
void nav_update_corner(step_worker *worker, agent *self);

// `has_moved`: it has entered another cell, or has no corner.
void nav_follow_path(step_worker *worker, agent *self, bool has_moved);

void nav_set_corner(agent *self, nav_point corner, int side, vec onward);

// Whether sliding will get it there. It looks only a short way.
bool nav_can_head_for(step_worker *worker, const agent *self, nav_point point);

// An agent takes one link in a step, so that each has its event. Returns whether it did.
bool nav_take_link(step_worker *worker, agent *self, const directed_link *link, nav_point start,
                   nav_point end);

// Whether a disc can walk the leg that ends at the waypoint `first`, and all after it.
bool nav_legs_are_open(step_worker *worker, const corridor *path, size_t first, double radius);

// Sets an agent's goal some way further down the field that it follows.
void nav_set_goal_down_field(step_worker *worker, agent *self);

// The field that an agent follows, or NULL.
static inline const nav_field *field_of(const nav_crowd *crowd, const agent *self) {
    return self->field ? crowd->fields[self->field - 1].field : NULL;
}

// Near enough to a point on its path to go on to the next, seen or not.
static inline bool has_reached(const step_worker *worker, const agent *self, nav_point point) {
    return is_near(self, point, MAX(0.15, self->max_speed * worker->step->substep * 0.75));
}

// Whether an agent is within a distance of a place, and not through a floor. `height` is a place's.
static inline bool is_in_range(step_worker *worker, const agent *self, nav_point point,
                               float height, double distance) {
    const nav_grid *grid = worker->step->grid;
    if (!is_near(self, point, distance)) return false;
    if (!grid_floors(grid)) return true;
    storey own = nav_storey_at(grid, point, height);
    return nav_storey_holds(&own, centre_of(cell_of(self)),
                            grid_height(grid, on_floor_of(grid, self, cell_of(self))),
                            &worker->search->spent);
}

// The floor of a place.
static inline int floor_at(const step_worker *worker, nav_point point, float height) {
    const nav_grid *grid = worker->step->grid;
    return grid_floors(grid) ? nav_floor_near(grid, cell_holding(point), height) : 0;
}

// Whether the ground along the straight line to an agent's goal leads to the goal's floor.
static inline bool leads_to_goal(const step_worker *worker, const agent *self) {
    return !worker->reader.map->floors ||
           nav_leads_to_floor(&worker->reader, self->position, self->goal,
                              floor_at(worker, self->goal, self->goal_height));
}

static inline bool sees(step_worker *worker, const agent *self, nav_point point) {
    spend(worker->search, 100);
    return nav_is_shortcut(&worker->reader, wall_radius(self), self->position, point);
}

// Whether a chaser of a building can walk straight up to it.
static inline bool nav_heads_for_building(step_worker *worker, const agent *self) {
    return self->order == ORDER_CHASE && has_flag(self, AGENT_PARTIAL) &&
           is_in_range(worker, self, self->goal, self->goal_height, INFINITY) &&
           nav_faces_building(&worker->reader, self, self->goal);
}
