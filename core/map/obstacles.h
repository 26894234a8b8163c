// Obstacles, and the set of those whose bounds meet one chunk.
#pragma once

#include "base/registry.h"
#include "map/outline.h"
#include "nav/edit.h"

typedef struct {
    record record;
    nav_shape shape; // as it was given
    outline outline;
    float cost;
    uint32_t area, profiles;
    uint64_t edit_number; // of the edit that put it
    nav_point points[];   // a polygon's corners in the world, then in cells
} obstacle;

// The obstacles that meet a chunk. There is a list for each tile, of the obstacles that begin
// there, so that an edit copies and reads few of them. The grid's registry owns the obstacles: a
// set never outlives one, since removing an obstacle replaces every set that holds it. Zeroed, it
// is empty.
typedef struct {
    void *lists;    // a counted tree of one level; NULL if there are none
    int64_t effort; // work units to paint them all
} obstacle_set;

// These return false if memory runs out.
bool nav_obstacles_add(nav_memory *memory, obstacle_set *set, nav_cell chunk_pos,
                       const obstacle *added);
bool nav_obstacles_remove(nav_memory *memory, obstacle_set *set, nav_cell chunk_pos,
                          const obstacle *removed);

typedef struct {
    const tree_node *lists;
    uint32_t spans;
    int tile;
    size_t next;
} obstacle_cursor;

// For the obstacles whose bounds meet `area`, which lies in the chunk, and some that are near it.
obstacle_cursor nav_obstacles_near(const obstacle_set *set, box area);

// NULL after the last.
const obstacle *nav_obstacles_next(obstacle_cursor *cursor);
