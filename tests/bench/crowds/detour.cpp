#include "detour.h"

#include <cstdio>
#include <cstdlib>
#include <recastnavigation/DetourCrowd.h>
#include <recastnavigation/DetourNavMeshBuilder.h>

struct detour {
    dtNavMesh mesh;
    dtCrowd crowd;
    dtPolyRef floor;
    int agents;
};

static void require(bool holds, const char *what) {
    if (holds) return;
    fprintf(stderr, "Detour cannot %s\n", what);
    exit(1);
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
    unsigned char *data;
    int size;
    require(dtCreateNavMeshData(&params, &data, &size), "build the mesh");
    require(dtStatusSucceed(world->mesh.init(data, size, DT_TILE_FREE_DATA)), "load the mesh");
    world->floor =
        world->mesh.getPolyRefBase(static_cast<const dtNavMesh &>(world->mesh).getTile(0));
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

void detour_destroy(detour *world) {
    delete world;
}

void detour_send(detour *world, int agent, const float goal[2]) {
    const float at[] = {goal[0], 0, goal[1]};
    require(world->crowd.requestMoveTarget(agent, world->floor, at), "send an agent");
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
