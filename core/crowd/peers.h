// What agents see of each other during a substep: a copy of each, sorted into square bins.
#pragma once

#include "base/arena.h"
#include "crowd/crowd.h"

enum {
    PEER_FIXED = 1,   // nothing moves it
    PEER_RESTING = 2, // it is going nowhere
    PEER_ARRIVED = 4,
    PEER_CHASING = 8, // its goal is another agent
};

// Points are relative to the grid's first cell.
typedef struct {
    vec velocity, wish;
    vec goal;
    float rank, left; // its own, as in a `pressure`
    pressure press;   // on those that it touches
    uint32_t id;
    uint8_t flags, flow;
} peer;

typedef struct {
    vec position;
    float radius;
} spot;

// Bins wrap round in both directions, so their number depends on the agents and not on the map.
typedef struct {
    float per_cell; // bins
    float largest;  // radius
    uint32_t side;  // a power of two; 0 if the layer is empty
    uint32_t first; // bin
} peer_layer;

// The few agents that are much larger than the rest have a layer of their own, so that the rest
// need not look as far.
typedef struct {
    nav_point corner;
    float small; // the largest radius in the first layer
    peer_layer layers[2];
    size_t bin_count;
    uint32_t *starts; // of each bin's peers
    uint32_t *places; // of each agent: its bin, and then its peer
    spot *spots;
    peer *peers;
} peer_index;

// To fill an index: open, count every agent, sum, and place every agent.
bool nav_peers_open(peer_index *index, arena *scratch, const nav_crowd *crowd);
void nav_peers_count(peer_index *index, const nav_crowd *crowd, size_t which);
void nav_peers_sum(peer_index *index);
void nav_peers_place(peer_index *index, const nav_crowd *crowd, size_t which);

enum { MAX_NEIGHBOURS = 12 };

typedef struct {
    const peer *other;
    vec offset, normal; // towards it
    float gap;          // negative if they overlap
    float radii;        // the two together
} neighbour;

// Finds the nearest others whose gap to an agent is below `range`, and returns how many. If it is
// in a heap of them, `way_out` gets the direction in which that thins, and otherwise zero.
size_t nav_peers_near(const peer_index *index, size_t which, float range,
                      neighbour found[MAX_NEIGHBOURS], vec *way_out);
