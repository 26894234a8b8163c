// One agent. Lengths are in cells and times in seconds. Saved crowds hold the numbers of the enums
// here, so new values go at the end.
#pragma once

#include "moves/body.h"
#include "nav/crowd.h"
#include "steering/corridor.h"

typedef enum {
    ORDER_NONE,
    ORDER_MOVE,
    ORDER_CHASE,
    ORDER_FOLLOW,
    ORDER_HOLD,
    ORDER_STEER,
    ORDER_FLEE,
} order_kind;

typedef enum { WALK_IDLE, WALK_WAITING, WALK_GOING, WALK_ARRIVED, WALK_NO_PATH } walk_state;

enum {
    AGENT_INACTIVE = 1 << 0,
    AGENT_TRAPPED = 1 << 1,     // it fits nowhere on the grid
    AGENT_NEEDS_PATH = 1 << 2,  // it is queued for a path
    AGENT_HAS_CORNER = 1 << 3,  // `corner` holds while it stays in `cell`
    AGENT_LAST_LEG = 1 << 4,    // `corner` is the end of its path
    AGENT_KEEPS_PLACE = 1 << 5, // it has arrived, and goes back to `corner` if it is pushed away
    AGENT_ANNOUNCED = 1 << 6,   // this order has had its ARRIVED
    AGENT_STUCK = 1 << 7,
    AGENT_CHANGED = 1 << 8,
    AGENT_CLEAR_OF_WALLS = 1 << 9, // by far more than its position could be rounded
    AGENT_OWN_MASS = 1 << 10,      // its mass was given, and does not follow its radius
    AGENT_PARTIAL = 1 << 11,       // with no way to its goal, it goes as near as it can
    AGENT_PLANS_ALONE = 1 << 12,   // a neighbour's path did not suit it
    AGENT_DETOURING = 1 << 13,     // its paths go round agents that it cannot push
    AGENT_MAY_SHORTEN = 1 << 14,   // an edit may have opened a shorter way
    AGENT_HAS_QUARRY = 1 << 15,    // it chases, or last chased, the agent `quarry`
    AGENT_ENGAGED = 1 << 16,       // it stands where a chase ended, and other chasers go round it
    AGENT_QUEUED = 1 << 17,        // it chases, but waits for room near its target
    AGENT_IN_RANKS = 1 << 18,      // it walks straight to its moving place in a formation
    AGENT_SQUEEZED = 1 << 19,      // walls are in the way of that place
    AGENT_GOES_FIRST = 1 << 20,    // its order leads in a direction that has the right of way
    AGENT_SAVED_FLAGS = (1 << 24) - 1,
    // These do not outlast a step.
    AGENT_PLACED = 1 << 24,
    AGENT_REMOVED = 1 << 25,
    AGENT_NEEDS_FIELD = 1 << 26, // its tree has given it a field to follow
    AGENT_SWAPPED = 1 << 27,     // it has another place in its formation
};

// A request that the neighbours in an agent's way move aside.
typedef struct {
    vec velocity;    // zero for none
    float priority;  // the higher goes first
    float remaining; // of the path of the agent that it comes from
    float mass;      // of that agent
} push_request;

// How an agent rounds its corner. Agents that walk abreast keep to lanes, one outside the other.
typedef struct {
    vec onward;  // the direction of the way after the corner
    float lane;  // how far outside the corner it means to pass
    float room;  // the widest lane that walls allow; negative until measured
    int8_t side; // 1 if the way turns right there, -1 if left, 0 if neither
} corner_turn;

// The members that every stage of a step reads come first, so that most stages read one cache line.
typedef struct {
    nav_point position;
    double radius;
    const corridor *path; // NULL if it follows a shared field or walks straight
    uint32_t id, flags, ignored_teams;
    uint32_t formation;  // counted from 1; 0 for none
    uint8_t field, tree; // likewise
    uint16_t profile;
    uint8_t order, state, team;
    uint8_t floor;     // positions are flat, and this is the home floor of the ground under it
    uint8_t events;    // a bit for each `nav_event_kind`
    int8_t skirt_side; // on which it is going round standing agents: 1 right, -1 left, or 0
    float plan_delay;  // until it may look for a detour or a shorter way again
    float cruise;      // for how many more seconds it can keep its velocity without a thought

    nav_point goal, corner;
    vec velocity;
    vec heading;       // the direction of its way, before any other agent turns it; zero at rest
    vec preferred;     // the velocity that it would take if nobody pressed on it
    push_request push; // that it is giving way to, and passes on
    corner_turn turn;
    float max_speed, max_accel, mass;
    float veer;         // from -1 to 1: how firmly it bears left or right, to pass oncoming traffic
    float yield_time;   // for how much longer it stands back for traffic that has the right of way
    float after_corner; // the length or cost of its path after `corner`
    uint32_t quarry;

    float least_remaining; // the least that was left of its path, when it last made progress
    float stall_time;      // for how long it has made none
    float within;          // its walk ends this near to `goal`
    float snap;            // how far a blocked goal may be moved
    float height;
    float goal_height; // as a place's, or NaN
    uint32_t leg;
    uint32_t job; // the search of this step whose path it will take, counted from 1
    nav_cell cell;
    vec facing;
    vec final_facing;     // that it takes on arriving, or zero
    vec goal_velocity;    // of what it chases; or the velocity that it is steered at
    vec offset;           // of its place from the centre of its group, or from what it chases
    vec approach;         // the direction in which `offset` expects a gathering to arrive
    const nav_link *link; // that it took in the last tick; the crowd's grid owns it
} agent;

static inline bool has_flag(const agent *self, uint32_t flags) {
    return self->flags & flags;
}

static inline void set_flag(agent *self, uint32_t flags, bool on) {
    self->flags = on ? self->flags | flags : self->flags & ~flags;
}

static inline nav_cell cell_of(const agent *self) {
    return (nav_cell){floor_cell(self->position.x), floor_cell(self->position.y)};
}

static inline bool is_near(const agent *self, nav_point point, double distance) {
    return is_near_point(self->position, point, distance);
}

static inline bool has_destination(const agent *self) {
    return self->order != ORDER_NONE && self->order != ORDER_HOLD && self->order != ORDER_STEER;
}

// Whether nothing can push it.
static inline bool is_fixed(const agent *self) {
    return has_flag(self, AGENT_INACTIVE | AGENT_TRAPPED) || self->max_speed == 0 ||
           self->order == ORDER_HOLD;
}

static inline bool is_resting(const agent *self) {
    return self->state != WALK_GOING || has_flag(self, AGENT_QUEUED) || is_fixed(self);
}

// Whether an agent is only going back to a goal that it was pushed from, so it pushes nobody.
static inline bool is_returning(const agent *self) {
    return self->order == ORDER_MOVE && has_flag(self, AGENT_ANNOUNCED);
}

// Whether an agent that stands is too heavy for a walker to move.
static inline bool outweighs(float standing_mass, float walking_mass) {
    return standing_mass >= 3 * walking_mass;
}

// Of an agent that is under way.
static inline float remaining_way(const agent *self) {
    return self->after_corner + vec_length(vec_between(self->position, self->corner));
}

static inline float arrival_distance(const agent *self) {
    return (float)MAX(self->radius / 8, 0.01);
}

static inline void leave_formation(agent *self) {
    self->formation = 0;
    set_flag(self, AGENT_IN_RANKS | AGENT_SQUEEZED | AGENT_SWAPPED, false);
}

// Moves an agent that cruises on by a substep. False if it may not go so far.
static inline bool cruise_on(nav_point *position, vec velocity, float *cruise, float substep) {
    if (*cruise < substep) return false;
    *cruise -= substep;
    *position = point_plus(*position, velocity, substep);
    return true;
}

static inline void face_velocity(agent *self) {
    float speed = vec_length(self->velocity);
    if (speed > 1e-6f) self->facing = vec_scale(self->velocity, 1 / speed);
}

static inline void forget_last_tick(agent *self) {
    self->events = 0;
    self->link = NULL;
    set_flag(self, AGENT_CHANGED, false);
}

// Apart from those of its tree.
static inline size_t own_event_count(const agent *self) {
    return (size_t)count_bits(self->events) + !!self->link;
}

static inline void raise_event(agent *self, nav_event_kind kind) {
    self->events |= (uint8_t)(1 << kind);
}

// Against walls even a point has a little width, so that it never stands on an edge.
static inline double wall_radius(const agent *self) {
    return MAX(self->radius, 1.0 / 1024);
}

// Agents with the same value pass the same gaps, so they share their moves and their fields.
static inline double moves_radius(const agent *self) {
    return self->radius <= 0.5 + BODY_SLACK ? 0.25 : nav_widest_radius_like(self->radius);
}

// Points and directions are ranked along this line. Its slant keeps rows, columns and diagonals
// from tying.
static const vec SLANT = {1, 0.618f};

// The square of its radius in world units.
float nav_default_mass(const agent *self, double cell_size);

// Replaces an agent's order. If that has a destination, it then waits for its path.
void nav_agent_order(agent *self, order_kind order, nav_point goal);

// Takes over a path, which may be NULL, and sets out for the waypoint `leg`.
void nav_agent_start_walk(agent *self, const corridor *path, uint32_t leg);

void nav_agent_fail_path(agent *self);

// Drops its path but not its order.
void nav_agent_plan_again(agent *self);
