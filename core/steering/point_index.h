// Finds the points nearest to a place, among those whose mask meets a given one. It is a k-d tree
// (Bentley, 1975) in which each node also knows the union of its points' masks.
#pragma once

#include "base/task.h"
#include "moves/storey.h"

typedef struct {
    nav_point point;
    uint32_t mask;
    uint32_t number; // the owner's; of two points equally near, the lower number comes first
} indexed_point;

typedef struct {
    nav_point low, high;
    uint32_t mask, least_number;
    uint32_t first, count;
} index_node;

typedef struct {
    counted head;
    size_t count, node_count, built;
    index_node *nodes; // the children of node i are 2i + 1 and 2i + 2
    float *heights;    // by the points' numbers, on a grid with several floors; else NULL
    indexed_point points[];
} point_index;

// Has room for `capacity` points, which the caller appends before building. NULL if memory runs
// out. Their numbers are below `numbers`.
point_index *nav_point_index_create(const nav_grid *grid, size_t capacity, size_t numbers);

// Call it again for as long as it returns NAV_PENDING.
nav_result nav_point_index_build(nav_search *search, point_index *index);

// The union of all masks.
static inline uint32_t point_index_mask(const point_index *index) {
    return index->nodes->mask;
}

typedef struct {
    const indexed_point *entry;
    double squared; // distance
} point_match;

typedef struct {
    nav_point from;
    double range; // inclusive
    uint32_t mask;
    size_t limit;         // at least 1
    point_match *matches; // gets up to `limit`, nearest first
    size_t count;
    int64_t effort; // in work units
    // On a grid with several floors, only points on this storey match. If it `leaves_storey` all
    // do, and a difference in height counts as distance.
    storey storey;
    bool leaves_storey;
} point_query;

void nav_point_index_find(const point_index *index, point_query *query);
