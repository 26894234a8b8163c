// What the files that tick an agent's tree share.
#pragma once

#include "crowd/follow.h"

typedef struct {
    nav_point point;
    double radius;
    vec velocity;
    bool is_agent;
    uint32_t id;
    float height; // as a place's, or NaN
} target_disc;

typedef struct {
    step_worker *worker;
    agent *self;
    tree_state *state;
    const tree_op *ops;
    const node_targets *targets_by_op;
    uint16_t running; // as of this tick; `state` still has that of the tick before
    // The last search for the nearest agent, since several nodes often ask the same.
    uint32_t asked_teams;
    double asked_range;
    const indexed_point *nearest;
} tree_context;

// False if the target of the op `at` does not exist.
bool nav_find_target(tree_context *tick, unsigned at, target_disc *found);

bool nav_is_in_sight(const tree_context *tick, const nav_eye *eye, const target_disc *target,
                     double distance);
// Whether the agent's region holds a target. `within` counts only for one on a wall.
bool nav_is_reachable(const tree_context *tick, const target_disc *target, double within);
// The same, but right where moves may be one-way.
bool nav_has_way_to(const tree_context *tick, const target_disc *target);

static inline bool is_within(const tree_context *tick, const target_disc *target, double distance) {
    return is_in_range(tick->worker, tick->self, target->point, target->height, distance);
}

// Where the map stores a target.
static inline nav_point stored_target(const tree_context *tick, const target_disc *target) {
    const nav_grid *grid = tick->worker->step->grid;
    return grid_floors(grid) ? nav_point_on_floor(grid, target->point, target->height)
                             : target->point;
}

static inline bool is_on_wall(const tree_context *tick, const target_disc *target) {
    nav_cell cell = cell_holding(stored_target(tick, target));
    return !cells_is_open(map_chunk_at(tick->worker->reader.map, chunk_of(cell))->cells, cell.col,
                          cell.row);
}

// The nodes that walk.
nav_node_status nav_node_move_to(tree_context *tick, unsigned at);
nav_node_status nav_node_follow(tree_context *tick, unsigned at);
nav_node_status nav_node_chase(tree_context *tick, unsigned at);
nav_node_status nav_node_flee(tree_context *tick, unsigned at);

static inline nav_node_status keep_running(tree_context *tick, unsigned at) {
    tick->running = (uint16_t)at;
    return NAV_NODE_RUNNING;
}

static inline void give_order(tree_context *tick, unsigned at, order_kind order, nav_point goal) {
    nav_agent_order(tick->self, order, goal);
    tick->state->ordering_op = (uint16_t)(has_destination(tick->self) ? at : NO_OP);
}
