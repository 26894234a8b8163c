// The neighbour grid. During a substep agents read each other only through a proxy: a copy of each,
// sorted into square bins.
#pragma once

#include "base/arena.h"
#include "crowd/crowd.h"

enum {
    PROXY_FIXED = 1,   // nothing moves it
    PROXY_RESTING = 2, // it is going nowhere
    PROXY_ARRIVED = 4,
    PROXY_CHASING = 8, // its goal is another agent
};

// Points are relative to the grid's first cell.
typedef struct {
    vec velocity, preferred;
    vec goal;
    float priority, remaining; // its own, as in a `push_request`
    push_request push;         // on those that it touches
    uint32_t id;
    uint8_t flags, field;
} agent_proxy;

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
    grid_layer layers[2];
    size_t bin_count;
    uint32_t *starts; // of each bin's proxies
    uint32_t *slots;  // of each agent: its bin, and then its slot
    circle *circles;
    agent_proxy *proxies;
} neighbour_grid;

// To fill the grid: begin, count every agent, sum, and insert every agent.
bool nav_neighbours_begin(neighbour_grid *index, arena *scratch, const nav_crowd *crowd);
void nav_neighbours_count(neighbour_grid *index, const nav_crowd *crowd, size_t which);
void nav_neighbours_sum(neighbour_grid *index);
void nav_neighbours_insert(neighbour_grid *index, const nav_crowd *crowd, size_t which);

enum { MAX_NEIGHBOURS = 12 };

typedef struct {
    const agent_proxy *other;
    vec offset, normal; // towards it
    float gap;          // negative if they overlap
    float radii;        // the two together
} neighbour;

// Finds the nearest others whose gap to an agent is below `range`, and returns how many. If it is
// in a pile of them, `escape` gets the direction in which that thins, and otherwise zero.
size_t nav_neighbours_find(const neighbour_grid *index, size_t which, float range,
                           neighbour found[MAX_NEIGHBOURS], vec *escape);
