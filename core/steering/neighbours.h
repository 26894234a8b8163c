// The neighbour grid. During a substep agents read each other only through a proxy: a copy of each,
// sorted into square bins.
#pragma once

#include "base/arena.h"
#include "steering/agent.h"

enum {
    PROXY_FIXED = 1,   // nothing moves it
    PROXY_RESTING = 2, // it is going nowhere
    PROXY_ARRIVED = 4,
    PROXY_HAS_QUARRY = 8,
    PROXY_ENGAGED = 16, // it stands at or near the end of a chase
    PROXY_CHASING = 32,
    PROXY_DETOURING = 64,
    PROXY_VEERING = 128,
};

// Points are relative to the grid's first cell.
typedef struct {
    vec velocity, heading;
    vec goal;
    float priority, remaining; // its own, as in a `push_request`
    push_request push;         // on those that it touches
    float mass, lane, veer, yield_time;
    uint32_t id, quarry, ignored_teams;
    uint8_t flags, field, team;
    int8_t side; // of its turn
} agent_proxy;

// Whether one agent is after another. The chaser does not avoid it, and does not push it.
static inline bool is_quarry(const agent_proxy *chaser, const agent_proxy *other) {
    return chaser->flags & PROXY_HAS_QUARRY && chaser->quarry == other->id;
}

static inline bool teams_collide(uint8_t team, uint32_t ignored, uint8_t other_team,
                                 uint32_t other_ignored) {
    return !((ignored >> other_team | other_ignored >> team) & 1);
}

typedef struct {
    vec position;
    float radius;
} circle;

// Bins wrap round in both directions, so their number depends on the agents and not on the map.
typedef struct {
    float per_cell; // bins
    float largest;  // radius
    uint32_t side;  // a power of two; 0 if the layer is empty
    uint32_t first; // bin
} grid_layer;

// The few agents that are much larger than the rest have a layer of their own, so that the rest
// need not look as far.
typedef struct {
    nav_point corner;
    float small; // the largest radius in the first layer
    bool has_ignored_teams;
    uint8_t field_goals[NAV_MAX_CROWD_FIELDS + 1]; // equal for fields that differ only in the body
    float storey;   // if above 0, agents whose heights differ by this much do not meet
    float *heights; // of each slot, if so
    grid_layer layers[2];
    size_t count, bin_count;
    uint32_t *starts; // of each bin's proxies
    uint32_t *slots;  // of each agent: its bin, and then its slot
    uint32_t *owners; // of each slot
    circle *circles;
    agent_proxy *proxies;
} neighbour_grid;

// To fill the grid: begin, count every agent, sum, and insert every agent.
bool nav_neighbours_begin(neighbour_grid *index, arena *scratch, box bounds, const agent *agents,
                          size_t count);
void nav_neighbours_count(neighbour_grid *index, const agent *self, size_t which);
void nav_neighbours_sum(neighbour_grid *index);
void nav_neighbours_insert(neighbour_grid *index, const agent *self, size_t which);

enum { MAX_NEIGHBOURS = 12 };

typedef struct {
    const agent_proxy *other;
    vec offset, normal; // towards it
    float gap;          // negative if they overlap
    float radii;        // the two together
} neighbour;

static inline bool is_touching(const neighbour *next) {
    return next->gap < 0.15f * next->radii;
}

// What an agent's neighbours amount to, so that most need not look through them again.
typedef struct {
    vec escape;        // if it is in a pile of them, the direction in which that thins; else zero
    float least_gap;   // or INFINITY
    unsigned flags;    // that any of them has
    unsigned oncoming; // how many ahead of it are heading its way
} neighbourhood;

static const float ONCOMING = -0.6f; // the cosine between two such headings is below this

// Finds the nearest others whose gap to an agent is below `range`, or behind it `rear_range`, and
// returns how many.
size_t nav_neighbours_find(const neighbour_grid *index, size_t which, float range, float rear_range,
                           neighbour found[MAX_NEIGHBOURS], neighbourhood *all);

// Whether an agent would overlap a standing agent if it were at `point`.
bool nav_neighbours_stand_at(const neighbour_grid *index, size_t which, nav_point point);
