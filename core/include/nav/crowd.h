// Crowds: agents that walk, avoid each other and run behaviour trees. A `nav_crowd` is the
// immutable, counted state after one tick. A step makes the next, so a failed step changes nothing.
#pragma once

#include "nav/behaviour.h"
#include "nav/field.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NAV_MAX_AGENTS = 1 << 24,
    NAV_MAX_CROWD_FIELDS = 255, // that the agents of one crowd follow at once
    NAV_MAX_CROWD_TREES = 255,  // that they run at once
    NAV_GROUP_ORDER = 4,        // unused: an order works the same for any number of agents
    NAV_MAX_FORMATION = 16384,  // agents in one
    NAV_MAX_SPACING = 256,      // cells
    NAV_MAX_NEARBY = 4096,      // agents found for one point
    NAV_MAX_TEAM = 31,
};

#define NAV_MAX_DT 60.0   // seconds
#define NAV_MAX_SPEED 1e6 // cells a second; also the most acceleration, in cells a second squared

#define NAV_MIN_MASS 1e-12
#define NAV_MAX_MASS 1e12

typedef struct nav_crowd nav_crowd;

typedef struct {
    bool avoidance; // if false, agents pass through each other
    // Steps work out velocities, and move agents only out of walls and across links.
    bool external_positions;
    // Paths are planned until they add up to about this many cells in one step, and at least one.
    uint32_t plan_budget;
} nav_crowd_def;

// Avoidance on, and a budget of 25,000.
nav_crowd_def nav_crowd_defaults(void);

// An empty crowd at tick 0, for later revisions of `grid`. NULL if memory runs out.
nav_crowd *nav_crowd_create(const nav_grid *grid, const nav_crowd_def *def);
nav_crowd *nav_crowd_retain(const nav_crowd *crowd);
// `crowd` may be NULL.
void nav_crowd_release(const nav_crowd *crowd);

const nav_crowd_def *nav_crowd_definition(const nav_crowd *crowd);
// The revision that its last tick ran on.
const nav_grid *nav_crowd_grid(const nav_crowd *crowd);

typedef struct {
    uint64_t tick;
    size_t agents;
    size_t changed, events; // in that tick
    size_t fields;          // that agents follow
    size_t bytes;           // held by the agents
} nav_crowd_stats;

nav_crowd_stats nav_crowd_statistics(const nav_crowd *crowd);

// Reading

typedef struct {
    uint32_t id;
    nav_point position, velocity;
    nav_point facing; // a unit vector: the way that it last moved, and at first east
    double radius;
    float height; // of the ground, blended between cells; 0 on a grid with no relief
    bool changed; // the last tick added it, or changed any of the above
} nav_agent;

// Agents are numbered from 0 in order of id.
nav_agent nav_crowd_agent(const nav_crowd *crowd, size_t index);

// The agent's position in 32-bit floats, rounded so that its body still fits there.
void nav_crowd_float_position(const nav_crowd *crowd, size_t index, float position[2]);

typedef enum {
    NAV_ORDER_NONE,
    NAV_ORDER_MOVE_TO,
    NAV_ORDER_CHASE,
    NAV_ORDER_FOLLOW,
    NAV_ORDER_HOLD,
    NAV_ORDER_STEER,
    NAV_ORDER_FLEE,
} nav_order;

typedef enum {
    NAV_AGENT_IDLE,
    NAV_AGENT_PLANNING, // it waits its turn for a path
    NAV_AGENT_MOVING,
    NAV_AGENT_ARRIVED,
    NAV_AGENT_NO_PATH,
    NAV_AGENT_STUCK,
    NAV_AGENT_QUEUED, // it chases, and waits for room near its target
} nav_agent_state;

typedef struct {
    nav_order order;
    nav_agent_state state;
    bool active;
    nav_point goal;                  // of a move, a chase or a flight
    double remaining;                // the length of the rest of its way; on a field, the cost
    size_t point_count;              // of that way, as far as it is known
    int32_t node;                    // the index of its tree's running node, or -1
    const char *node_name, *profile; // the first may be NULL; they point into the crowd
    double mass, max_speed, max_accel;
    uint32_t team, ignore_teams;
} nav_agent_details;

nav_agent_details nav_crowd_details(const nav_crowd *crowd, size_t index);
// One of the `point_count` points that the agent has yet to pass.
nav_point nav_crowd_waypoint(const nav_crowd *crowd, size_t index, size_t point);

typedef struct {
    const nav_point *points;
    size_t point_count;
    double range;     // centre to centre, inclusive; may be INFINITY
    uint32_t teams;   // a mask; 0 for all
    size_t limit;     // of agents for each point: from 1 to NAV_MAX_NEARBY
    size_t max_total; // if not 0, fail with NAV_LIMIT to find more in all
    // One for each point, as a place's; may be NULL. No agent is found through a floor.
    const float *heights;
} nav_nearby_query;

typedef struct {
    uint32_t id;
    double distance;
} nav_nearby_agent;

// The agents of point i are `agents[starts[i]]` up to `agents[starts[i + 1]]`, nearest first, and
// in order of id when equally near.
typedef struct {
    const nav_nearby_agent *agents;
    const size_t *starts;
} nav_nearby;

// What `query` points to must outlive the task.
nav_result nav_nearby_begin(nav_search *search, const nav_crowd *crowd,
                            const nav_nearby_query *query);
const nav_nearby *nav_nearby_result(const nav_search *search);

// Whether an agent's body fits where it stands on `before`, and does not on `after`. Only the
// agents near `changed` are tested. It takes a few nanoseconds for each of the others.
bool nav_crowd_is_covered(const nav_crowd *crowd, const nav_grid *before, const nav_grid *after,
                          nav_rect changed);

typedef enum {
    NAV_EVENT_ARRIVED = 1, // once per order
    NAV_EVENT_STUCK,       // it has a way, but has made no progress for 3 s, or longer in a queue
    NAV_EVENT_NO_PATH,     // it has no path, and will set out again if one opens
    NAV_EVENT_EMIT,        // from its tree
    NAV_EVENT_LINK,        // it took a link, and is at its other end
    NAV_EVENT_DISPLACED,   // an edit moved it out of a new wall
} nav_event_kind;

typedef struct {
    uint32_t id;
    nav_event_kind kind;
    const char *name;     // of an emitted event; it points into the crowd
    const nav_link *link; // likewise, of NAV_EVENT_LINK
    bool has_target;      // the emit node has a target, and that was an agent:
    uint32_t target;
} nav_event;

enum { NAV_MAX_AGENT_EVENTS = NAV_MAX_EMITS + 5 };

// Writes what happened to one agent in the last tick, and returns how many events that is.
size_t nav_crowd_events(const nav_crowd *crowd, size_t index, nav_event *events);

// Commands

typedef enum {
    NAV_COMMAND_ADD,
    NAV_COMMAND_MOVE_TO,
    NAV_COMMAND_FOLLOW,
    NAV_COMMAND_CONFIGURE,
    NAV_COMMAND_STOP,
    NAV_COMMAND_REMOVE,
    NAV_COMMAND_SET_POSITIONS,
    NAV_COMMAND_SET_VALUE,
    NAV_COMMAND_REPORT,
    NAV_COMMAND_RESET, // the tree starts afresh, with a blackboard of zeros and no order
    NAV_COMMAND_HOLD,  // stand, and be walked round rather than pushed, until the next order
    NAV_COMMAND_STEER, // walk at the velocities in `points`, until the next order
} nav_command_kind;

typedef struct {
    uint32_t id;
    nav_place at;  // if the body does not fit there, it is pushed out
    nav_body body; // a disc or a point, and its profile
    double max_speed, max_accel;
    const nav_behaviour *tree; // may be NULL
    double mass;               // 0 for the square of the radius
    uint32_t team,
        ignore_teams; // two agents pass through each other if either's mask has the other's team
} nav_agent_def;

// A speed of 3.5, an acceleration of 20, and everything else 0.
nav_agent_def nav_agent_defaults(void);

typedef struct {
    bool has_active, has_max_speed, has_max_accel, has_tree;
    bool active; // an inactive agent slows down, pauses its order and tree, and is not pushed
    double max_speed, max_accel;
    const nav_behaviour *tree; // resets the agent; NULL for none
    bool has_mass, has_team, has_ignore_teams, has_radius;
    double mass, radius;
    uint32_t team, ignore_teams;
    const char *profile; // NULL to keep it
} nav_agent_changes;

typedef enum {
    NAV_FORMATION_NONE, // gather at the goal
    NAV_FORMATION_KEEP, // end as they stand now, with their centre at the goal
    NAV_FORMATION_BOX,
    NAV_FORMATION_LINE,
} nav_formation;

typedef struct {
    nav_formation formation;
    nav_point facing; // of a box or a line; zero for the direction from their centre to the goal
    double spacing;   // between their centres; 0 to suit each agent's size
    bool partial;     // these three are as in `nav_path_query`
    double within, snap;
} nav_move_options;

typedef struct {
    nav_command_kind kind;
    const uint32_t *ids; // for every kind but NAV_COMMAND_ADD
    size_t id_count;
    union {
        nav_agent_def add;
        nav_place to;
        struct {
            const char *field; // or NULL
            uint32_t group;    // instead: a mask of one bit, to follow the grid's targets
        } follow;
        nav_agent_changes configure;
        const nav_point *points; // one for each id
        struct {
            const char *key;
            double value;
        } set;
        // Ends the emit node that each agent waits in. It is ignored by one that waits in none.
        struct {
            const char *event; // if set, only a node with this event
            bool success;
        } report;
    };
    nav_move_options move; // for NAV_COMMAND_MOVE_TO
    // To set positions: the height of each, as a place's. NULL keeps each agent near its own.
    const float *heights;
} nav_command;

typedef struct {
    const char *name;
    const nav_field_def *def; // gives the goals; each agent brings its own body
    const nav_field *built;   // any version of it, to save work; may be NULL
} nav_named_field;

typedef struct {
    uint64_t tick; // the next one; or the last, whose result is then the crowd itself
    double dt;     // in seconds: above 0, up to NAV_MAX_DT
    const nav_command *commands;
    size_t command_count;
    const nav_named_field *fields; // all that agents may follow by name
    size_t field_count;
    size_t max_agents; // if not 0, fail with NAV_LIMIT to grow past this
} nav_step_input;

// Stepping

// Applies the commands in order and moves the crowd on by `dt`, on one revision of its grid. The
// caller owns one reference to `next`. A command's unknown profile or field is NAV_NOT_FOUND.
nav_result nav_crowd_step(nav_search *search, const nav_crowd *crowd, const nav_grid *grid,
                          const nav_step_input *input, nav_crowd **next);

// The same, for callers with threads or a budget. A step is a series of phases, and a phase is a
// number of parts. Each part is a task. The parts of one phase may run in any order or at once, on
// different searches, and the result is the same.
//
//     for (size_t parts; (parts = nav_step_next_phase(step));)
//         for (size_t part = 0; part < parts; part++) {
//             nav_search_run(search, nav_part_begin(search, step, part));
//             nav_part_end(search, step, part);
//         }
//
// After any failure, the step can only be destroyed.
typedef struct nav_step nav_step;

// What `input` points to must outlive the step. NULL if memory runs out.
nav_step *nav_step_create(const nav_crowd *crowd, const nav_grid *grid,
                          const nav_step_input *input);
// `step` may be NULL.
void nav_step_destroy(nav_step *step);

// Call it when every part so far has ended. It returns 0 when the step is complete.
size_t nav_step_next_phase(nav_step *step);
nav_result nav_part_begin(nav_search *search, nav_step *step, size_t part);
// Hands a finished task's result to the step.
nav_result nav_part_end(nav_search *search, nav_step *step, size_t part);

// The caller owns one reference to the result of a complete step.
nav_crowd *nav_step_result(const nav_step *step);

// Saving

// Writes a crowd so that, once loaded on the equal of `grid`, it goes on bit for bit as it would on
// `grid`. Returns the size, and writes nothing if `bytes` is NULL. Returns 0 if a tree has
// callbacks.
size_t nav_crowd_save(const nav_crowd *crowd, const nav_grid *grid, uint8_t *bytes);

// Checks every byte, so they need not be trusted. The caller owns one reference to `crowd`.
// `search` takes the error.
nav_result nav_crowd_load(nav_search *search, const nav_grid *grid, const uint8_t *bytes,
                          size_t size, nav_crowd **crowd);

#ifdef __cplusplus
}
#endif
