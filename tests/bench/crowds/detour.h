// DetourCrowd on flat ground, with its default obstacle avoidance.
#pragma once

#include "trial.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct detour detour;

// Points are flat x,y.
detour *detour_create(int agents, float side, float radius, const float *starts);
// On a mesh that Recast builds round the walls.
detour *detour_create_trial(const trial *plan);
void detour_destroy(detour *world);
void detour_send(detour *world, int agent, const float goal[2]);
void detour_step(detour *world, float dt);
void detour_read(const detour *world, float *positions);

#ifdef __cplusplus
}
#endif
