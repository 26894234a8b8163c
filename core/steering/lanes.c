#include "steering/lanes.h"

#include "steering/walls.h"

// As shares of two agents' radii together.
static const float LANE_WIDTH = 1.1f;
static const float ABREAST = 1.6f; // how far ahead or behind a neighbour still counts
static const float LEAK = 0.12f;   // lost from one lane to the next, so that no ring feeds itself

static const float WIDEST_RADII = 48, WIDEST_CELLS = 64;
static const float NARROWING = 0.5f; // the share of its speed at which a lane that is free closes
static const float LOOK_CELLS = 8;

vec nav_lane_heading(nav_point from, nav_point corner, int side, float lane) {
    vec ahead = vec_between(from, corner);
    return vec_tangent(ahead, lane, (float)-side);
}

static float free_length(map_reader *reader, double radius, nav_point from, vec way, float most) {
    grid_body body = disc_of(radius * 0.99);
    float length =
        most * (float)MIN(nav_cast(reader, &body, from, point_plus(from, way, most)), 1.0);
    return nav_length_before_dearer(reader, from, way, length);
}

float nav_corner_room(map_reader *reader, double radius, nav_point corner, vec inward, vec onward,
                      int side, float most) {
    vec along = vec_unit(vec_add(inward, onward)), out = vec_scale(vec_right(along), (float)-side);
    const vec ways[] = {out, vec_scale(vec_right(inward), (float)-side),
                        vec_scale(vec_right(onward), (float)-side),
                        vec_unit(vec_add(out, vec_scale(along, 0.6f))),
                        vec_unit(vec_sub(out, vec_scale(along, 0.6f)))};
    for (size_t i = 0; i < sizeof ways / sizeof *ways && most > 0; i++)
        most = free_length(reader, radius, corner, ways[i], most);
    return most;
}

// Those who meet at a corner keep right, so the one that has it on its left goes outside.
static float lane_past_oncoming(const agent *self, const neighbour *next) {
    bool is_outer = self->turn.side < 0 && next->other->side > 0;
    return is_outer ? next->other->lane + LANE_WIDTH * next->radii : 0;
}

static float lane_beside(const agent *self, vec heading, const neighbour *next) {
    const agent_proxy *other = next->other;
    if (!other->side) return 0;
    vec theirs = other->heading;
    float agreement = vec_dot(heading, theirs);
    if (agreement < -0.5f) return lane_past_oncoming(self, next);
    if (agreement < 0.3f || other->side != self->turn.side) return 0;
    vec along = vec_unit(vec_add(heading, theirs));
    float inside = vec_cross(along, next->offset) * self->turn.side;
    if (inside < 2 * LEAK * next->radii ||
        fabsf(vec_dot(along, next->offset)) > ABREAST * next->radii)
        return 0;
    return other->lane + MIN(inside - LEAK * next->radii, LANE_WIDTH * next->radii);
}

void nav_update_lane(map_reader *reader, agent *self, const avoidance_query *query) {
    corner_turn *turn = &self->turn;
    vec heading = self->heading;
    float lane = MAX(turn->lane - NARROWING * query->speed * query->substep, 0.0f);
    for (size_t i = 0; i < query->count; i++)
        lane = MAX(lane, lane_beside(self, heading, &query->near[i]));
    if (lane > 0 && turn->room < 0)
        turn->room =
            nav_corner_room(reader, wall_radius(self), self->corner,
                            vec_unit(vec_between(self->position, self->corner)), turn->onward,
                            turn->side, MIN(WIDEST_RADII * (float)self->radius, WIDEST_CELLS));
    turn->lane = MIN(lane, MAX(turn->room, 0.0f));
}

void nav_check_lane(map_reader *reader, agent *self) {
    corner_turn *turn = &self->turn;
    float look = MIN(vec_length(vec_between(self->position, self->corner)), LOOK_CELLS);
    double radius = MAX(wall_radius(self) / 2, self->radius - 0.25);
    while (turn->lane > 0) {
        vec way = nav_lane_heading(self->position, self->corner, turn->side, turn->lane);
        float length = MAX(look - turn->lane / 2, MIN(look, 1.0f));
        if (disc_passes(reader, radius, self->position, point_plus(self->position, way, length)))
            return;
        turn->room = turn->lane = turn->lane > 0.2f ? turn->lane * 0.7f : 0;
    }
}

// Oncoming traffic

static const float ALONGSIDE = 0.5f; // the least cosine between the headings of two who go together
static const float HANDED_ON = 0.93f;    // of a neighbour's veer
static const float VEER_SECONDS = 0.15f; // in which it takes up a change
static const float SHARPEST_VEER = 1.5f; // a tangent

// Positive to pass on the right, which agents prefer unless the other is well to that side.
static float vote_of(const neighbour *next, vec heading) {
    float ahead = vec_dot(heading, next->offset), aside = vec_cross(heading, next->offset);
    bool counts = (vec_dot(heading, next->other->heading) < ONCOMING) &
                  (ahead >= 0.3f * next->radii) & (fabsf(aside) <= 2 * next->radii);
    if (!UNLIKELY(counts)) return 0;
    if (aside < -1.2f * next->radii) return 0.3f;
    return aside < 0.7f * next->radii ? 1 : -0.4f;
}

static bool is_hemmed_in(const avoidance_query *query, vec side) {
    int wall = fabsf(side.x) > fabsf(side.y) ? (side.x > 0 ? 0 : 2) : (side.y > 0 ? 1 : 3);
    vec to_wall =
        query->has_wall_point ? vec_between(query->self->position, query->wall_point) : (vec){0};
    return query->walls[wall] < query->self->radius ||
           vec_dot(vec_unit(to_wall), vec_unit(side)) > 0.5f;
}

vec nav_veer(agent *self, const avoidance_query *query, vec velocity) {
    if (query->around.oncoming < 2 && !(query->around.flags & PROXY_VEERING) && self->veer == 0)
        return velocity;
    vec heading = self->heading;
    float votes = 0, right = 0, left = 0;
    for (const neighbour *next = query->near; next < query->near + query->count; next++) {
        const agent_proxy *other = next->other;
        float vote = vote_of(next, heading);
        if (vote != 0 && other->yield_time == 0 && !is_quarry(query->own, other) &&
            !outweighs(self->mass, other->mass))
            votes += vote;
        if (other->veer == 0 || vec_dot(heading, other->heading) < ALONGSIDE ||
            vec_dot(heading, next->normal) < -0.3f)
            continue;
        right = MAX(right, other->veer);
        left = MIN(left, other->veer);
    }
    // A sidestep is enough for one agent.
    float own = votes > 0 ? MIN(MAX(votes - 1, 0.0f), 1.0f) : MAX(MIN(votes + 0.4f, 0.0f), -1.0f);
    float wanted = MAX(own, HANDED_ON * right) + MIN(own, HANDED_ON * left);
    if (own == 0) wanted = MAX(fabsf(wanted) - 0.03f, 0.0f) * (wanted < 0 ? -1.0f : 1.0f);
    if (wanted != 0 && is_hemmed_in(query, vec_scale(vec_right(heading), wanted))) wanted = 0;
    float most = query->substep / VEER_SECONDS;
    self->veer += MIN(MAX(wanted - self->veer, -most), most);
    self->veer = MIN(MAX(self->veer, -1.0f), 1.0f);
    if (self->veer == 0) return velocity;
    float turn =
        self->veer * MIN(SHARPEST_VEER, query->remaining / (8 * (float)self->radius + 1e-6f));
    return vec_scale(vec_add(velocity, vec_scale(vec_right(velocity), turn)),
                     1 / sqrtf(1 + turn * turn));
}
