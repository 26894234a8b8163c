// Behaviour trees for the agents of a crowd. A `nav_behaviour` is immutable and counted.
//
// A tree is ticked from its root once per step. Each node succeeds, fails or is running. A branch
// that finishes or is interrupted forgets its state, and an interrupted walk stops.
#pragma once

#include "nav/eye.h"
#include "nav/geometry.h"
#include "nav/search.h"

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NAV_MAX_NODES = 256,      // in one tree; a node with several parents counts once for each
    NAV_MAX_DEPTH = 32,       // nodes from the root to a leaf
    NAV_MAX_KEYS = 64,        // blackboard values that one tree names
    NAV_MAX_EMITS = 64,       // NAV_NODE_EMIT nodes in one tree
    NAV_MAX_NAME_BYTES = 128, // of any name in a tree or a crowd
};

typedef struct nav_behaviour nav_behaviour;

typedef enum { NAV_NODE_FAILED, NAV_NODE_SUCCEEDED, NAV_NODE_RUNNING } nav_node_status;

// Saved crowds hold these numbers, so new kinds go at the end.
typedef enum {
    NAV_NODE_SELECTOR = 1,         // the first of `children` that does not fail, afresh every tick
    NAV_NODE_SEQUENCE,             // `children` in turn while they succeed, afresh every tick
    NAV_NODE_SEQUENCE_WITH_MEMORY, // the same, but it resumes at its running child
    NAV_NODE_INVERT,               // swaps the success and failure of its one child
    NAV_NODE_COMPARE,              // the value of `key` stands in `comparison` to `value`
    NAV_NODE_WITHIN,               // `target` is at most `distance` away
    NAV_NODE_IN_SIGHT,             // no wall hides `target`; with a `distance`, it is that near too
    NAV_NODE_REACHABLE,            // a path leads to `target`
    NAV_NODE_ARRIVED,              // the agent has arrived where it was last sent
    NAV_NODE_WAIT,                 // runs for `seconds`
    NAV_NODE_MOVE_TO,              // walks to where `target` was when the walk began
    NAV_NODE_FOLLOW,               // follows `field` or `group` to a goal
    NAV_NODE_CHASE,                // walks after `target` until within `distance`, or touching it
    NAV_NODE_STOP,                 // drops the agent's order
    NAV_NODE_SET,                  // gives `key` the `value`
    NAV_NODE_EMIT,     // raises `event`, naming any `target`; with `wait`, runs until a report
    NAV_NODE_CALLBACK, // whatever `callback` does
    NAV_NODE_HOLD,     // gives the agent the order to hold its ground, and succeeds
    NAV_NODE_FLEE,     // runs from `target` until it is `distance` away
} nav_node_kind;

typedef enum {
    NAV_EQUAL,
    NAV_NOT_EQUAL,
    NAV_LESS,
    NAV_LESS_OR_EQUAL,
    NAV_GREATER,
    NAV_GREATER_OR_EQUAL,
} nav_comparison;

typedef enum {
    NAV_MARK_NONE,
    NAV_MARK_PLACE,      // `place`
    NAV_MARK_TARGET,     // the grid's target whose id is `name`
    NAV_MARK_GROUP,      // the nearest of the grid's targets in any group of the mask `number`
    NAV_MARK_AGENT,      // the agent whose id is `number`
    NAV_MARK_AGENT_KEY,  // the agent whose id is the value of the key `name`
    NAV_MARK_POINT_KEYS, // the point whose x and y are the values of the keys `name` and `y_key`
    NAV_MARK_NEAREST,    // the nearest other agent in any team of the mask `number`, within `range`
} nav_mark_kind;

// What a node looks at or walks to. A node whose target does not exist fails.
typedef struct {
    nav_mark_kind kind;
    nav_place place;
    uint32_t number;
    const char *name, *y_key;
    double range; // 0 for any
} nav_mark;

typedef struct {
    uint32_t id;
    nav_point position;
    double dt;
    bool resumed;   // this node was running at the tick before
    double *values; // the agent's blackboard, by `nav_behaviour_key`; keep them finite
} nav_tick;

// Different agents may be ticked on different threads at once. A step that fails does not undo
// what a callback did outside `values`.
typedef nav_node_status nav_callback(void *context, const nav_tick *tick);

// Each kind reads the members that its comment names.
typedef struct {
    nav_node_kind kind;
    const char *name;         // for errors; may be NULL
    const uint32_t *children; // indexes of nodes
    size_t child_count;
    const char *key; // a blackboard value; each starts at 0. A callback may name one to have it
    nav_comparison comparison;
    double value;
    nav_mark target;
    double distance, seconds;
    const char *field;
    uint32_t group; // a mask of one bit
    const char *event;
    bool wait;
    nav_callback *callback;
    void *context;
    nav_eye eye; // of NAV_NODE_IN_SIGHT, which fails while the grid lacks that profile
} nav_node;

// Checks and copies a tree whose root is `nodes[0]`. The caller owns one reference to the result.
// `search` gives the memory and takes the error; its task goes on undisturbed.
nav_result nav_behaviour_compile(nav_search *search, const nav_node *nodes, size_t count,
                                 nav_behaviour **compiled);

nav_behaviour *nav_behaviour_retain(const nav_behaviour *behaviour);
// `behaviour` may be NULL.
void nav_behaviour_release(const nav_behaviour *behaviour);

// The nodes that it was compiled from.
const nav_node *nav_behaviour_nodes(const nav_behaviour *behaviour, size_t *count);

// Where a key's value is in a blackboard, or -1 if the tree does not name it.
int nav_behaviour_key(const nav_behaviour *behaviour, const char *key);

#ifdef __cplusplus
}
#endif
