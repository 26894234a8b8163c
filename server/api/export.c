// ExportGrid: describes a grid as the requests that would make it, and packs those into a file.
#include <stdlib.h>

#include "api/crowds.h"
#include "api/describe.h"
#include "api/handlers.h"
#include "api/snapshot.h"

// Terrain is described in blocks of this side, and a block of plain ground is left out.
enum { BLOCK = 64, CELL_COST = 3 };

typedef struct kept_field {
    char *name;
    const nav_field *version; // any will do, for its definition
} kept_field;

typedef struct exporting {
    Navd__V1__SnapshotContents contents;
    char epoch[EPOCH_SIZE];
    kept_field *fields;
    size_t field_count;
    roll crowds, trees;
    float *terrain;
    nav_cell next_block; // from the grid's first cell
} exporting;

static nav_result begin_terrain(task *t, nav_search *search) {
    exporting *e = t->call->state;
    nav_rect area = grid_area(t->call->grid);
    nav_grid_stats stats = nav_grid_statistics(t->call->grid);
    size_t blocks = (size_t)(area.cols / BLOCK + 1) * (size_t)(area.rows / BLOCK + 1);
    e->contents.ops =
        task_allocate(t, blocks + stats.obstacles + stats.targets, sizeof *e->contents.ops);
    e->terrain = task_allocate(t, area_cells(area), sizeof *e->terrain);
    if (t->error.code) return NAV_NO_MEMORY;
    return nav_layer_begin(search, t->call->grid, NAV_LAYER_TERRAIN, (nav_body){0}, e->terrain);
}

static bool add_op(exporting *e, Navd__V1__EditOp *op) {
    e->contents.ops[e->contents.n_ops++] = op;
    return op != NULL;
}

static int32_t block_side(int32_t left) {
    return left < BLOCK ? left : BLOCK;
}

static bool add_next_block(arena *a, exporting *e, nav_rect area) {
    nav_cell at = e->next_block;
    e->next_block = at.col + BLOCK < area.cols ? (nav_cell){at.col + BLOCK, at.row}
                                               : (nav_cell){0, at.row + BLOCK};
    nav_rect block = {area.col + at.col, area.row + at.row, block_side(area.cols - at.col),
                      block_side(area.rows - at.row)};
    size_t stride = (size_t)area.cols;
    const float *costs = e->terrain + (size_t)at.row * stride + (size_t)at.col;
    return terrain_is_all(1, block, costs, stride) ||
           add_op(e, describe_terrain(a, block, costs, stride));
}

static bool add_obstacles_and_targets(arena *a, exporting *e, const nav_grid *grid) {
    nav_grid_stats stats = nav_grid_statistics(grid);
    nav_obstacle *obstacles = arena_array(a, stats.obstacles, sizeof *obstacles);
    nav_target *targets = arena_array(a, stats.targets, sizeof *targets);
    if (!obstacles || !targets) return false;
    nav_grid_obstacles(grid, obstacles, NULL);
    nav_grid_targets(grid, targets);
    for (size_t i = 0; i < stats.obstacles; i++)
        if (!add_op(e, describe_obstacle(a, &obstacles[i]))) return false;
    for (size_t i = 0; i < stats.targets; i++)
        if (!add_op(e, describe_target(a, &targets[i]))) return false;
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
        if (!add_next_block(t->arena, e, area)) return !fail_memory(&t->error);
    }
    if (!(e->contents.grid = describe_ground(t->arena, grid)) ||
        !add_obstacles_and_targets(t->arena, e, grid) || !add_fields(t->arena, e) ||
        !save_trees(t->arena, &e->trees, &e->contents) ||
        !save_crowds(t->arena, &e->crowds, grid, &e->contents) ||
        !write_file(t->arena, e, &((Navd__V1__ExportGridResponse *)t->call->reply)->data))
        fail_memory(&t->error);
    return true;
}

static void describe(call *c) {
    call_work(c, EFFORT_HIGH, describe_some, NULL);
}

static bool keep_fields(call *c, exporting *e) {
    const table *fields = &c->slot->fields;
    if (!(e->fields = arena_array(&c->arena, fields->count, sizeof *e->fields))) return false;
    for (const table_item *item = NULL; (item = table_next(fields, item));) {
        char *name = arena_string(&c->arena, text_of(item->name));
        if (!name) return false;
        e->fields[e->field_count++] =
            (kept_field){name, nav_field_retain(CONTAINER_OF(item, hosted_field, item)->built)};
    }
    return true;
}

static void release_kept(call *c) {
    const exporting *e = c->state;
    roll_release(&c->service->world, &e->crowds);
    roll_release(&c->service->world, &e->trees);
    for (size_t i = 0; i < e->field_count; i++)
        world_release_version(&c->service->world, c->slot, e->fields[i].name, e->fields[i].version);
}

void export_grid(call *c) {
    static const core_task read_terrain = {begin_terrain, NULL};
    Navd__V1__ExportGridResponse *reply = c->reply;
    exporting *e = call_state(c, sizeof *e, release_kept);
    if (!e) return;
    navd__v1__snapshot_contents__init(&e->contents);
    write_epoch(c->grid, e->epoch);
    e->contents.epoch = e->epoch;
    e->contents.revision = reply->revision = revision_of(c->grid);
    reply->content_type = "application/octet-stream";
    if (keep_fields(c, e) && roll_take(&e->crowds, &c->slot->crowds, &c->arena) &&
        roll_take(&e->trees, &c->slot->trees, &c->arena))
        call_core(c, EFFORT_HIGH, &read_terrain, describe);
    else
        fail_memory(&c->error);
}
