// Chooses an agent's velocity among its neighbours and the walls.
#pragma once

#include "crowd/peers.h"

typedef struct {
    const agent *self;
    const peer *own; // NULL without avoidance
    float substep;
    float speed; // the most that it may have on this ground
    float left;  // the distance to the end of its way, if that is near
    size_t count;
    neighbour near[MAX_NEIGHBOURS];
    vec way_out;    // of the heap of agents that it is in, or zero
    float walls[4]; // the gaps to them, by direction / 2
    bool has_corner;
    nav_point corner; // the nearest point of any wall, if that is close
} surroundings;

// How far ahead an agent must see to stop in time.
static inline float stopping_distance(const agent *self, float speed, float substep) {
    return speed * (substep + speed / self->max_accel / 2);
}

// The fastest that an agent can go, and still stop within a distance.
static inline float stopping_speed(const agent *self, float distance, float substep) {
    float brake = 0.8f * self->max_accel, lag = brake * substep / 2;
    return MIN(sqrtf(lag * lag + 2 * brake * distance) - lag, distance / substep);
}

// Whether two agents are bound for the same goal.
bool nav_share_goal(const peer *own, const neighbour *next);

// The velocity to head for, before the limit on acceleration. `press` gets what the agent
// gives way to.
vec nav_avoid(const surroundings *around, pressure *press);
