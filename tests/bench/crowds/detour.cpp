#include "detour.h"

#include <cstdio>
#include <cstdlib>
#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>
#include <recastnavigation/Recast.h>

struct detour {
    dtNavMesh mesh;
    dtCrowd crowd;
    int agents;
};

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "Detour cannot %s\n", what);
    exit(1);
}

static void load_mesh(detour *world, dtNavMeshCreateParams *params) {
    unsigned char *data;
    int size;
    require(dtCreateNavMeshData(params, &data, &size), "build the mesh");
    require(dtStatusSucceed(world->mesh.init(data, size, DT_TILE_FREE_DATA)), "load the mesh");
}

// One square polygon, which is the easiest mesh there is.
static void build_floor(detour *world, float side, float radius) {
    const unsigned short none = 0xffff, flags = 1;
    const unsigned short corners[] = {0, 0, 0, 0, 0, 1000, 1000, 0, 1000, 1000, 0, 0};
    const unsigned short polygon[] = {0, 1, 2, 3, none, none, none, none};
    const unsigned char area = 0;
    dtNavMeshCreateParams params = {};
    params.verts = corners;
    params.vertCount = params.nvp = 4;
    params.polys = polygon;
    params.polyFlags = &flags;
    params.polyAreas = &area;
    params.polyCount = 1;
    params.bmax[0] = params.bmax[2] = side;
    params.bmax[1] = params.ch = params.walkableClimb = 1;
    params.cs = side / 1000;
    params.walkableHeight = 2;
    params.walkableRadius = radius;
    load_mesh(world, &params);
}

static const float VOXEL = 0.1f;

static bool is_wall(const trial *plan, int col, int row) {
    for (const nav_rect *wall = plan->walls; wall < plan->walls + plan->wall_count; wall++)
        if (col >= wall->col && col < wall->col + wall->cols && row >= wall->row &&
            row < wall->row + wall->rows)
            return true;
    return false;
}

static void fill_floor(rcContext *context, const trial *plan, rcCompactHeightfield *floor) {
    const int per_cell = (int)(1 / VOXEL + 0.5f), cols = plan->cols * per_cell,
              rows = plan->rows * per_cell;
    const float low[] = {0, 0, 0}, high[] = {(float)plan->cols, 4, (float)plan->rows};
    rcHeightfield *spans = rcAllocHeightfield();
    require(spans && rcCreateHeightfield(context, *spans, cols, rows, low, high, VOXEL, VOXEL),
            "make a heightfield");
    for (int row = 0; row < rows; row++)
        for (int col = 0; col < cols; col++)
            if (!is_wall(plan, col / per_cell, row / per_cell))
                rcAddSpan(context, *spans, col, row, 0, 1, RC_WALKABLE_AREA, 1);
    require(rcBuildCompactHeightfield(context, 20, 4, *spans, *floor), "compact the heightfield");
    rcFreeHeightField(spans);
}

static void load_polygons(detour *world, rcPolyMesh *polygons, float radius) {
    for (int i = 0; i < polygons->npolys; i++) polygons->flags[i] = 1;
    dtNavMeshCreateParams params = {};
    params.verts = polygons->verts;
    params.vertCount = polygons->nverts;
    params.polys = polygons->polys;
    params.polyFlags = polygons->flags;
    params.polyAreas = polygons->areas;
    params.polyCount = polygons->npolys;
    params.nvp = polygons->nvp;
    rcVcopy(params.bmin, polygons->bmin);
    rcVcopy(params.bmax, polygons->bmax);
    params.cs = params.ch = VOXEL;
    params.walkableHeight = 2;
    params.walkableClimb = 1;
    params.walkableRadius = radius;
    load_mesh(world, &params);
}

// With the settings of Recast's demo, but for finer voxels.
static void build_trial_floor(detour *world, const trial *plan) {
    rcContext context(false);
    rcCompactHeightfield *floor = rcAllocCompactHeightfield();
    rcContourSet *contours = rcAllocContourSet();
    rcPolyMesh *polygons = rcAllocPolyMesh();
    require(floor && contours && polygons, "get memory");
    fill_floor(&context, plan, floor);
    require(rcErodeWalkableArea(&context, (int)(plan->radius / VOXEL + 0.5), *floor) &&
                rcBuildDistanceField(&context, *floor) &&
                rcBuildRegions(&context, *floor, 0, 64, 400) &&
                rcBuildContours(&context, *floor, 1.3f, 120, *contours) &&
                rcBuildPolyMesh(&context, *contours, 6, *polygons),
            "build the polygons");
    load_polygons(world, polygons, (float)plan->radius);
    rcFreeCompactHeightfield(floor);
    rcFreeContourSet(contours);
    rcFreePolyMesh(polygons);
}

// The query range is the one that Detour's documentation and demo use.
static dtCrowdAgentParams agent_params(float radius) {
    dtCrowdAgentParams params = {};
    params.radius = radius;
    params.height = 2;
    params.maxSpeed = 3.5f;
    params.maxAcceleration = 20;
    params.collisionQueryRange = 12 * radius;
    params.pathOptimizationRange = 30 * radius;
    params.updateFlags = DT_CROWD_ANTICIPATE_TURNS | DT_CROWD_OBSTACLE_AVOIDANCE;
    return params;
}

detour *detour_create(int agents, float side, float radius, const float *starts) {
    detour *world = new detour;
    world->agents = agents;
    build_floor(world, side, radius);
    require(world->crowd.init(agents, radius, &world->mesh), "make the crowd");
    dtCrowdAgentParams params = agent_params(radius);
    for (int i = 0; i < agents; i++) {
        const float at[] = {starts[2 * i], 0, starts[2 * i + 1]};
        require(world->crowd.addAgent(at, &params) == i, "add an agent");
    }
    return world;
}

// Here it also gets the demo's separation, and its two ways of improving a path.
detour *detour_create_trial(const trial *plan) {
    detour *world = new detour;
    world->agents = (int)plan->count;
    build_trial_floor(world, plan);
    require(world->crowd.init(world->agents, (float)plan->radius, &world->mesh), "make the crowd");
    dtCrowdAgentParams params = agent_params((float)plan->radius);
    params.updateFlags |= DT_CROWD_OPTIMIZE_VIS | DT_CROWD_OPTIMIZE_TOPO | DT_CROWD_SEPARATION;
    params.separationWeight = 2;
    for (int i = 0; i < world->agents; i++) {
        const float at[] = {(float)plan->agents[i].start.x, 0, (float)plan->agents[i].start.y};
        require(world->crowd.addAgent(at, &params) == i, "add an agent");
    }
    return world;
}

void detour_destroy(detour *world) {
    delete world;
}

void detour_send(detour *world, int agent, const float goal[2]) {
    const float at[] = {goal[0], 0, goal[1]};
    dtCrowd *crowd = &world->crowd;
    dtPolyRef polygon;
    float nearest[3];
    crowd->getNavMeshQuery()->findNearestPoly(at, crowd->getQueryExtents(), crowd->getFilter(0),
                                              &polygon, nearest);
    require(crowd->requestMoveTarget(agent, polygon, nearest), "send an agent");
}

void detour_step(detour *world, float dt) {
    world->crowd.update(dt, nullptr);
}

void detour_read(const detour *world, float *positions) {
    for (int i = 0; i < world->agents; i++) {
        const float *at = const_cast<dtCrowd &>(world->crowd).getAgent(i)->npos;
        positions[2 * i] = at[0];
        positions[2 * i + 1] = at[2];
    }
}
