// The inside of a step. It copies the crowd, and passes over the copy in stages:
//
//     commands -> prepare -> queue -> plan -> (march -> bin -> move) for each substep
//
// While a stage is spread over parts, each agent writes only to itself and reads nothing that
// another writes, so no split can change the result.
#pragma once

#include "analysis/nearest.h"
#include "crowd/crowd.h"
#include "steering/avoidance.h"

// What a node looks at in this step, as far as that is the same for every agent.
typedef struct {
    bool exists; // its one fixed target, or a goal of what it follows
    nav_point point;
    float height;           // as a place's, or NaN
    double distance, range; // the node's and its target's, in cells
} node_targets;

typedef struct {
    nav_point from, to;
    double radius;
    float within, snap;
    float to_height; // or NaN
    uint16_t profile;
    uint8_t floor; // of `from`
    bool is_partial, is_chase;
    const agent *avoider;       // if set, the path goes round those whom this agent cannot push
    uint32_t formation, rejoin; // if set, that formation's route goes on from this waypoint
} path_request;

// A field to build or repair, or else a path to find, for some agents or for a formation.
typedef struct {
    shared_field *shared;
    const nav_named_field *named;
    const agent *owner; // the first to ask
    formation *group;
    path_request request;
    nav_goal goal;
    nav_shape *avoided;
    const corridor *path; // the result, or NULL
} plan_job;

struct nav_step {
    const nav_crowd *before;
    nav_crowd *crowd;
    const nav_grid *grid;
    nav_step_input input;
    bool edited;     // since the tick before
    bool has_opened; // that may have opened a cell or made one cheaper
    bool has_paths;  // some agent has one, or may get one
    bool out_of_memory;
    arena scratch; // for stages that run as one part
    int stage;
    int substeps, substeps_left;
    float substep; // seconds

    size_t copied; // agents of `before` that commands can reach, at the start of the crowd's
    size_t removed;
    uint32_t *added; // a hash table of the indexes of new agents, plus 1
    size_t added_mask;
    node_targets *targets_by_op[NAV_MAX_CROWD_TREES]; // by op
    uint32_t field_users[NAV_MAX_CROWD_FIELDS + 1], tree_users[NAV_MAX_CROWD_TREES + 1];
    bool redefined[NAV_MAX_CROWD_FIELDS]; // a named field was replaced, deleted or put again
    size_t first_in_queue;
    int64_t plan_budget;
    ARRAY(plan_job) jobs;
    uint32_t *shared_jobs; // a hash table of the indexes of jobs, plus 1
    size_t shared_job_mask;
    size_t next_formation; // no entry before this one is free
    point_index *teams;    // the agents that trees look for, numbered by index
    uint32_t asked_teams;
    neighbour_grid neighbours;

    // For a compact step.
    uint64_t *named;              // a bit for each agent of `before` that a command names
    const agent_array *commanded; // those and the new ones, after the commands
    uint32_t *commanded_slots;
    size_t commanded_count;
    bool wakes_all; // every agent must look at its way again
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
    size_t changed, events; // of the agents that it has moved for the last time
} step_worker;

// Points the map reader at an agent's profile and floor.
static inline void select_profile(step_worker *worker, const agent *self) {
    const profile_map *map = grid_map(worker->step->grid, self->profile);
    if (UNLIKELY(worker->reader.map != map || worker->reader.floor != self->floor))
        reader_open_floor(&worker->reader, map, self->floor);
}

// The search's view, for an agent's moves.
grid_view *nav_worker_view(step_worker *worker, const agent *self);

const nav_named_field *nav_step_field(const nav_step *step, const char *name);

static inline bool is_first_substep(const nav_step *step) {
    return step->substeps_left == step->substeps;
}

static inline uint64_t substep_number(const nav_step *step) {
    return step->crowd->tick * (uint64_t)step->substeps - (uint64_t)step->substeps_left;
}

// Checks that need not be made in every substep are spread over four, or over eight.
static inline bool has_turn(const nav_step *step, const agent *self) {
    return (substep_number(step) + self->id) % 4 == 0;
}

static inline bool has_turn_rarely(const nav_step *step, const agent *self) {
    return (substep_number(step) + self->id) % 8 == 0;
}

static inline uint64_t hash_number(uint64_t hash, double value) {
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return mix_bits(hash + bits + 1);
}

// The stages, in order. A visit that returns NAV_PENDING is made again.
nav_result nav_copy_start(step_worker *worker);
nav_result nav_copy_agent(step_worker *worker, size_t index);
nav_result nav_apply_command(step_worker *worker, size_t index);
nav_result nav_commands_finish(step_worker *worker);
nav_result nav_resolve_fields(step_worker *worker);
nav_result nav_resolve_targets(step_worker *worker, size_t index);
nav_result nav_index_teams(step_worker *worker, size_t unused);
nav_result nav_check_route(step_worker *worker, size_t index);
nav_result nav_prepare(step_worker *worker, size_t index);
nav_result nav_queue_start(step_worker *worker);
nav_result nav_queue_agent(step_worker *worker, size_t turn);
nav_result nav_queue_finish(step_worker *worker);
nav_result nav_job_begin(nav_search *search, nav_step *step, plan_job *job);
nav_result nav_job_end(nav_search *search, nav_step *step, plan_job *job);
nav_result nav_march_start(step_worker *worker);
nav_result nav_march_tally(step_worker *worker, size_t index);
nav_result nav_march_finish(step_worker *worker);
nav_result nav_move(step_worker *worker, size_t turn);

nav_result nav_move_agent(step_worker *worker, agent *self, size_t index);
nav_result nav_prepare_agent(step_worker *worker, agent *self, size_t index);

// The stages of a step that makes a compact crowd: compact_commands.c, and for the last compact.c

bool nav_can_step_compactly(const nav_step *step);
nav_result nav_compact_start(step_worker *worker);
nav_result nav_compact_copy(step_worker *worker, size_t word);
nav_result nav_compact_commands_finish(step_worker *worker);
// Moves all the agents of the worker's part.
nav_result nav_compact_move(step_worker *worker);

// copy.c

const nav_behaviour *nav_tree_given(const nav_command *command);
size_t nav_count_after_commands(const nav_step *step);
nav_result nav_check_agent_count(step_worker *worker);
// The entry of `added` that holds an id, or the free one where it would go.
uint32_t *nav_added_entry(const nav_step *step, uint32_t id);
// While commands are applied. NULL if there is no such agent.
agent *nav_step_agent(const nav_step *step, uint32_t id);

// orders.c

// The point where an agent's body stands at a place.
nav_point nav_point_for(step_worker *worker, const agent *self, nav_place place);
// Gives an agent the room's order, in place of any from its tree.
void nav_give_order(nav_crowd *crowd, agent *self, order_kind order, nav_point goal);
nav_result nav_check_move(step_worker *worker, const nav_command *command);
void nav_order_move(step_worker *worker, agent *self, const nav_command *command);
// Gives places to the agents that a command has just sent somewhere.
nav_result nav_order_group(step_worker *worker, const nav_command *command);
nav_result nav_order_follow(step_worker *worker, agent *self, const char *field, uint32_t group);
void nav_order_steer(step_worker *worker, agent *self, nav_point velocity);
void nav_set_position(step_worker *worker, agent *self, nav_point given, float height);
// Puts an agent on the floor nearest to a height, or with NaN on the top one.
void nav_set_floor(const nav_grid *grid, agent *self, float height);
// For an agent that was put somewhere: it forgets its arrival if that is far from where it was.
void nav_check_arrival(nav_crowd *crowd, agent *self);
// What an agent follows when it is told to follow a field or a group.
field_key nav_followed_field(const agent *self, const char *field, uint32_t group);

// paths.c

void nav_charge_plan(nav_step *step, const path_request *request);
void nav_queue_path(nav_step *step, agent *self);
nav_result nav_path_job_begin(nav_search *search, const nav_step *step, plan_job *job);
nav_result nav_path_job_end(nav_search *search, nav_step *step, plan_job *job);
// Sets an agent out on the path that its job has found, if that suits it.
nav_result nav_take_path(step_worker *worker, agent *self);

// march.c

nav_result nav_form_up(step_worker *worker, agent **members, size_t count,
                       const nav_move_options *options);
// Queues the search for a formation's route if it needs one, and frees it if it has no members.
void nav_queue_route(nav_step *step, formation *group);
nav_result nav_take_route(nav_step *step, const plan_job *job);
// Joins a member to its formation's route, and decides whether it is in ranks.
nav_result nav_keep_formation(step_worker *worker, agent *self);

// Ticks an agent's tree.
void nav_tick_tree(step_worker *worker, size_t index);

// Picks a chaser's spot among those who stand round its target, or makes it queue.
void nav_surround(step_worker *worker, size_t index, avoidance_query *query);

// progress.c

// `cost` is that of the ground under the agent.
void nav_check_progress(step_worker *worker, agent *self, const avoidance_query *query, float cost);
void nav_check_return(agent *self, const avoidance_query *query);
