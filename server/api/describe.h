// From core's types to the messages that would make them again. The messages are allocated from
// `a` and may point into what they describe. Each returns NULL when out of memory.
#pragma once

#include "api/convert.h"

// Open ground with the grid's geometry and rules.
Navd__V1__PutGridRequest *describe_ground(arena *a, const nav_grid *grid);

// The smallest op that paints a block of terrain, whose rows start `stride` costs apart.
Navd__V1__EditOp *describe_terrain(arena *a, nav_rect block, const float *costs, size_t stride);

Navd__V1__Place *describe_place(arena *a, nav_place place);
Navd__V1__EditOp *describe_obstacle(arena *a, const nav_obstacle *obstacle);
Navd__V1__EditOp *describe_target(arena *a, const nav_target *target);
Navd__V1__PutFieldRequest *describe_field_def(arena *a, char *name, const nav_field_def *def);

// Whether every cell of such a block has this cost.
bool terrain_is_all(float cost, nav_rect block, const float *costs, size_t stride);
