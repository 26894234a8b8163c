// What a caller can ask of a crowd beyond where its agents are.
#include "crowd/crowd.h"
#include "moves/grid_task.h"
#include "steering/walls.h"

#include <float.h>

// Rounded positions

static float nudged(float value, int steps) {
    for (; steps; steps -= steps > 0 ? 1 : -1)
        value = nextafterf(value, steps > 0 ? FLT_MAX : -FLT_MAX);
    return value;
}

// Tries the floats about a position, nearest first, for one at which a disc fits.
static bool round_to_fit(map_reader *reader, const nav_grid *grid, double radius,
                         float position[2]) {
    static const int steps[] = {0, 1, -1, 2, -2};
    for (int sum = 0; sum <= 8; sum++)
        for (int i = MAX(sum - 4, 0); i <= MIN(sum, 4); i++) {
            float x = nudged(position[0], steps[i]), y = nudged(position[1], steps[sum - i]);
            nav_point point = from_world(grid, (nav_point){x, y});
            if (!disc_passes(reader, radius, point, point)) continue;
            position[0] = x;
            position[1] = y;
            return true;
        }
    return false;
}

// Where there is room, it also leaves half a float's precision to spare, since a float that is
// written as a decimal and read as a double may move that far.
void nav_crowd_float_position(const nav_crowd *crowd, size_t index, float position[2]) {
    agent spare;
    const agent *self = agent_at(crowd, index, &spare);
    nav_point exact = to_world(crowd->grid, self->position);
    position[0] = (float)exact.x;
    position[1] = (float)exact.y;
    double error = MAX(fabs(exact.x), fabs(exact.y)) * FLT_EPSILON / crowd->grid->def.cell_size;
    if (has_flag(self, AGENT_CLEAR_OF_WALLS) && error < WALL_MARGIN / 2) return;
    map_reader reader;
    reader_open_floor(&reader, grid_map(crowd->grid, self->profile), self->floor);
    double radius = MAX(self->radius, 2 * BODY_SLACK);
    if (error > 1 || !round_to_fit(&reader, crowd->grid, radius + 0.75 * error, position))
        round_to_fit(&reader, crowd->grid, radius, position);
}

// Details

static nav_agent_state state_of(const agent *self) {
    if (self->state != WALK_GOING) return (nav_agent_state)self->state;
    return has_flag(self, AGENT_STUCK)    ? NAV_AGENT_STUCK
           : has_flag(self, AGENT_QUEUED) ? NAV_AGENT_QUEUED
                                          : NAV_AGENT_MOVING;
}

static void describe_node(const nav_crowd *crowd, size_t index, nav_agent_details *details) {
    const nav_behaviour *behaviour = tree_of(crowd, peek_agent(crowd, index));
    if (!behaviour || tree_state_at(crowd, index)->running == NO_OP) return;
    const nav_node *node = behaviour->ops[tree_state_at(crowd, index)->running].node;
    details->node = (int32_t)(node - behaviour->nodes);
    details->node_name = node->name;
}

nav_agent_details nav_crowd_details(const nav_crowd *crowd, size_t index) {
    _Static_assert((int)NAV_ORDER_FLEE == ORDER_FLEE && (int)NAV_AGENT_NO_PATH == WALK_NO_PATH,
                   "the public numbers are the same");
    agent spare;
    const agent *self = agent_at(crowd, index, &spare);
    double size = crowd->grid->def.cell_size;
    nav_agent_details details = {.order = (nav_order)self->order,
                                 .state = state_of(self),
                                 .active = !has_flag(self, AGENT_INACTIVE),
                                 .goal = to_world(crowd->grid, self->goal),
                                 .node = -1,
                                 .profile = nav_grid_profile(crowd->grid, self->profile),
                                 .mass = self->mass,
                                 .max_speed = self->max_speed * size,
                                 .max_accel = self->max_accel * size,
                                 .team = self->team,
                                 .ignore_teams = self->ignored_teams};
    describe_node(crowd, index, &details);
    if (self->state != WALK_GOING || !has_destination(self)) return details;
    details.point_count = self->path ? self->path->count - self->leg : 1;
    vec next =
        vec_between(self->position, from_world(crowd->grid, nav_crowd_waypoint(crowd, index, 0)));
    float after = self->path    ? self->path->waypoints[self->leg].remaining
                  : self->field ? self->after_corner
                                : 0;
    details.remaining = (vec_length(next) + after) * (self->field && !self->path ? 1 : size);
    return details;
}

nav_point nav_crowd_waypoint(const nav_crowd *crowd, size_t index, size_t point) {
    agent spare;
    const agent *self = agent_at(crowd, index, &spare);
    if (self->path) return to_world(crowd->grid, self->path->waypoints[self->leg + point].point);
    return to_world(crowd->grid, self->field ? self->corner : self->goal);
}

// Edits

static bool fits_on(const nav_grid *grid, const nav_crowd *crowd, const agent *self) {
    map_reader reader;
    reader_open_floor(&reader, grid_map(grid, nav_carry_profile(crowd->grid, grid, self->profile)),
                      self->floor);
    return disc_passes(&reader, wall_radius(self), self->position, self->position);
}

bool nav_crowd_is_covered(const nav_crowd *crowd, const nav_grid *before, const nav_grid *after,
                          nav_rect changed) {
    for (size_t i = 0; i < crowd->count; i++) {
        agent spare;
        const agent *self = agent_at(crowd, i, &spare);
        double reach = self->radius + 1;
        if (self->position.x > changed.col - reach && self->position.y > changed.row - reach &&
            self->position.x < changed.col + reach + changed.cols &&
            self->position.y < changed.row + reach + changed.rows && !fits_on(after, crowd, self) &&
            fits_on(before, crowd, self))
            return true;
    }
    return false;
}
