// 3D levels, and Recast and Detour as a peer on them.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

// In world units, as in Recast's demo but with finer cells.
static const float CELL_SIZE = 0.15f, AGENT_RADIUS = 0.6f, AGENT_HEIGHT = 2, MAX_STEP = 0.9f;

typedef struct {
    float *vertices; // nine for each triangle
    size_t triangles;
} level_mesh;

// It has no triangles if there is no such file.
level_mesh read_obj(const char *path);
// Rooms with doors, and two staircases between each pair of storeys.
level_mesh generate_building(int storeys);

typedef struct recast_level recast_level;

// Builds one navigation mesh for the whole level.
recast_level *recast_build(const level_mesh *mesh);
void recast_destroy(recast_level *level);
// Builds and drops the data of the tile of 64 by 64 cells round a point.
void recast_rebuild_tile(const level_mesh *mesh, const float at[3]);

void recast_random_point(recast_level *level, float point[3]);
// findPath and findStraightPath. Returns the length as seen from above, or -1.
double recast_path(recast_level *level, const float from[3], const float to[3]);
// The corners of that path, as x, y and z.
const float *recast_last_path(const recast_level *level, int *count);

#ifdef __cplusplus
}
#endif
