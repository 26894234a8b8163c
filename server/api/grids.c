// Making, describing and deleting grids.
#include <stdlib.h>

#include "api/handlers.h"
#include "import/import.h"

_Static_assert((int)NAVD__V1__GRID__DIAGONAL__NO_CORNER_CUTTING == NAV_DIAGONAL_NO_CORNER_CUTTING &&
                   (int)NAVD__V1__GRID__DIAGONAL__ONE_CORNER == NAV_DIAGONAL_ONE_CORNER &&
                   (int)NAVD__V1__GRID__DIAGONAL__ALWAYS == NAV_DIAGONAL_ALWAYS &&
                   (int)NAVD__V1__GRID__DIAGONAL__NEVER == NAV_DIAGONAL_NEVER,
               "the schema numbers the rules as core does");

static bool describe_grid(call *c, const char *name, const nav_grid *grid, Navd__V1__Grid *out) {
    out->name = arena_string(&c->arena, text_of(name));
    out->epoch = arena_allocate(&c->arena, EPOCH_SIZE);
    out->first_cell = message_create(&c->arena, &navd__v1__cell__descriptor);
    out->origin = message_create(&c->arena, &navd__v1__point__descriptor);
    if (!out->name || !out->epoch || !out->first_cell || !out->origin)
        return fail_memory(&c->error);

    const nav_grid_def *def = nav_grid_definition(grid);
    nav_grid_stats stats = nav_grid_statistics(grid);
    out->cols = (uint32_t)def->cols;
    out->rows = (uint32_t)def->rows;
    out->first_cell->col = def->first_cell.col;
    out->first_cell->row = def->first_cell.row;
    out->cell_size = def->cell_size;
    out->origin->x = def->origin.x;
    out->origin->y = def->origin.y;
    out->diagonal = (Navd__V1__Grid__Diagonal)def->diagonal;
    out->revision = def->revision;
    write_epoch(grid, out->epoch);
    out->walkable = stats.walkable;
    out->obstacles = (uint32_t)stats.obstacles;
    out->bytes = stats.bytes;
    return true;
}

// PutGrid and ImportGrid

typedef struct new_grid {
    nav_grid_def def;
    nav_grid *grid;
} new_grid;

static void drop_new_grid(call *c) {
    world_discard_grid(&c->service->world, ((new_grid *)c->state)->grid);
}

static nav_result begin_grid(task *t, nav_search *search, nav_rect area, nav_costs costs) {
    nav_grid_def *def = &((new_grid *)t->call->state)->def;
    if (!check_limit("cells", area_cells(area), t->call->service->settings->max_cells,
                     "--max-cells", &t->error))
        return NAV_INVALID;
    def->first_cell = (nav_cell){area.col, area.row};
    def->cols = area.cols;
    def->rows = area.rows;
    return nav_grid_begin(search, def, costs);
}

static void take_grid(task *t, nav_search *search) {
    ((new_grid *)t->call->state)->grid = nav_grid_result(search);
}

static bool has_room_for_grid(call *c) {
    return c->grid || check_limit("grids", c->service->world.grid_count + 1,
                                  c->service->settings->max_grids, "--max-grids", &c->error);
}

static void install_grid(call *c) {
    new_grid *made = c->state;
    if (!has_room_for_grid(c) || !describe_grid(c, c->slot->name, made->grid, c->reply)) return;
    world_replace_grid(&c->service->world, c->slot, made->grid);
    made->grid = NULL;
}

// A replacement goes on with the old grid's history.
static nav_grid_def *start_grid(call *c, const Navd__V1__Point *origin,
                                Navd__V1__Grid__Diagonal diagonal) {
    new_grid *made = has_room_for_grid(c) ? call_state(c, sizeof *made, drop_new_grid) : NULL;
    if (!made) return NULL;
    made->def = nav_grid_defaults();
    made->def.diagonal = (nav_diagonal)diagonal;
    if (origin) made->def.origin = (nav_point){origin->x, origin->y};
    if (c->grid) made->def.revision = revision_of(c->grid) + 1;
    made->def.epoch =
        c->grid ? nav_grid_definition(c->grid)->epoch : world_new_epoch(&c->service->world);
    return &made->def;
}

static nav_result begin_from_cells(task *t, nav_search *search) {
    const Navd__V1__PutGridRequest *request = t->call->request;
    nav_rect area = {0};
    nav_costs costs;
    if (request->first_cell)
        area = (nav_rect){.col = request->first_cell->col, .row = request->first_cell->row};
    if (!read_cells(CELL_SOURCE(request), t->arena, &area, &costs, &t->error)) return NAV_INVALID;
    return begin_grid(t, search, area, costs);
}

void put_grid(call *c) {
    static const core_task build = {begin_from_cells, take_grid};
    const Navd__V1__PutGridRequest *request = c->request;
    nav_grid_def *def = start_grid(c, request->origin, request->diagonal);
    if (!def) return;
    if (request->has_cell_size_case) def->cell_size = request->cell_size;
    call_core(c, 0, &build, install_grid);
}

static nav_result begin_from_file(task *t, nav_search *search) {
    const Navd__V1__ImportGridRequest *request = t->call->request;
    imported_map map;
    if (!import_map((text){(char *)request->data.data, request->data.len}, t->arena, &map,
                    &t->error))
        return NAV_INVALID;
    ((new_grid *)t->call->state)->def.cell_size =
        request->has_cell_size_case ? request->cell_size : map.cell_size;
    return begin_grid(t, search, map.area, map.costs);
}

void import_grid(call *c) {
    static const core_task build = {begin_from_file, take_grid};
    const Navd__V1__ImportGridRequest *request = c->request;
    if (start_grid(c, request->origin, request->diagonal))
        call_core(c, EFFORT_HIGH, &build, install_grid);
}

// The others

void get_grid(call *c) {
    describe_grid(c, c->slot->name, c->grid, c->reply);
}

void delete_grid(call *c) {
    ((Navd__V1__DeleteResponse *)c->reply)->deleted = c->grid != NULL;
    world_replace_grid(&c->service->world, c->slot, NULL);
}

static int compare_grids(const void *a, const void *b) {
    return strcmp((*(Navd__V1__Grid *const *)a)->name, (*(Navd__V1__Grid *const *)b)->name);
}

static bool sort_grids(task *t, int64_t budget) {
    (void)budget;
    Navd__V1__ListGridsResponse *reply = t->call->reply;
    qsort(reply->grids, reply->n_grids, sizeof *reply->grids, compare_grids);
    return true;
}

void list_grids(call *c) {
    const world *w = &c->service->world;
    Navd__V1__ListGridsResponse *reply = c->reply;
    reply->grids = message_create_list(&c->arena, &navd__v1__grid__descriptor, w->grid_count);
    if (!reply->grids) {
        fail_memory(&c->error);
        return;
    }
    for (const table_item *item = NULL; (item = table_next(&w->slots, item));) {
        const grid_slot *slot = CONTAINER_OF(item, grid_slot, item);
        if (slot->grid && !describe_grid(c, slot->name, slot->grid, reply->grids[reply->n_grids++]))
            return;
    }
    call_work(c, 0, sort_grids, NULL);
}

static nav_result begin_cells(task *t, nav_search *search) {
    Navd__V1__GetCellsResponse *reply = t->call->reply;
    size_t cells = area_cells(grid_area(t->call->grid));
    void *costs = task_allocate(t, cells, sizeof(float));
    if (!costs) return NAV_NO_MEMORY;
    reply->cost_floats = (ProtobufCBinaryData){cells * sizeof(float), costs};
    return nav_layer_begin(search, t->call->grid, NAV_LAYER_COST, (nav_body){0}, costs);
}

static void read_cells_reply(task *t, nav_search *search) {
    (void)search;
    Navd__V1__GetCellsResponse *reply = t->call->reply;
    nav_rect area = grid_area(t->call->grid);
    reply->revision = revision_of(t->call->grid);
    WRITE_AREA(reply, area);
}

void get_cells(call *c) {
    static const core_task copy = {begin_cells, read_cells_reply};
    call_core(c, area_cells(grid_area(c->grid)), &copy, NULL);
}
