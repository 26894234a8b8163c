// Recast's usual pipeline, with watershed regions and a detail mesh.
#include "levels.h"

#include <recastnavigation/DetourNavMesh.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/DetourNavMeshQuery.h>
#include <recastnavigation/Recast.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

constexpr int MAX_POLYGONS = 2048;

struct recast_level {
    dtNavMesh mesh;
    dtNavMeshQuery query;
    dtQueryFilter filter;
    float points[3 * MAX_POLYGONS]; // of the last path
    int corners;
};

namespace {

constexpr float CELL_HEIGHT = 0.1f;
constexpr int TILE = 64;
const int RADIUS = static_cast<int>(std::lround(AGENT_RADIUS / CELL_SIZE));
const int HEIGHT = static_cast<int>(std::lround(AGENT_HEIGHT / CELL_HEIGHT));
const int CLIMB = static_cast<int>(std::lround(MAX_STEP / CELL_HEIGHT));

void require(bool holds) {
    if (!holds) std::abort();
}

struct bounds {
    float low[3], high[3];
};

bounds bounds_of(const level_mesh *mesh) {
    bounds all{};
    rcCalcBounds(mesh->vertices, static_cast<int>(3 * mesh->triangles), all.low, all.high);
    return all;
}

void rasterise(rcContext &context, const level_mesh *mesh, const bounds &area,
               rcCompactHeightfield &compact) {
    int cols, rows, count = static_cast<int>(mesh->triangles);
    rcCalcGridSize(area.low, area.high, CELL_SIZE, &cols, &rows);
    rcHeightfield *solid = rcAllocHeightfield();
    require(rcCreateHeightfield(&context, *solid, cols, rows, area.low, area.high, CELL_SIZE,
                                CELL_HEIGHT));
    std::vector<int> indices(3 * mesh->triangles);
    std::iota(indices.begin(), indices.end(), 0);
    std::vector<unsigned char> areas(mesh->triangles);
    rcMarkWalkableTriangles(&context, 45, mesh->vertices, 3 * count, indices.data(), count,
                            areas.data());
    require(rcRasterizeTriangles(&context, mesh->vertices, areas.data(), count, *solid, CLIMB));
    rcFilterLowHangingWalkableObstacles(&context, CLIMB, *solid);
    rcFilterLedgeSpans(&context, HEIGHT, CLIMB, *solid);
    rcFilterWalkableLowHeightSpans(&context, HEIGHT, *solid);
    require(rcBuildCompactHeightfield(&context, HEIGHT, CLIMB, *solid, compact));
    rcFreeHeightField(solid);
}

unsigned char *pack(rcPolyMesh &polygons, const rcPolyMeshDetail &detail, int *size) {
    std::fill_n(polygons.flags, polygons.npolys, 1);
    dtNavMeshCreateParams given{};
    given.verts = polygons.verts;
    given.vertCount = polygons.nverts;
    given.polys = polygons.polys;
    given.polyAreas = polygons.areas;
    given.polyFlags = polygons.flags;
    given.polyCount = polygons.npolys;
    given.nvp = polygons.nvp;
    given.detailMeshes = detail.meshes;
    given.detailVerts = detail.verts;
    given.detailVertsCount = detail.nverts;
    given.detailTris = detail.tris;
    given.detailTriCount = detail.ntris;
    given.walkableHeight = AGENT_HEIGHT;
    given.walkableRadius = AGENT_RADIUS;
    given.walkableClimb = MAX_STEP;
    given.cs = CELL_SIZE;
    given.ch = CELL_HEIGHT;
    given.buildBvTree = true;
    rcVcopy(given.bmin, polygons.bmin);
    rcVcopy(given.bmax, polygons.bmax);
    unsigned char *data = nullptr;
    dtCreateNavMeshData(&given, &data, size);
    return data;
}

unsigned char *build_data(const level_mesh *mesh, const bounds &area, int border, int *size) {
    rcContext context(false);
    rcCompactHeightfield *compact = rcAllocCompactHeightfield();
    rcContourSet *contours = rcAllocContourSet();
    rcPolyMesh *polygons = rcAllocPolyMesh();
    rcPolyMeshDetail *detail = rcAllocPolyMeshDetail();
    rasterise(context, mesh, area, *compact);
    require(
        rcErodeWalkableArea(&context, RADIUS, *compact) &&
        rcBuildDistanceField(&context, *compact) &&
        rcBuildRegions(&context, *compact, border, 64, 400) &&
        rcBuildContours(&context, *compact, 1.3f, 80, *contours) &&
        rcBuildPolyMesh(&context, *contours, 6, *polygons) &&
        rcBuildPolyMeshDetail(&context, *polygons, *compact, 6 * CELL_SIZE, CELL_HEIGHT, *detail));
    unsigned char *data = pack(*polygons, *detail, size);
    rcFreeCompactHeightfield(compact);
    rcFreeContourSet(contours);
    rcFreePolyMesh(polygons);
    rcFreePolyMeshDetail(detail);
    return data;
}

float random_share() {
    static std::minstd_rand generator;
    return static_cast<float>(generator() % 1000000) / 1e6f;
}

} // namespace

recast_level *recast_build(const level_mesh *mesh) {
    int size = 0;
    unsigned char *data = build_data(mesh, bounds_of(mesh), 0, &size);
    auto *level = new recast_level;
    require(data && dtStatusSucceed(level->mesh.init(data, size, DT_TILE_FREE_DATA)) &&
            dtStatusSucceed(level->query.init(&level->mesh, 16384)));
    return level;
}

void recast_destroy(recast_level *level) {
    delete level;
}

void recast_rebuild_tile(const level_mesh *mesh, const float at[3]) {
    bounds area = bounds_of(mesh);
    int border = RADIUS + 3, size = 0;
    for (int axis : {0, 2}) {
        area.low[axis] = at[axis] - (TILE / 2.0f + static_cast<float>(border)) * CELL_SIZE;
        area.high[axis] = 2 * at[axis] - area.low[axis];
    }
    dtFree(build_data(mesh, area, border, &size));
}

void recast_random_point(recast_level *level, float point[3]) {
    dtPolyRef polygon;
    require(dtStatusSucceed(
        level->query.findRandomPoint(&level->filter, random_share, &polygon, point)));
}

double recast_path(recast_level *level, const float from[3], const float to[3]) {
    static dtPolyRef polygons[MAX_POLYGONS];
    float *points = level->points;
    const float reach[] = {0.5f, 1, 0.5f};
    dtPolyRef first, last;
    int count = 0, &corners = level->corners;
    level->query.findNearestPoly(from, reach, &level->filter, &first, nullptr);
    level->query.findNearestPoly(to, reach, &level->filter, &last, nullptr);
    level->query.findPath(first, last, from, to, &level->filter, polygons, &count, MAX_POLYGONS);
    if (!count || polygons[count - 1] != last) return -1;
    level->query.findStraightPath(from, to, polygons, count, points, nullptr, nullptr, &corners,
                                  MAX_POLYGONS);
    double length = 0;
    for (const float *at = points + 3; at < points + 3 * corners; at += 3)
        length += std::hypot(at[0] - at[-3], at[2] - at[-1]);
    return length;
}

const float *recast_last_path(const recast_level *level, int *count) {
    *count = level->corners;
    return level->points;
}
