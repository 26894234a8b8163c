// ImportGrid: reads the file on a worker, and makes a grid of it as PutGrid would.
#include <stdio.h>

#include "import/import.h"
#include "methods/grid/terrain.h"
#include "methods/handlers.h"

#define COPY_OPTIONAL(to, from, name)                                                              \
    ((from)->has_##name##_case ? (void)SET_OPTIONAL(to, name, (from)->name) : (void)0)

static nav_result begin_from_mesh(task *t, nav_search *search, Navd__V1__Mesh *mesh) {
    const Navd__V1__ImportGridRequest *request = t->call->request;
    COPY_OPTIONAL(mesh, request, max_step);
    COPY_OPTIONAL(mesh, request, max_slope);
    COPY_OPTIONAL(mesh, request, min_height);
    COPY_OPTIONAL(mesh, request, max_height);
    COPY_OPTIONAL(mesh, request, max_face_slope);
    COPY_OPTIONAL(mesh, request, agent_height);
    mesh->slope_penalty = request->slope_penalty;
    Navd__V1__PutGridRequest put = NAVD__V1__PUT_GRID_REQUEST__INIT;
    put.mesh = mesh;
    put.origin = request->origin;
    return terrain_begin_mesh(t, search, &put);
}

static nav_result begin_from_heights(task *t, nav_search *search, const imported_map *map) {
    nav_grid_def *def = &((grid_builder *)t->call->state)->def;
    READ_RELIEF(&def->relief, (Navd__V1__ImportGridRequest *)t->call->request);
    def->relief.max_face_slope = FACE_SLOPE_OF((Navd__V1__ImportGridRequest *)t->call->request);
    if (!grid_builder_set_area(t, map->area)) return NAV_INVALID;
    return nav_heightfield_begin(search, def, map->costs, map->heights);
}

// A map of another cell size is scaled about the request's origin.
static void place_map(nav_grid_def *def, const Navd__V1__ImportGridRequest *request,
                      const imported_map *map) {
    def->cell_size = request->has_cell_size_case ? request->cell_size : map->cell_size;
    if (!map->layout) return;
    double scale = def->cell_size / map->cell_size;
    def->layout = map->layout;
    def->line_spacing = map->line_spacing * scale;
    def->origin.x += map->origin.x * scale;
    def->origin.y += map->origin.y * scale;
}

static nav_result begin_from_file(task *t, nav_search *search) {
    const Navd__V1__ImportGridRequest *request = t->call->request;
    const settings *options = t->call->service->settings;
    import_limits limits = {options->max_cells, options->max_import, task_stop_flag(t)};
    imported_map map;
    if (!import_map(request, limits, t->arena, &map, &t->error)) return NAV_INVALID;
    Navd__V1__Grid *reply = t->call->reply;
    reply->format = (char *)map.format;
    reply->rule = (char *)map.rule;
    grid_builder *builder = t->call->state;
    place_map(&builder->def, request, &map);
    builder->exits = map.exits;
    if (map.areas) builder->areas = (ProtobufCBinaryData){area_cells(map.area), map.areas};
    if (map.mesh) return begin_from_mesh(t, search, map.mesh);
    if (map.heights) return begin_from_heights(t, search, &map);
    return grid_builder_begin(t, search, map.area, map.costs);
}

// Adds to the rule what a cast from above could not see.
static bool explain_omissions(call *c, nav_mesh_omissions left_out) {
    Navd__V1__Grid *reply = c->reply;
    char rule[1024];
    if (!left_out.steep_faces && !left_out.covered_cells) return true;
    (void)snprintf(rule, sizeof rule,
                   "%s; seen from above, %zu steep faces may be left out, and so are the covered "
                   "floors of %zu cells: give agentHeight to read walls, doorways and storeys",
                   reply->rule, left_out.steep_faces, left_out.covered_cells);
    return (reply->rule = arena_string(&c->arena, text_of(rule))) || fail_memory(&c->error);
}

static void install(call *c) {
    if (!explain_omissions(c, ((grid_builder *)c->state)->omissions)) return;
    grid_builder_install(c);
    Navd__V1__Grid *reply = c->reply;
    reply->walls =
        (uint64_t)reply->cols * reply->rows * (reply->floors ? reply->floors : 1) - reply->walkable;
    reply->has_format_case = NAVD__V1__GRID__HAS_FORMAT_FORMAT;
    reply->has_rule_case = NAVD__V1__GRID__HAS_RULE_RULE;
    reply->has_walls_case = NAVD__V1__GRID__HAS_WALLS_WALLS;
}

static void bake_and_install(call *c) {
    const Navd__V1__ImportGridRequest *request = c->request;
    bool is_skipped = c->may_skip_bake && ((grid_builder *)c->state)->def.layout;
    grid_builder_bake(c, request->bake && !is_skipped, request->bake_level, install);
}

void import_grid(call *c) {
    static const core_task build = {begin_from_file, grid_builder_take};
    const Navd__V1__ImportGridRequest *request = c->request;
    if (request->bake_level && request->has_bake_case && !request->bake) {
        fail_invalid(&c->error, "bakeLevel is set, but bake is false");
        return;
    }
    grid_builder *builder = grid_builder_start(c, sizeof *builder, request->ttl_seconds);
    if (!builder) return;
    READ_RULES(&builder->def, request);
    c->is_unsliced = true;
    grid_builder_build(c, EFFORT_HIGH, &build, bake_and_install);
}
