#include "methods/grid/builder.h"

#include "convert/describe.h"
#include "methods/grid/terrain.h"
#include "rpc/events.h"
#include "rpc/reserve.h"

#define LONGEST_TTL 1e9

_Static_assert((int)NAVD__V1__GRID__DIAGONAL__NO_CORNER_CUTTING == NAV_DIAGONAL_NO_CORNER_CUTTING &&
                   (int)NAVD__V1__GRID__DIAGONAL__ONE_CORNER == NAV_DIAGONAL_ONE_CORNER &&
                   (int)NAVD__V1__GRID__DIAGONAL__ALWAYS == NAV_DIAGONAL_ALWAYS &&
                   (int)NAVD__V1__GRID__DIAGONAL__NEVER == NAV_DIAGONAL_NEVER,
               "the schema numbers the rules as core does");

_Static_assert((int)NAVD__V1__GRID__LAYOUT__HEX_ODD_ROWS == NAV_LAYOUT_HEX_ODD_ROWS &&
                   (int)NAVD__V1__GRID__LAYOUT__HEX_EVEN_ROWS == NAV_LAYOUT_HEX_EVEN_ROWS &&
                   (int)NAVD__V1__GRID__LAYOUT__HEX_ODD_COLS == NAV_LAYOUT_HEX_ODD_COLS &&
                   (int)NAVD__V1__GRID__LAYOUT__HEX_EVEN_COLS == NAV_LAYOUT_HEX_EVEN_COLS,
               "the schema numbers the layouts as core does");

bool require_squares(nav_layout layout, const char *field, failure *error) {
    return layout == NAV_LAYOUT_SQUARE ||
           fail_invalid(error, "%s needs square cells, but the grid's layout is hexagonal", field);
}

static bool list_profiles(arena *a, const nav_grid *grid, nav_grid_stats stats,
                          Navd__V1__Grid *out) {
    size_t count = stats.following_profiles;
    nav_following_profile *following = arena_array(a, count, sizeof *following);
    out->following_profiles = arena_array(a, count, sizeof *out->following_profiles);
    out->profiles = arena_array(a, stats.profiles + count, sizeof *out->profiles);
    if (!following || !out->following_profiles || !out->profiles) return false;
    for (out->n_profiles = 0; out->n_profiles < stats.profiles; out->n_profiles++) {
        text name = text_of(nav_grid_profile(grid, out->n_profiles));
        if (!(out->profiles[out->n_profiles] = arena_string(a, name))) return false;
    }
    nav_grid_following_profiles(grid, following);
    for (size_t i = 0; i < count; i++) {
        const Navd__V1__EditOp *op = describe_following_profile(a, &following[i]);
        if (!op) return false;
        out->following_profiles[out->n_following_profiles++] = op->put_profile;
        out->profiles[out->n_profiles++] = op->put_profile->id;
    }
    return true;
}

bool describe_grid(call *c, const char *name, const nav_grid *grid, const lease *ttl,
                   Navd__V1__Grid *out) {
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
    write_cell(def->first_cell, out->first_cell);
    out->cell_size = def->cell_size;
    write_point(def->origin, out->origin);
    out->diagonal = (Navd__V1__Grid__Diagonal)def->diagonal;
    if (def->layout) SET_OPTIONAL(out, layout, (Navd__V1__Grid__Layout)def->layout);
    if (def->layout) SET_OPTIONAL(out, line_spacing, def->line_spacing);
    out->revision = def->revision;
    write_epoch(grid, out->epoch);
    out->walkable = stats.walkable;
    out->obstacles = (uint32_t)stats.obstacles;
    out->targets = (uint32_t)stats.targets;
    out->radius = def->radius;
    out->ttl_seconds = lease_seconds(ttl);
    out->bytes = stats.bytes;
    write_bake_state(grid, out);
    out->links = (uint32_t)stats.links;
    if (def->relief.enabled) SET_OPTIONAL(out, floors, (uint32_t)nav_grid_floor_count(grid));
    if (!list_profiles(&c->arena, grid, stats, out)) return fail_memory(&c->error);
    return true;
}

static void drop_peers(world *w, grid_builder *builder) {
    while (builder->peer_count) world_discard_grid(w, builder->peers[--builder->peer_count]);
}

static void drop_builder(call *c) {
    grid_builder *builder = c->state;
    drop_peers(&c->service->world, builder);
    saved_bake_close(&builder->saved_bake);
    world_discard_grid(&c->service->world, builder->grid);
    world_clear_fields(&c->service->world, &builder->fields);
    name_map_clear(&c->service->world, &builder->crowds);
    name_map_clear(&c->service->world, &builder->trees);
    lease_destroy(builder->lease);
}

// What a store brings back is counted at the end of its start.
static bool has_room_for_grid(call *c) {
    const world *w = &c->service->world;
    return c->grid || w->is_offline || c->is_recovery ||
           check_limit("grids", w->counts[RESOURCE_GRID] + 1, c->service->settings->max_grids,
                       "--max-grids", &c->error);
}

bool make_lease(call *c, double seconds, lease **made) {
    if (seconds < 0 || seconds > LONGEST_TTL)
        return fail_invalid(&c->error, "ttlSeconds: is %.15g, but must be from 0 to %.0f", seconds,
                            LONGEST_TTL);
    return seconds == 0 || (*made = lease_create(&c->service->world, seconds)) ||
           fail_memory(&c->error);
}

// A replacement goes on with the old grid's history.
void *grid_builder_start(call *c, size_t size, double ttl_seconds) {
    if (!has_room_for_grid(c) || !call_may_grow(c, c->grid ? USE_GROWTH : USE_NEW_RESOURCE))
        return NULL;
    grid_builder *builder = call_state(c, size, drop_builder);
    if (!builder || !make_lease(c, ttl_seconds, &builder->lease)) return NULL;
    builder->fields.memory = c->service->memory;
    builder->crowds = name_map_of(&crowd_kind, c->service->memory);
    builder->trees = name_map_of(&tree_kind, c->service->memory);
    builder->def = nav_grid_defaults();
    if (c->grid) builder->def.revision = revision_of(c->grid) + 1;
    builder->def.epoch = c->grid ? nav_grid_definition(c->grid)->epoch : call_new_epoch(c);
    return builder;
}

bool grid_builder_set_area(task *t, nav_rect area) {
    nav_grid_def *def = &((grid_builder *)t->call->state)->def;
    def->first_cell = (nav_cell){area.col, area.row};
    def->cols = area.cols;
    def->rows = area.rows;
    return check_limit("cells", area_cells(area), t->call->service->settings->max_cells,
                       "--max-cells", &t->error);
}

nav_result grid_builder_begin(task *t, nav_search *search, nav_rect area, nav_costs costs) {
    if (!grid_builder_set_area(t, area)) return NAV_INVALID;
    return nav_grid_begin(search, &((grid_builder *)t->call->state)->def, costs);
}

nav_result grid_builder_begin_from(task *t, nav_search *search,
                                   const Navd__V1__PutGridRequest *given) {
    nav_grid_def *def = &((grid_builder *)t->call->state)->def;
    READ_RULES(def, given);
    if (given->has_cell_size_case) def->cell_size = given->cell_size;
    def->layout = (nav_layout)given->layout;
    if (given->has_line_spacing_case) def->line_spacing = given->line_spacing;
    if ((given->heightfield || given->mesh) &&
        !require_squares(def->layout, given->mesh ? "mesh" : "heightfield", &t->error))
        return NAV_INVALID;
    if (given->first_cell)
        def->first_cell = (nav_cell){given->first_cell->col, given->first_cell->row};
    if (given->heightfield) return terrain_begin_heightfield(t, search, given);
    if (given->mesh) return terrain_begin_mesh(t, search, given);
    nav_rect area = {.col = def->first_cell.col, .row = def->first_cell.row};
    nav_costs costs;
    if (!read_cells(CELL_SOURCE(given), t->arena, &area, &costs, &t->error)) return NAV_INVALID;
    return grid_builder_begin(t, search, area, costs);
}

static nav_result begin_from_cast(task *t, nav_search *search) {
    const grid_builder *builder = t->call->state;
    return nav_heightfield_begin(search, &builder->def, (nav_costs){0}, builder->cast_heights);
}

static nav_result begin_from_floors(task *t, nav_search *search) {
    const grid_builder *builder = t->call->state;
    return nav_floors_begin(search, &builder->def, &builder->floors);
}

void grid_builder_take(task *t, nav_search *search) {
    static const core_task from_cast = {begin_from_cast, grid_builder_take},
                           from_floors = {begin_from_floors, grid_builder_take};
    grid_builder *builder = t->call->state;
    if (builder->cast_heights && builder->part != &from_cast) {
        builder->omissions = nav_mesh_result(search);
        builder->part = &from_cast;
    } else if (builder->is_reading_solid && builder->part != &from_floors) {
        nav_floors *floors = &builder->floors;
        *floors = *nav_solid_result(search);
        floors->blocks = task_copy(t, floors->blocks, floors->block_count, sizeof(nav_floor_block));
        builder->part = &from_floors;
    } else {
        builder->grid = nav_grid_result(search);
    }
}

static nav_result begin_patches(task *t, nav_search *search) {
    grid_builder *builder = t->call->state;
    nav_rect all = grid_area(builder->grid);
    nav_op *ops = task_allocate(t, 2, sizeof *ops);
    if (!ops) return NAV_NO_MEMORY;
    const uint8_t *areas;
    if (!read_areas(builder->areas, all, &areas, &t->error)) return NAV_INVALID;
    size_t count = 0;
    if (areas) ops[count++] = (nav_op){NAV_OP_PATCH, .patch = {all, .areas = areas}};
    if (builder->exits)
        ops[count++] = (nav_op){NAV_OP_PATCH_EXITS, .patch = {all, .costs.bytes = builder->exits}};
    return nav_edit_begin(search, builder->grid, &(nav_edit){.ops = ops, .op_count = count});
}

// The edit is no part of the grid's history.
static void take_patched(task *t, nav_search *search) {
    grid_builder *builder = t->call->state;
    nav_grid_release(builder->grid);
    builder->grid =
        nav_grid_renumber(nav_edit_result(search)->grid, builder->def.revision, builder->def.epoch);
    if (!builder->grid) fail_memory(&t->error);
    builder->exits = NULL;
    builder->areas.len = 0;
}

static bool build_some(task *t, int64_t budget) {
    static const core_task patch = {begin_patches, take_patched};
    const grid_builder *builder = t->call->state;
    while (!t->error.code && (!builder->grid || builder->exits || builder->areas.len))
        if (budget <= 0 || !task_advance(t, builder->grid ? &patch : builder->part, &budget))
            return false;
    return true;
}

void grid_builder_build(call *c, uint64_t effort, const core_task *first, call_stage *then) {
    ((grid_builder *)c->state)->part = first;
    call_work(c, effort, build_some, then);
}

void grid_builder_install(call *c) {
    grid_builder *builder = c->state;
    resource_slot *slot = c->slot;
    if (!has_room_for_grid(c) ||
        (c->reply && !describe_grid(c, slot->name, builder->grid, builder->lease, c->reply)))
        return;
    world_replace_grid(&c->service->world, slot, builder->grid);
    c->change.has_new_bake = builder->has_new_bake;
    slot->fields = builder->fields;
    slot->crowds = builder->crowds;
    slot->trees = builder->trees;
    if (builder->lease) lease_start(builder->lease, slot);
    drop_peers(&c->service->world, builder);
    *builder = (grid_builder){0};
    events_report_replacement(slot);
}
