// The inside of a step. It copies the crowd, and passes over the copy in stages:
//
//     commands -> prepare -> queue -> plan -> (bin -> move) for each substep -> count events
//
// While a stage is spread over parts, each agent writes only to itself and reads nothing that
// another writes, so no split can change the result.
#pragma once

#include "analysis/nearest.h"
#include "crowd/neighbours.h"

// What a node looks at in this step, as far as that is the same for every agent.
typedef struct {
    bool exists; // its one fixed target, or a goal of what it follows
    nav_point point;
    double distance; // the node's, in cells
} node_targets;

// A field to build or repair, or else an agent's path to find.
typedef struct {
    shared_field *shared;
    const nav_named_field *named;
    agent *self;
    nav_goal goal;
} plan_job;

struct nav_step {
    const nav_crowd *before;
    nav_crowd *crowd;
    const nav_grid *grid;
    nav_step_input input;
    bool edited; // since the tick before
    bool out_of_memory;
    arena scratch; // for stages that run as one part
    int stage;
    int substeps_left;
    float substep; // seconds

    size_t removed;
    uint32_t *added; // a hash table of the indexes of new agents, plus 1
    size_t added_mask;
    node_targets *targets_by_op[NAV_MAX_CROWD_TREES]; // by op
    uint32_t field_users[NAV_MAX_CROWD_FIELDS + 1], tree_users[NAV_MAX_CROWD_TREES + 1];
    bool redefined[NAV_MAX_CROWD_FIELDS]; // a named field was replaced, deleted or put again
    size_t first_in_queue;
    int64_t plan_budget;
    ARRAY(plan_job) jobs;
    neighbour_grid neighbours;
};

// The task of one part.
typedef struct {
    nav_search *search;
    nav_step *step;
    map_reader reader;
    int stage;
    size_t next, end; // items of that stage
    bool started;
    double view_radius; // the `moves_radius` that the search's view is open for, or 0
    bool has_flood;     // the view holds the cells that can reach `flooded`
    nav_cell flooded;
    nearest_search finder;
    bool finding;
} step_worker;

// Points the map reader at an agent's profile.
static inline void select_profile(step_worker *worker, const agent *self) {
    const profile_map *map = grid_map(worker->step->grid, self->profile);
    if (UNLIKELY(worker->reader.map != map)) reader_open(&worker->reader, map);
}

// The search's view, for an agent's moves.
grid_view *nav_worker_view(step_worker *worker, const agent *self);

const nav_named_field *nav_step_field(const nav_step *step, const char *name);

// The stages, in order. A visit that returns NAV_PENDING is made again.
nav_result nav_commands_start(step_worker *worker);
nav_result nav_copy_agent(step_worker *worker, size_t index);
nav_result nav_apply_command(step_worker *worker, size_t index);
nav_result nav_commands_finish(step_worker *worker);
nav_result nav_resolve_fields(step_worker *worker);
nav_result nav_resolve_targets(step_worker *worker, size_t index);
nav_result nav_prepare_agent(step_worker *worker, size_t index);
nav_result nav_queue_start(step_worker *worker);
nav_result nav_queue_agent(step_worker *worker, size_t turn);
nav_result nav_queue_finish(step_worker *worker);
nav_result nav_job_begin(nav_search *search, nav_step *step, plan_job *job);
nav_result nav_job_end(nav_search *search, nav_step *step, const plan_job *job);
nav_result nav_move(step_worker *worker, size_t index);

// For an agent that was put somewhere: it forgets its arrival if that is far from where it was.
void nav_check_arrival(nav_crowd *crowd, agent *self);

// Ticks an agent's tree.
void nav_tick_tree(step_worker *worker, size_t index);

// What an agent follows when it is told to follow a field or a group.
field_key nav_followed_field(const agent *self, const char *field, uint32_t group);
