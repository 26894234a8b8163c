// On a path, an agent steers round the next turn in its lane, and moves on to the turn after once
// it has come far enough round. It looks at the map when it enters another cell, so most substeps
// read none.
#include "crowd/follow.h"
#include "steering/lanes.h"

enum { SIGHT_CELLS = 12 }; // how far along its leg an agent checks that no wall has come between

bool nav_can_head_for(step_worker *worker, const agent *self, nav_point point) {
    double distance = sqrt(squared_distance(self->position, point));
    // One that walks straight to its goal has already seen the whole way.
    double look = self->path || self->field || self->formation ? SIGHT_CELLS : SIGHT_CELLS / 2.0;
    if (distance > look) point = point_between(self->position, point, look / distance);
    double radius = wall_radius(self);
    return disc_passes(&worker->reader, MAX(radius / 2, radius - 0.25), self->position, point);
}

static bool passes_on_floor(step_worker *worker, int floor, double radius, nav_point from,
                            nav_point to) {
    if (floor == worker->reader.floor) return disc_passes(&worker->reader, radius, from, to);
    map_reader reader;
    reader_open_floor(&reader, worker->reader.map, floor);
    return disc_passes(&reader, radius, from, to);
}

static bool leads_to(const step_worker *worker, const agent *self, const corridor_point *stop) {
    return !worker->reader.map->floors ||
           nav_leads_to_floor(&worker->reader, self->position, stop->point, stop->floor);
}

bool nav_take_link(step_worker *worker, agent *self, const directed_link *link, nav_point start,
                   nav_point end) {
    if (!link || self->link ||
        !(has_reached(worker, self, start) || is_near(self, start, self->radius)))
        return false;
    int floor = floor_of(worker->reader.map->floors, link->ends[LINK_TO]);
    if (!passes_on_floor(worker, floor, wall_radius(self), end, end)) return false;
    self->floor = (uint8_t)floor;
    select_profile(worker, self);
    self->link = link->definition;
    self->position = end;
    self->cell = cell_of(self);
    self->least_remaining = INFINITY;
    self->stall_time = 0;
    set_flag(self, AGENT_CHANGED, true);
    return true;
}

static const directed_link *link_to(const step_worker *worker, const corridor_point *stop) {
    return nav_link_between(worker->reader.map->links, stop->ends[0], stop->ends[1]);
}

bool nav_legs_are_open(step_worker *worker, const corridor *path, size_t first, double radius) {
    spend(worker->search, 5 * (int64_t)path->waypoints[first - 1].remaining);
    for (const corridor_point *end = &path->waypoints[first]; end < path->waypoints + path->count;
         end++) {
        if (end->is_linked && !link_to(worker, end)) return false;
        const corridor_point *start = end->is_linked ? end : end - 1;
        if (!passes_on_floor(worker, start->floor, radius, start->point, end->point)) return false;
    }
    return true;
}

// Whether the agent is level with a turn, or past it, as seen along both of its legs.
static bool is_beyond(const agent *self, const corridor *path) {
    vec offset = vec_between(path->waypoints[self->leg].point, self->position);
    vec onward = corridor_heading(path, self->leg + 1);
    float past = vec_dot(offset, onward);
    return past > 0 && past + vec_dot(offset, corridor_heading(path, self->leg)) > 0;
}

// Whether heading for the next waypoint would no longer take the agent inside its lane.
static bool has_rounded(const agent *self, const corridor *path, int side) {
    float lane = side == self->turn.side ? self->turn.lane : 0;
    vec now = nav_lane_heading(self->position, path->waypoints[self->leg].point, side, lane);
    bool keeps_lane = lane > 0 && nav_corridor_turn(path, self->leg + 1) == side;
    vec then = nav_lane_heading(self->position, path->waypoints[self->leg + 1].point, side,
                                keeps_lane ? lane : 0);
    return (float)side * vec_cross(now, then) <= 0.02f && vec_dot(now, then) > 0;
}

// Whether the agent is done with one waypoint, and can head for the next.
static bool passes_waypoint(step_worker *worker, agent *self, bool has_moved) {
    const corridor_point *stop = &self->path->waypoints[self->leg], *next = stop + 1;
    if (next->is_linked)
        return nav_take_link(worker, self, link_to(worker, next), stop->point, next->point);
    if (has_reached(worker, self, stop->point)) return true;
    int side = nav_corridor_turn(self->path, self->leg);
    bool is_close =
        is_near(self, stop->point, self->radius + self->turn.lane + (has_moved ? 4 : 1));
    if ((is_close || has_moved) && !leads_to(worker, self, next)) return false;
    if (!side) return is_close && sees(worker, self, next->point);
    if (!has_moved && !is_close) return false;
    if (is_beyond(self, self->path) &&
        (has_flag(self, AGENT_IN_RANKS) || nav_can_head_for(worker, self, next->point)))
        return true;
    return has_rounded(self, self->path, side) && sees(worker, self, next->point);
}

// A large disc's leg may graze a one-way side, so that only its very start has a clear line. A new
// path from beside that would lead back to it, so it slides on for as long as it makes progress.
static bool is_setting_off(const step_worker *worker, const agent *self) {
    return worker->reader.map->stats.one_way && self->path && self->leg && self->stall_time < 1 &&
           has_reached(worker, self, self->path->waypoints[self->leg - 1].point);
}

void nav_set_corner(agent *self, nav_point corner, int side, vec onward) {
    if (side != self->turn.side) self->turn.lane = 0;
    if (side != self->turn.side || !same_point(corner, self->corner)) self->turn.room = -1;
    self->corner = corner;
    self->turn.side = (int8_t)side;
    self->turn.onward = onward;
}

static void aim_at_waypoint(agent *self) {
    const corridor *path = self->path;
    int side = path ? nav_corridor_turn(path, self->leg) : 0;
    nav_set_corner(self, path ? path->waypoints[self->leg].point : self->goal, side,
                   side ? corridor_heading(path, self->leg + 1) : (vec){0});
    self->after_corner = path ? path->waypoints[self->leg].remaining : 0;
    set_flag(self, AGENT_LAST_LEG, !path || self->leg + 1 == path->count);
}

// On the last leg of a gathering, an agent heads for its own place. The places turn with the way.
static void aim_at_place(step_worker *worker, agent *self) {
    if (self->path && self->path->count > 2) {
        vec approach = corridor_heading(self->path, self->leg);
        if (vec_is_zero(approach)) return;
        self->offset =
            vec_add(vec_scale(approach, vec_dot(self->approach, self->offset)),
                    vec_scale(vec_right(approach), vec_cross(self->approach, self->offset)));
        self->approach = approach;
    }
    grid_body body = disc_of(wall_radius(self));
    nav_point place = point_plus(self->corner, self->offset, 1);
    double share = nav_cast(&worker->reader, &body, self->corner, place);
    if (share <= 1) place = point_between(self->corner, place, 0.99 * share);
    if (nav_can_head_for(worker, self, place)) self->corner = place;
}

static bool has_lost_path(step_worker *worker, const agent *self) {
    if (self->path && !has_flag(self, AGENT_IN_RANKS) &&
        !leads_to(worker, self, &self->path->waypoints[self->leg]))
        return true;
    if (!self->path && !leads_to_goal(worker, self)) return !nav_heads_for_building(worker, self);
    if (has_flag(self, AGENT_IN_RANKS) || nav_can_head_for(worker, self, self->corner))
        return false;
    return !is_setting_off(worker, self) && (self->path || !nav_heads_for_building(worker, self));
}

void nav_follow_path(step_worker *worker, agent *self, bool has_moved) {
    for (; self->path && self->leg + 1 < self->path->count; self->leg++, has_moved = true)
        if (!passes_waypoint(worker, self, has_moved)) break;
    if (!has_moved) return;
    aim_at_waypoint(self);
    if (has_flag(self, AGENT_LAST_LEG) && !vec_is_zero(self->approach)) aim_at_place(worker, self);
    if (has_lost_path(worker, self)) set_flag(self, AGENT_NEEDS_PATH, true);
}
