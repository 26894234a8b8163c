// Level geometry to heights, for `nav_heightfield_begin`. Y is up, and a mesh's z is a grid's y.
#pragma once

#include "nav/grid.h"

#ifdef __cplusplus
extern "C" {
#endif

// The arrays need not be aligned. Faces count from both sides.
typedef struct {
    const void *vertices; // float x, y, z
    size_t vertex_count;
    const void *indices; // three uint32_t for each triangle; NULL takes the vertices in threes
    size_t triangle_count;
    const void *boxes; // float x, y, z of the low corner, then of the high one
    size_t box_count;
} nav_mesh;

typedef struct {
    double min_height, max_height; // what lies outside is not seen; they may be infinite
    double max_face_slope;         // rise over run; a steeper face is no floor
} nav_mesh_rules;

// Every height, and faces of up to 45 degrees.
nav_mesh_rules nav_mesh_defaults(void);

// The extent of the vertices and boxes as seen from above. False if there are none.
bool nav_mesh_bounds(const nav_mesh *mesh, nav_point *low, nav_point *high);

// Casts down through the centre of every cell of `def`, and writes the height of the first surface
// met, row by row. It writes NaN where there is none, where that surface is too steep, and where
// the cast starts inside a box.
nav_result nav_mesh_begin(nav_search *search, const nav_mesh *mesh, nav_mesh_rules rules,
                          const nav_grid_def *def, float *heights);

#define NAV_DEFAULT_AGENT_HEIGHT 2.0f

// What that cast could not see, and `nav_solid_begin` would.
typedef struct {
    size_t steep_faces;
    size_t covered_cells; // with a floor at least NAV_DEFAULT_AGENT_HEIGHT under the top surface
} nav_mesh_omissions;

nav_mesh_omissions nav_mesh_result(const nav_search *search);

#ifdef __cplusplus
}
#endif
