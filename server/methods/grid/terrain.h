// Grids with heights: from a heightfield, or cast from a mesh.
#pragma once

#include <float.h>

#include "methods/grid/builder.h"

// For a message with max_step, max_slope, slope_penalty and min_height.
#define READ_RELIEF(relief, m)                                                                     \
    ((relief)->enabled = true, (relief)->slope_penalty = (m)->slope_penalty,                       \
     (relief)->max_step = (m)->has_max_step_case ? (m)->max_step : (relief)->max_step,             \
     (relief)->max_slope = (m)->has_max_slope_case ? (m)->max_slope : (relief)->max_slope,         \
     (relief)->min_height = (m)->has_min_height_case ? (m)->min_height : (relief)->min_height)

// For a heightfield's maxFaceSlope. Core takes 0 for no limit.
#define FACE_SLOPE_OF(m)                                                                           \
    (!(m)->has_max_face_slope_case ? 0 : (m)->max_face_slope == 0 ? DBL_MIN : (m)->max_face_slope)

// As grid_builder_begin_from, once the rules are read. A mesh needs grid_builder_build.
nav_result terrain_begin_heightfield(task *t, nav_search *search,
                                     const Navd__V1__PutGridRequest *given);
nav_result terrain_begin_mesh(task *t, nav_search *search, const Navd__V1__PutGridRequest *given);
