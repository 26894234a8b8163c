// The inside of a crowd. Lengths are in cells and times in seconds. Saved crowds hold the numbers
// of the enums here, so new values go at the end.
#pragma once

#include "behaviour/behaviour.h"
#include "crowd/point_index.h"
#include "crowd/vec.h"
#include "moves/body.h"
#include "nav/crowd.h"

typedef struct {
    nav_point point;
    float remaining;  // the length of the legs after it, apart from links
    bool is_linked;   // a link leads here from the waypoint before,
    nav_cell ends[2]; // between these cells
} corridor_point;

// The waypoints of one agent's smoothed path.
typedef struct {
    counted head;
    size_t count;
    corridor_point waypoints[];
} corridor;

typedef enum { FIELD_TO_PLACE, FIELD_TO_GROUP, FIELD_NAMED } field_kind;

// What a field that agents share is made from. Members that its kind does not use are zero.
typedef struct {
    field_kind kind;
    uint32_t group;
    int profile;
    double radius;
    nav_point goal;
    char name[NAV_MAX_NAME_BYTES + 1];
} field_key;

typedef struct {
    field_key def;
    const nav_field *field; // a cache; NULL if not built, or if the name has no field
    uint64_t fingerprint;   // of the field's definition at the last step, or 0
    size_t users;           // 0 for a free entry
} shared_field;

typedef enum { ORDER_NONE, ORDER_MOVE, ORDER_CHASE, ORDER_FOLLOW } order_kind;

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
    // These do not outlast a step.
    AGENT_PLACED = 1 << 9,
    AGENT_REMOVED = 1 << 10,
    AGENT_NEEDS_FIELD = 1 << 11, // its tree has given it a field to follow
};

// A request that the neighbours in an agent's way move aside.
typedef struct {
    vec velocity;    // zero for none
    float priority;  // the higher goes first
    float remaining; // of the path of the agent that it comes from
} push_request;

enum { AGENT_EVENTS = 1 << NAV_EVENT_ARRIVED | 1 << NAV_EVENT_STUCK | 1 << NAV_EVENT_NO_PATH };

typedef struct {
    nav_point position, goal, corner;
    const corridor *path; // NULL if it follows a shared field or walks straight
    const nav_link *link; // that it took in the last tick; the crowd's grid owns it
    double radius;
    float height;
    vec velocity, facing;
    vec preferred;     // the velocity that it would take if it were alone
    push_request push; // that it is giving way to, and passes on
    float max_speed, max_accel;
    float within;          // a chase ends this near to `goal`
    float after_corner;    // the length or cost of its path after `corner`
    float least_remaining; // the least that was left of its path, when it last made progress
    float stall_time;      // for how long it has made none
    nav_cell cell;
    uint32_t id, leg;
    uint16_t flags;
    uint8_t order, state, profile;
    uint8_t field, tree; // counted from 1; 0 for none
    uint8_t events;      // a bit for each `nav_event_kind`
} agent;

struct nav_crowd {
    counted head;
    nav_crowd_def def;
    const nav_grid *grid;
    bool is_behind; // it has yet to see `grid`, as if that had been edited
    uint64_t tick;
    uint32_t next_to_plan; // the id at which the queue for paths starts
    size_t count, changed, events;
    agent *agents;     // in order of id
    char *tree_states; // one for each agent
    size_t tree_state_size;
    size_t field_count, tree_count;
    shared_field *fields;
    point_index *targets; // a cache of the grid's, if a tree asks for a group; else NULL
    const nav_behaviour *trees[NAV_MAX_CROWD_TREES]; // NULL for a free entry
};

static inline tree_state *tree_state_at(const nav_crowd *crowd, size_t index) {
    return (tree_state *)(void *)(crowd->tree_states + index * crowd->tree_state_size);
}

static inline const nav_behaviour *tree_of(const nav_crowd *crowd, const agent *self) {
    return self->tree ? crowd->trees[self->tree - 1] : NULL;
}

static inline bool has_flag(const agent *self, unsigned flags) {
    return self->flags & flags;
}

static inline void set_flag(agent *self, unsigned flags, bool on) {
    self->flags = (uint16_t)(on ? self->flags | flags : self->flags & ~flags);
}

// Whether an agent is only going back to a goal that it was pushed from, so it pushes nobody.
static inline bool is_returning(const agent *self) {
    return self->order == ORDER_MOVE && has_flag(self, AGENT_ANNOUNCED);
}

static inline void raise_event(agent *self, nav_event_kind kind) {
    self->events |= (uint8_t)(1 << kind);
}

// Against walls even a point has a little width, so that it never stands on an edge.
static inline double wall_radius(const agent *self) {
    return MAX(self->radius, 1.0 / 1024);
}

// Agents with the same value have the same moves.
static inline double moves_radius(const agent *self) {
    return self->radius <= 0.5 + BODY_SLACK ? 0.25 : self->radius;
}

static inline nav_body disc_in_world(const nav_grid *grid, double radius, int profile) {
    return (nav_body){.has_radius = true,
                      .radius = radius * grid->def.cell_size,
                      .profile = nav_grid_profile(grid, (size_t)profile)};
}

// Whether the best path between two points in sight of each other is the straight line.
static inline bool is_plain(const profile_map *map) {
    return has_one_cost(map) && !map->links;
}

// Two such grids may differ in what they have derived, and in nothing else.
static inline bool is_same_revision(const nav_grid *a, const nav_grid *b) {
    return a->def.revision == b->def.revision && a->def.epoch == b->def.epoch &&
           a->edit_number == b->edit_number;
}

// Brings a point that is far off the grid nearer, so that lengths to it stay small.
static inline nav_point kept_near(const nav_grid *grid, nav_point point) {
    box limit = box_grown(grid->default_map.bounds, NAV_MAX_SIDE);
    return (nav_point){MIN(MAX(point.x, (double)limit.x0), (double)limit.x1),
                       MIN(MAX(point.y, (double)limit.y0), (double)limit.y1)};
}

static inline nav_point point_of_place(const nav_grid *grid, nav_place place) {
    return kept_near(grid, place.is_cell ? centre_of(place.cell) : from_world(grid, place.point));
}

// Makes room for agents in a crowd that has none. False if memory runs out.
bool nav_crowd_reserve(nav_crowd *crowd, size_t agents, size_t state_bytes);

// The index of the agent with an id among the first `count`, or `count`.
size_t nav_crowd_find(const nav_crowd *crowd, size_t count, uint32_t id);

// Counts an agent's events and change into the crowd's totals.
void nav_crowd_count_events(nav_crowd *crowd, size_t index);

// The number of the entry with this definition, which is added if need be; or 0 if there is no room
// among the first `limit`. The caller counts itself as a user.
uint8_t nav_crowd_share_field(nav_search *search, nav_crowd *crowd, const field_key *def,
                              size_t limit);

// Replaces an agent's order. It then waits for its path.
void nav_agent_order(agent *self, order_kind order, nav_point goal);

// Takes over a path, which may be NULL, and sets out on it.
void nav_agent_start_walk(agent *self, const corridor *path);

void nav_agent_fail_path(agent *self);

// NULL if memory runs out.
corridor *nav_corridor_create(nav_memory *memory, size_t count);
// Works out `remaining` from the points.
void nav_corridor_measure(corridor *path);
