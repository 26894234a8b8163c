// A formation marches behind an anchor: a point that moves along one route at the slowest member's
// pace. Each member's place is the anchor plus its own offset. A member that can walk straight to
// its place is in ranks. Any other follows the route as a lone agent would, so the formation
// narrows at a gap, and the anchor then slows down until all are in ranks again.
#pragma once

#include "steering/agent.h"

// What a pass over the members finds. It does not outlast a step.
typedef struct {
    size_t count, squeezed, hindered, lagging, awaited;
    const agent *leader; // whose place is nearest to the centre
    double radius;       // the largest
    nav_point sum;       // of the positions, each less its offset
    vec low, high;       // of the offsets
    float pace, accel;   // the least
    float least_lag, most_lag;
} formation_tally;

typedef struct {
    const corridor *route; // NULL until it is planned, or if there is none
    const corridor
        *track; // the anchor's: the route with room left at corners; NULL if it has links
    nav_point goal;
    float goal_height; // as a place's, or NaN
    float within, snap;
    bool may_swap; // any place is as good as another
    bool is_partial, needs_route, may_shorten;
    uint16_t profile; // of the route
    double radius;    // likewise
    uint32_t leg;     // the waypoint that the anchor heads for
    float covered;    // of that leg
    float speed, plan_delay;
    float opening;   // the share by which the places are further apart than ordered
    float halt_time; // since the anchor came to the end
    // These do not outlast a step.
    bool has_new_route;
    formation_tally tally;
    agent **members; // if it may swap; the tally counts them
    float pace;
    float remaining; // of the route
    nav_point anchor;
    nav_point guide; // the point of the route that matches the anchor
    int guide_floor;
    vec heading;
} formation;

static inline bool is_in_use(const formation *group) {
    return group->route || group->needs_route;
}

void nav_formation_tally(formation *group, const agent *member);

// Lets some pairs of members swap places, where each has come to be on the other's side. Calls with
// consecutive values of `turn` try other pairs.
void nav_formation_swap_places(formation *group, uint64_t turn);

// Takes over a route, and puts the anchor at its start. False if memory runs out.
bool nav_formation_set_route(formation *group, const nav_grid *grid, const corridor *route);

// Sets `anchor` and what follows from it.
void nav_formation_locate(formation *group, const floor_layout *floors);

// Moves the anchor on, as the tally allows.
void nav_formation_advance(formation *group, const floor_layout *floors, float seconds);

// Where a member's walk ends: at its place if walls allow, and else nearer to the centre.
nav_point nav_formation_final_place(const profile_map *map, const formation *group,
                                    const agent *member);

// Decides whether a member is in ranks.
void nav_formation_check_place(map_reader *reader, const formation *group, agent *member);

// The velocity of a member that is in ranks.
vec nav_formation_velocity(const formation *group, const agent *member, float most);

// The speed of one that is not.
float nav_formation_speed(const formation *group, const agent *member);
