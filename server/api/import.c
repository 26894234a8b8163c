// ImportGrid: reads the file on a worker, and makes a grid of it as PutGrid would.
#include "import/import.h"
#include "api/handlers.h"
#include "api/new_grid.h"

static nav_result begin_from_file(task *t, nav_search *search) {
    const Navd__V1__ImportGridRequest *request = t->call->request;
    const settings *options = t->call->service->settings;
    import_limits limits = {options->max_cells, options->max_import, &t->call->is_stopped};
    imported_map map;
    if (!import_map(request, limits, t->arena, &map, &t->error)) return NAV_INVALID;
    Navd__V1__Grid *reply = t->call->reply;
    reply->format = (char *)map.format;
    reply->rule = (char *)map.rule;
    ((new_grid *)t->call->state)->def.cell_size =
        request->has_cell_size_case ? request->cell_size : map.cell_size;
    return new_grid_begin(t, search, map.area, map.costs);
}

static void install(call *c) {
    new_grid_install(c);
    Navd__V1__Grid *reply = c->reply;
    reply->walls = (uint64_t)reply->cols * reply->rows - reply->walkable;
    reply->has_format_case = NAVD__V1__GRID__HAS_FORMAT_FORMAT;
    reply->has_rule_case = NAVD__V1__GRID__HAS_RULE_RULE;
    reply->has_walls_case = NAVD__V1__GRID__HAS_WALLS_WALLS;
}

void import_grid(call *c) {
    static const core_task build = {begin_from_file, new_grid_take};
    const Navd__V1__ImportGridRequest *request = c->request;
    new_grid *made = new_grid_start(c, sizeof *made, request->ttl_seconds);
    if (!made) return;
    READ_RULES(&made->def, request);
    call_core(c, EFFORT_HIGH, &build, install);
}
