// A* over a `nav_space`, as a part of a task. With no goal it is Dijkstra's algorithm.
#pragma once

#include "base/heap.h"
#include "base/task.h"
#include "nav/space.h"

typedef struct {
    uint64_t node, label;
    double cost, estimate;
    uint32_t parent; // the start is its own
    bool is_open;
} visit;

// The public name is all that a space sees of the search.
typedef struct nav_neighbours {
    nav_search *search;
    nav_space space;
    nav_space_options options;
    bool has_goal;
    uint64_t goal;

    ARRAY(visit) visits;
    uint32_t *slots; // a hash table of indexes into `visits`, from 1
    size_t slot_count;
    heap open;
    ARRAY(uint32_t) closed; // of a flood, in order
    uint32_t current, best;
    double best_distance;
    uint64_t expanded;
    bool is_over_budget, is_truncated, is_faulty;

    nav_space_path path;   // once finished, with a goal
    nav_space_flood flood; // or without
} space_search;

// `state` starts zeroed.
nav_result nav_explore_path(nav_search *search, space_search *state, const nav_space *space,
                            uint64_t from, uint64_t to, nav_space_options options);
nav_result nav_explore_flood(nav_search *search, space_search *state, const nav_space *space,
                             uint64_t from, double max_cost, size_t max_nodes);
nav_result nav_explore_step(space_search *state);

// Doubles of 0 or more sort as their bits do.
static inline uint64_t key_of_cost(double cost) {
    uint64_t bits;
    memcpy(&bits, &cost, sizeof bits);
    return bits & ~bit(63);
}
