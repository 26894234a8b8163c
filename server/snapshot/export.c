// ExportGrid: describes a grid as the requests that would make it, and packs those into a file.
#include <stdlib.h>

#include "convert/describe.h"
#include "methods/crowd/crowds.h"
#include "methods/handlers.h"
#include "snapshot/snapshot.h"

// A layer is described in blocks of this side, and a plain block is left out.
enum { BLOCK = 64, CELL_COST = 3 };

typedef struct kept_field {
    char *name;
    const nav_field *version; // without cells, so that those can be dropped meanwhile
} kept_field;

typedef struct exporting {
    Navd__V1__SnapshotContents contents;
    char epoch[EPOCH_SIZE];
    kept_field *fields;
    size_t field_count;
    name_list crowds, trees;
    // The layers are each profile's terrain and exits, and then the heights if there are any.
    size_t layer, profile_count;
    void *values;        // of that layer
    nav_cell next_block; // from the grid's first cell
} exporting;

static nav_layer layer_in_hand(const exporting *e) {
    if (e->layer == 2 * e->profile_count) return NAV_LAYER_HEIGHT;
    return e->layer % 2 ? NAV_LAYER_EXITS : NAV_LAYER_TERRAIN;
}

static size_t profile_in_hand(const exporting *e) {
    return layer_in_hand(e) == NAV_LAYER_HEIGHT ? 0 : e->layer / 2;
}

static size_t layer_count(const exporting *e, const nav_grid *grid) {
    return 2 * e->profile_count + nav_grid_definition(grid)->relief.enabled;
}

static bool make_room(task *t, exporting *e, const nav_grid *grid) {
    nav_rect area = grid_area(grid);
    nav_grid_stats stats = nav_grid_statistics(grid);
    e->profile_count = stats.profiles;
    size_t blocks = (size_t)(area.cols / BLOCK + 1) * (size_t)(area.rows / BLOCK + 1);
    size_t ops =
        (blocks + 1) * layer_count(e, grid) + stats.obstacles + stats.targets + stats.links;
    e->contents.ops = task_allocate(t, ops, sizeof *e->contents.ops);
    e->values = task_allocate(t, area_cells(area), sizeof(float));
    return !t->error.code;
}

static nav_result begin_layer(task *t, nav_search *search) {
    exporting *e = t->call->state;
    const nav_grid *grid = t->call->grid;
    if (!e->values && !make_room(t, e, grid)) return NAV_NO_MEMORY;
    nav_body walker = {.profile = nav_grid_profile(grid, profile_in_hand(e))};
    return nav_layer_begin(search, grid, layer_in_hand(e), walker, e->values);
}

static bool add_op(exporting *e, Navd__V1__EditOp *op) {
    e->contents.ops[e->contents.n_ops++] = op;
    return op != NULL;
}

static int32_t block_side(int32_t left) {
    return left < BLOCK ? left : BLOCK;
}

static bool has_every_exit(nav_rect block, const uint8_t *exits, size_t stride) {
    for (size_t row = 0; row < (size_t)block.rows; row++)
        for (size_t col = 0; col < (size_t)block.cols; col++)
            if (exits[row * stride + col] != NAV_EXIT_ALL) return false;
    return true;
}

static bool add_block(arena *a, exporting *e, const nav_grid *grid, nav_rect block, size_t first) {
    size_t stride = (size_t)grid_area(grid).cols;
    const float *floats = (float *)e->values + first;
    const uint8_t *exits = (uint8_t *)e->values + first;
    uint32_t profile = UINT32_C(1) << profile_in_hand(e);
    switch (layer_in_hand(e)) {
    case NAV_LAYER_HEIGHT:
        return terrain_is_all(0, block, floats, stride) ||
               add_op(e, describe_heights(a, block, floats, stride));
    case NAV_LAYER_EXITS:
        return has_every_exit(block, exits, stride) ||
               add_op(e, describe_reach(a, grid, profile, describe_exits(a, block, exits, stride)));
    default:
        return terrain_is_all(1, block, floats, stride) ||
               add_op(e,
                      describe_reach(a, grid, profile, describe_terrain(a, block, floats, stride)));
    }
}

// Painting a cell beside the grid makes the profile and nothing else.
static bool add_profile(arena *a, exporting *e, const nav_grid *grid) {
    nav_rect beside = {grid_area(grid).col - 1, grid_area(grid).row, 1, 1};
    Navd__V1__EditOp *op = describe_terrain(a, beside, &(float){1}, 0);
    return add_op(e, describe_reach(a, grid, UINT32_C(1) << profile_in_hand(e), op));
}

static bool add_next_block(arena *a, exporting *e, const nav_grid *grid) {
    nav_rect area = grid_area(grid);
    nav_cell at = e->next_block;
    e->next_block = at.col + BLOCK < area.cols ? (nav_cell){at.col + BLOCK, at.row}
                                               : (nav_cell){0, at.row + BLOCK};
    nav_rect block = {area.col + at.col, area.row + at.row, block_side(area.cols - at.col),
                      block_side(area.rows - at.row)};
    size_t first = (size_t)at.row * (size_t)area.cols + (size_t)at.col;
    bool is_new_profile = !first && profile_in_hand(e) && layer_in_hand(e) == NAV_LAYER_TERRAIN;
    return (!is_new_profile || add_profile(a, e, grid)) && add_block(a, e, grid, block, first);
}

static bool add_obstacles_and_targets(arena *a, exporting *e, const nav_grid *grid) {
    nav_grid_stats stats = nav_grid_statistics(grid);
    nav_obstacle *obstacles = arena_array(a, stats.obstacles, sizeof *obstacles);
    uint32_t *profiles = arena_array(a, stats.obstacles, sizeof *profiles);
    nav_target *targets = arena_array(a, stats.targets, sizeof *targets);
    if (!obstacles || !profiles || !targets) return false;
    nav_grid_obstacles(grid, obstacles, profiles);
    nav_grid_targets(grid, targets);
    for (size_t i = 0; i < stats.obstacles; i++)
        if (!add_op(e, describe_reach(a, grid, profiles[i], describe_obstacle(a, &obstacles[i]))))
            return false;
    for (size_t i = 0; i < stats.targets; i++)
        if (!add_op(e, describe_target(a, &targets[i]))) return false;
    return true;
}

static bool add_links(arena *a, exporting *e, const nav_grid *grid) {
    size_t count = nav_grid_statistics(grid).links;
    nav_link *links = arena_array(a, count, sizeof *links);
    uint32_t *profiles = arena_array(a, count, sizeof *profiles);
    if (!links || !profiles) return false;
    nav_grid_links(grid, links, profiles);
    for (size_t i = 0; i < count; i++)
        if (!add_op(e, describe_reach(a, grid, profiles[i], describe_link(a, &links[i]))))
            return false;
    return true;
}

static int compare_fields(const void *a, const void *b) {
    return strcmp(((const kept_field *)a)->name, ((const kept_field *)b)->name);
}

static bool add_fields(arena *a, exporting *e) {
    Navd__V1__SnapshotContents *out = &e->contents;
    qsort(e->fields, e->field_count, sizeof *e->fields, compare_fields);
    out->n_fields = e->field_count;
    out->fields = arena_array(a, out->n_fields, sizeof *out->fields);
    for (size_t i = 0; out->fields && i < out->n_fields; i++) {
        const kept_field *field = &e->fields[i];
        out->fields[i] = describe_field_def(a, field->name, nav_field_definition(field->version));
        if (!out->fields[i]) return false;
    }
    return out->fields != NULL;
}

static bool pack(arena *a, const message *m, ProtobufCBinaryData *out) {
    out->data = arena_allocate(a, protobuf_c_message_get_packed_size(m));
    if (out->data) out->len = protobuf_c_message_pack(m, out->data);
    return out->data != NULL;
}

static bool write_file(arena *a, const exporting *e, ProtobufCBinaryData *out) {
    Navd__V1__Snapshot file = NAVD__V1__SNAPSHOT__INIT;
    file.format = SNAPSHOT_FORMAT;
    file.version = SNAPSHOT_VERSION;
    if (!pack(a, &e->contents.base, &file.contents)) return false;
    file.checksum = snapshot_checksum(file.contents.data, file.contents.len);
    return pack(a, &file.base, out);
}

static bool describe_some(task *t, int64_t budget) {
    exporting *e = t->call->state;
    const nav_grid *grid = t->call->grid;
    nav_rect area = grid_area(grid);
    for (; e->next_block.row < area.rows; budget -= (int64_t)BLOCK * BLOCK * CELL_COST) {
        if (budget <= 0) return false;
        if (!add_next_block(t->arena, e, grid)) return !fail_memory(&t->error);
    }
    e->next_block = (nav_cell){0};
    if (++e->layer < layer_count(e, grid)) return true;
    if (!(e->contents.grid = describe_ground(t->arena, grid)) ||
        !add_obstacles_and_targets(t->arena, e, grid) || !add_links(t->arena, e, grid) ||
        !add_fields(t->arena, e) || !save_trees(t->arena, &e->trees, &e->contents) ||
        !save_crowds(t->arena, &e->crowds, grid, &e->contents) ||
        !write_file(t->arena, e, &((Navd__V1__ExportGridResponse *)t->call->reply)->data))
        fail_memory(&t->error);
    return true;
}

static call_stage read_next_layer;

static void describe(call *c) {
    call_work(c, EFFORT_HIGH, describe_some, read_next_layer);
}

static void read_next_layer(call *c) {
    static const core_task read_layer = {begin_layer, NULL};
    const exporting *e = c->state;
    if (!e->values || e->layer < layer_count(e, c->grid))
        call_core(c, EFFORT_HIGH, &read_layer, describe);
}

static bool keep_fields(call *c, exporting *e) {
    const table *fields = &c->slot->fields;
    if (!(e->fields = arena_array(&c->arena, fields->count, sizeof *e->fields))) return false;
    for (const table_item *item = NULL; (item = table_next(fields, item));) {
        char *name = arena_string(&c->arena, text_of(item->name));
        const nav_field *built = CONTAINER_OF(item, field_entry, item)->built;
        const nav_field *version = name ? nav_field_without_data(built, c->grid) : NULL;
        if (!version) return false;
        e->fields[e->field_count++] = (kept_field){name, version};
    }
    return true;
}

static void release_kept(call *c) {
    const exporting *e = c->state;
    name_list_release(&c->service->world, &e->crowds);
    name_list_release(&c->service->world, &e->trees);
    for (size_t i = 0; i < e->field_count; i++) nav_field_release(e->fields[i].version);
}

void export_grid(call *c) {

    Navd__V1__ExportGridResponse *reply = c->reply;
    exporting *e = call_state(c, sizeof *e, release_kept);
    if (!e) return;
    navd__v1__snapshot_contents__init(&e->contents);
    write_epoch(c->grid, e->epoch);
    e->contents.epoch = e->epoch;
    e->contents.revision = reply->revision = revision_of(c->grid);
    reply->content_type = "application/octet-stream";
    if (keep_fields(c, e) && name_list_take(&e->crowds, &c->slot->crowds, &c->arena) &&
        name_list_take(&e->trees, &c->slot->trees, &c->arena))
        read_next_layer(c);
    else
        fail_memory(&c->error);
}
