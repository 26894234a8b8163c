// The inside of a compiled behaviour tree, and what an agent remembers of it.
#pragma once

#include "base/bits.h"
#include "base/counted.h"
#include "nav/behaviour.h"

enum { NO_OP = NAV_MAX_NODES };

// A node in depth-first order: its children follow it, and each ends where the next begins.
typedef struct {
    uint8_t kind;
    uint8_t slot;           // of its key's value, or for an emit, its bit in `tree_state.emitted`
    uint8_t x_slot, y_slot; // of the values that its target reads
    uint16_t end;
    const nav_node *node;
} tree_op;

struct nav_behaviour {
    counted head;
    size_t node_count, op_count, key_count, emit_count;
    bool has_callbacks;
    bool asks_reach;         // some node needs the regions of the grid
    bool asks_groups;        // some node needs the groups of the grid's targets
    uint32_t asked_teams;    // in which some node looks for the nearest agent
    uint64_t targeted_emits; // a bit for each emit that has a target
    const char *keys[NAV_MAX_KEYS];
    const char *events[NAV_MAX_EMITS];
    tree_op ops[NAV_MAX_NODES];
    nav_node nodes[]; // followed by their children and texts
};

// No node runs its children side by side, so at most one leaf is running, and the state of every
// branch follows from which.
typedef struct {
    uint16_t running;     // or NO_OP
    uint16_t ordering_op; // the op that gave the agent its order, or NO_OP
    uint8_t outcome;      // a `nav_node_status`: what was reported to the running emit
    // Seconds until `failed_walks` is forgotten. It is above 0 only while that has a bit.
    float retry_delay;
    double waited;                             // in the running wait
    uint64_t emitted;                          // in the last tick
    uint64_t failed_walks[NAV_MAX_NODES / 64]; // a bit for each op whose walk found no path
    double values[]; // the blackboard; then for each emit with a target, an agent's id or -1
} tree_state;

// Where in `values` an emit keeps its target.
static inline size_t emit_target_slot(const nav_behaviour *behaviour, int emit) {
    return behaviour->key_count + (size_t)count_bits(behaviour->targeted_emits & bit_span(0, emit));
}

static inline size_t tree_value_count(const nav_behaviour *behaviour) {
    return emit_target_slot(behaviour, NAV_MAX_EMITS);
}

static inline size_t tree_state_size(const nav_behaviour *behaviour) {
    return behaviour ? sizeof(tree_state) + tree_value_count(behaviour) * sizeof(double) : 0;
}

// Checks that exactly one of the two is given.
nav_result nav_check_followed(nav_search *search, const char *field, uint32_t group);
nav_result nav_check_name(nav_search *search, const char *field, const char *name);
