#include "steering/pursuit.h"

#include "moves/floor_cast.h"
#include "steering/walls.h"

enum { SPOTS = 32, REFUGE_WAYS = 16 };

// The sine and cosine of a 32nd of a circle, written out so that no libm can change a result.
static const vec SPOT_TURN = {0.98078528f, 0.19509032f};
static const float LEAD_SECONDS = 3; // a chaser further off than this heads for where its target is

static vec next_way(vec way, float side) {
    return vec_add(vec_scale(way, SPOT_TURN.x), vec_scale(vec_right(way), side * SPOT_TURN.y));
}

// Buildings

bool nav_building_edge(map_reader *reader, nav_point target, vec way, nav_point *edge) {
    nav_point end = point_plus(target, way, BUILDING_REACH);
    for (cell_walk walk = nav_walk_begin(target, end); nav_walk_next(&walk);) {
        if (read_cost(reader, walk.cell) == 0) continue;
        *edge = point_between(target, end, walk.entered);
        return true;
    }
    return false;
}

// The outline of a round building is made of steps, so the line may leave it a little early.
bool nav_touches_building(map_reader *reader, nav_point point, double reach, nav_point target) {
    nav_point contact, edge;
    return is_near_point(point, target, BUILDING_REACH + reach) &&
           nav_nearest_wall(reader, point, reach, &contact) &&
           nav_building_edge(reader, target, vec_unit(vec_between(target, contact)), &edge) &&
           is_near_point(edge, contact, 0.25);
}

bool nav_faces_building(map_reader *reader, const agent *self, nav_point target) {
    grid_body body = disc_of(wall_radius(self));
    double share = MIN(nav_cast(reader, &body, self->position, target), 1.0);
    return nav_touches_building(reader, point_between(self->position, target, share),
                                wall_radius(self) + 0.01, target);
}

// Chasing

vec nav_intercept(const agent *self, const avoidance_query *query, nav_point point, float stop) {
    vec ahead = vec_between(self->position, point), way = vec_unit(ahead);
    float distance = vec_length(ahead), speed = query->speed;
    vec drift = distance < LEAD_SECONDS * speed ? self->goal_velocity : (vec){0};
    float across = MIN(MAX(vec_cross(way, drift), -0.7f * speed), 0.7f * speed);
    float closing = stopping_speed(self, MAX(distance - stop, 0.0f), query->substep);
    float along =
        MIN(MAX(vec_dot(way, drift), 0.0f) + closing, sqrtf(speed * speed - across * across));
    return vec_add(vec_scale(way, along), vec_scale(vec_right(way), across));
}

static bool spot_towards(map_reader *reader, const agent *self, vec way, nav_point *spot) {
    nav_point from = self->goal;
    float distance = 0.93f * self->within;
    if (read_cost(reader, cell_holding(from)) == 0) {
        if (!nav_building_edge(reader, self->goal, way, &from)) return false;
        distance =
            MAX(distance - vec_length(vec_between(self->goal, from)), (float)self->radius / 2);
        *spot = point_plus(from, way, distance + 0.01f);
        return nav_push_out(reader, wall_radius(self), spot);
    }
    *spot = point_plus(from, way, distance);
    return disc_passes(reader, wall_radius(self), *spot, *spot) &&
           disc_passes(reader, 1.0 / 1024, *spot, from);
}

bool nav_find_free_spot(map_reader *reader, const neighbour_grid *others, size_t index,
                        const agent *self, nav_point *spot) {
    vec ways[2];
    ways[0] = ways[1] = vec_unit(vec_between(self->goal, self->position));
    for (int i = 1; i <= SPOTS; i++) {
        if (i > 1) ways[i % 2] = next_way(ways[i % 2], i % 2 ? 1 : -1);
        if (spot_towards(reader, self, ways[i % 2], spot) &&
            !nav_neighbours_stand_at(others, index, *spot))
            return true;
    }
    return false;
}

// Fleeing

static nav_point run_towards(map_reader *reader, const agent *self, int floor, nav_point from,
                             vec way, float stride) {
    grid_body body = disc_of(wall_radius(self));
    double share =
        MIN(nav_cast_from_floor(reader, &body, floor, from, point_plus(from, way, stride)), 1.0);
    return point_plus(from, way, stride * (float)share * 0.98f);
}

// How far from the threat a second stride could take the agent. This tells a way out from a pocket.
static float best_prospect(map_reader *reader, const agent *self, nav_point from, nav_point threat,
                           float stride) {
    vec way = vec_unit(vec_between(threat, from));
    int floor = nav_floor_after(reader->map->floors, self->floor, self->position, from);
    float best = 0;
    const vec ways[] = {way,     vec_right(way), vec_scale(vec_right(way), -1), {1, 0}, {0, 1},
                        {-1, 0}, {0, -1}};
    for (size_t i = 0; i < sizeof ways / sizeof *ways; i++)
        best = MAX(best, vec_length(vec_between(
                             threat, run_towards(reader, self, floor, from, ways[i], stride))));
    return best;
}

// Higher for a walk that ends far from the threat, leads on from there, and does not pass it.
static float refuge_score(map_reader *reader, const agent *self, nav_point end, nav_point threat,
                          float stride) {
    vec walk = vec_between(self->position, end), danger = vec_between(self->position, threat);
    float share = MIN(MAX(vec_dot(danger, walk) / (vec_dot(walk, walk) + 1e-12f), 0.0f), 1.0f);
    float closest = vec_length(vec_sub(danger, vec_scale(walk, share)));
    return vec_length(vec_between(threat, end)) + 2 * closest +
           best_prospect(reader, self, end, threat, stride) / 2;
}

nav_point nav_find_refuge(const profile_map *map, const agent *self, nav_point threat,
                          float stride) {
    map_reader reader;
    reader_open(&reader, map);
    vec way = vec_unit(vec_between(threat, self->position));
    if (vec_is_zero(way)) way = self->facing;
    nav_point refuge = self->position;
    float best = refuge_score(&reader, self, refuge, threat, stride) + 0.1f * stride;
    for (int i = 0; i < REFUGE_WAYS; i++, way = next_way(next_way(way, 1), 1)) {
        nav_point end = run_towards(&reader, self, self->floor, self->position, way, stride);
        float score = refuge_score(&reader, self, end, threat, stride) +
                      0.2f * stride * vec_dot(way, self->velocity) / (self->max_speed + 1e-6f);
        if (score <= best) continue;
        best = score;
        refuge = end;
    }
    return refuge;
}
