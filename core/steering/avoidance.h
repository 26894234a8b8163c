// Chooses an agent's velocity among its neighbours and the walls.
#pragma once

#include "steering/neighbours.h"

typedef struct {
    const agent *self;
    const agent_proxy *own; // NULL without avoidance
    float substep;
    float speed;     // the most that it may have on this ground
    float remaining; // the distance to the end of its path, if that is near
    size_t count;
    neighbour near[MAX_NEIGHBOURS];
    neighbourhood around;
    float walls[4]; // the gaps to them, by direction / 2
    bool has_wall_point;
    nav_point wall_point; // the nearest point of any wall, if that is close
    bool is_blocked;      // by a neighbour that it cannot push
    bool is_surrounding;  // it chases, and others stand between it and its target
} avoidance_query;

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
bool nav_share_goal(const agent_proxy *own, const neighbour *next);

// The velocity to head for, before the limit on acceleration.
vec nav_avoid(const avoidance_query *query, vec retreat);
