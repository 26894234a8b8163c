// The waypoints of a smoothed path. A corridor is immutable and counted, so agents may share one.
#pragma once

#include "map/grid.h"
#include "steering/vec.h"

typedef struct {
    nav_point point;
    float remaining; // the length of the legs after it, apart from links
    uint8_t floor;
    bool is_linked;   // a link leads here from the waypoint before,
    nav_cell ends[2]; // between these cells
} corridor_point;

typedef struct {
    counted head;
    size_t count;
    corridor_point waypoints[];
} corridor;

// NULL if memory runs out.
corridor *nav_corridor_create(nav_memory *memory, size_t count);

// Works out `remaining` from the points.
void nav_corridor_measure(corridor *path);

// `head`, which may be NULL, and then `tail` from its waypoint `first` on, but ending at `end`.
// That is on the floor to which a line leads from the end of `tail`. NULL if memory runs out.
corridor *nav_corridor_join(const nav_grid *grid, const corridor *head, const corridor *tail,
                            size_t first, nav_point end);

// The waypoint that ends the leg nearest to a point, of a height that counts among several floors.
// `path` has at least two.
uint32_t nav_corridor_nearest_leg(const nav_grid *grid, const corridor *path, nav_point point,
                                  float height);

static inline const corridor_point *corridor_last(const corridor *path) {
    return &path->waypoints[path->count - 1];
}

static inline nav_point corridor_end(const corridor *path) {
    return path->waypoints[path->count - 1].point;
}

// Which way the path turns at a waypoint: 1 for right, -1 for left, and 0 at an end or a link.
int nav_corridor_turn(const corridor *path, size_t at);

// The direction of the leg that ends at a waypoint.
static inline vec corridor_heading(const corridor *path, size_t at) {
    return vec_unit(vec_between(path->waypoints[at - 1].point, path->waypoints[at].point));
}
