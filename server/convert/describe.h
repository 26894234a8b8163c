// From core's types to the messages that would make them again. The messages are allocated from
// `a` and may point into what they describe. Each returns NULL when out of memory.
#pragma once

#include "convert/convert.h"

// Open ground with the grid's geometry and rules.
Navd__V1__PutGridRequest *describe_ground(arena *a, const nav_grid *grid);
// Makes that request ask for a bake like the grid's.
void describe_bake(const nav_grid *grid, Navd__V1__PutGridRequest *ground);

// The smallest ops that paint a block with values that are given row by row: floats, or bytes for
// exits and areas. describe_terrain may also set the areas to 0, and describe_costs leaves them.
Navd__V1__EditOp *describe_terrain(arena *a, nav_rect block, const void *costs);
Navd__V1__EditOp *describe_costs(arena *a, nav_rect block, const void *costs);
Navd__V1__EditOp *describe_areas(arena *a, nav_rect block, const void *areas);
Navd__V1__EditOp *describe_heights(arena *a, nav_rect block, const void *heights);
Navd__V1__EditOp *describe_exits(arena *a, nav_rect block, const void *exits);

// Makes `op`, which may be NULL, reach the profiles in a mask of `nav_grid_profile`'s indexes.
Navd__V1__EditOp *describe_op_profiles(arena *a, const nav_grid *grid, uint32_t profiles,
                                       Navd__V1__EditOp *op);

Navd__V1__EditOp *describe_link(arena *a, const nav_link *link);
Navd__V1__Place *describe_place(arena *a, nav_place place);
Navd__V1__EditOp *describe_obstacle(arena *a, const nav_obstacle *obstacle);
// It points into nothing.
Navd__V1__EditOp *describe_following_profile(arena *a, const nav_following_profile *profile);
Navd__V1__EditOp *describe_target(arena *a, const nav_target *target);
Navd__V1__PutFieldRequest *describe_field_def(arena *a, char *name, const nav_field_def *def);
