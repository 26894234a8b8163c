// RestoreGrid: carries out a snapshot's requests on a grid that is not yet in place.
#include "codec/codec.h"
#include "codec/wire.h"
#include "methods/crowd/crowds.h"
#include "methods/field/field_use.h"
#include "methods/grid/builder.h"
#include "methods/handlers.h"
#include "snapshot/snapshot.h"

enum { VERSION_FIELD = 2, CHECKSUM_FIELD, CONTENTS_FIELD };

typedef struct restoring {
    grid_builder builder;
    const Navd__V1__SnapshotContents *contents;
    nav_cell_pool *cell_pool; // may be NULL
    size_t ops_done, ops_begun, fields_done;
} restoring;

grid_builder *restore_start(call *c, double ttl_seconds) {
    return grid_builder_start(c, sizeof(restoring), ttl_seconds);
}

void restore_use_pool(call *c, nav_cell_pool *cell_pool) {
    ((restoring *)c->state)->cell_pool = cell_pool;
}

static bool end_part(task *t) {
    if (t->error.code == CODE_INVALID_ARGUMENT) failure_prefix(&t->error, "data: ");
    return true;
}

// Cells

static nav_result begin_ground(task *t, nav_search *search) {
    return grid_builder_begin_from(t, search, ((restoring *)t->call->state)->contents->grid);
}

// An edit takes more memory until it is compacted, so with a pool the ops that write cells are
// applied a few at a time. Without one they may be a client's, and an error must give their index.
static size_t next_op_count(const restoring *r) {
    enum { MOST_BLOCKS = 64 };
    size_t left = r->contents->n_ops - r->ops_done, count = 0;
    if (!r->cell_pool) return left;
    for (size_t blocks = 0; count < left && blocks < MOST_BLOCKS; count++) {
        Navd__V1__EditOp__OpCase kind = r->contents->ops[r->ops_done + count]->op_case;
        blocks += kind == NAVD__V1__EDIT_OP__OP_PATCH || kind == NAVD__V1__EDIT_OP__OP_SET;
    }
    return count;
}

static nav_result begin_ops(task *t, nav_search *search) {
    restoring *r = t->call->state;
    const settings *limits = t->call->service->settings;
    nav_edit edit = {.op_count = next_op_count(r),
                     .max_obstacles = limits->max_obstacles,
                     .max_targets = limits->max_targets};
    r->ops_begun = r->ops_done + edit.op_count;
    if (!read_ops(r->builder.grid, r->contents->ops + r->ops_done, edit.op_count, t->arena,
                  &edit.ops, &t->error))
        return NAV_INVALID;
    return nav_edit_begin(search, r->builder.grid, &edit);
}

// The edit is no part of the grid's history.
static void take_edited(task *t, nav_search *search) {
    restoring *r = t->call->state;
    nav_grid *edited = nav_grid_renumber(nav_edit_result(search)->grid, r->builder.def.revision,
                                         r->builder.def.epoch);
    if (!edited || !nav_grid_compact(edited, r->builder.grid, r->cell_pool)) fail_memory(&t->error);
    nav_grid_release(r->builder.grid);
    r->builder.grid = edited;
    r->ops_done = r->ops_begun;
}

static const core_task *next_cells_task(const restoring *r) {
    static const core_task ground = {begin_ground, grid_builder_take},
                           ops = {begin_ops, take_edited};
    if (!r->builder.grid) return &ground;
    return r->ops_done < r->contents->n_ops ? &ops : NULL;
}

static bool restore_some_cells(task *t, int64_t budget) {
    for (const core_task *next; !t->error.code && (next = next_cells_task(t->call->state));)
        if (budget <= 0 || !task_advance(t, next, &budget)) return false;
    return end_part(t);
}

void restore_cells(call *c, const Navd__V1__SnapshotContents *contents, call_stage *then) {
    restoring *r = c->state;
    r->contents = contents;
    r->ops_done = 0;
    call_work(c, EFFORT_HIGH, restore_some_cells, then);
}

// Attachments

static nav_result begin_field(task *t, nav_search *search) {
    const restoring *r = t->call->state;
    const Navd__V1__PutFieldRequest *given = r->contents->fields[r->fields_done];
    nav_field_def def;
    if (fields_find(&r->builder.fields, given->field))
        fail_invalid(&t->error, "field: \"%s\" is there twice", given->field);
    else if (check_name("field", given->field, &t->error) &&
             read_field_def(given, t->arena, &def, &t->error))
        return (r->builder.defers_fields ? nav_field_define_begin
                                         : nav_field_begin)(search, r->builder.grid, &def);
    return NAV_INVALID;
}

static void take_field(task *t, nav_search *search) {
    restoring *r = t->call->state;
    nav_field *built = nav_field_result(search);
    field_entry *added =
        fields_add(&r->builder.fields, r->contents->fields[r->fields_done++]->field, built);
    if (added)
        added->is_inherited = added->is_evicted = r->builder.defers_fields;
    else
        fail_memory(&t->error);
    nav_field_release(built);
}

static bool restore_some_attachments(task *t, int64_t budget) {
    static const core_task field = {begin_field, take_field};
    restoring *r = t->call->state;
    while (!t->error.code && r->fields_done < r->contents->n_fields)
        if (budget <= 0 || !task_advance(t, &field, &budget)) return false;
    if (!t->error.code && load_trees(t, r->contents, &r->builder.trees))
        load_crowds(t, r->contents, r->builder.grid, &r->builder.crowds);
    return end_part(t);
}

void restore_attachments(call *c, const Navd__V1__SnapshotContents *contents, call_stage *then) {
    restoring *r = c->state;
    r->contents = contents;
    r->fields_done = 0;
    if (check_limit("fields", contents->n_fields, c->service->settings->max_fields, "--max-fields",
                    &c->error))
        call_work(c, EFFORT_HIGH, restore_some_attachments, then);
}

// The method

typedef struct envelope {
    uint64_t version, checksum;
    text contents;
} envelope;

// By hand, so that the contents are not copied, and a newer file is known by its version whatever
// follows that.
static bool read_envelope(text rest, envelope *file) {
    uint32_t last = 1;
    for (wire_field field; rest.size; last = field.number) {
        if (!wire_read_field(&rest, &field) || field.number <= last) return false;
        bool is_bytes = field.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
        if (field.number > CONTENTS_FIELD || is_bytes != (field.number == CONTENTS_FIELD))
            return false;
        if (field.number == VERSION_FIELD) file->version = field.bits;
        if (field.number == CHECKSUM_FIELD) file->checksum = field.bits;
        if (field.number == CONTENTS_FIELD) file->contents = field.bytes;
    }
    return file->version && file->contents.size;
}

static bool open_file(text data, text *contents, failure *error) {
    if (!text_skip(&data, "\x0a\x0d" SNAPSHOT_FORMAT))
        return fail_invalid(error, "is not a snapshot; send what ExportGrid returned");
    envelope file = {0};
    bool is_whole = read_envelope(data, &file);
    if (file.version > SNAPSHOT_VERSION)
        return fail_invalid(error, "is a snapshot of version %zu, but this navd reads up to %d",
                            (size_t)file.version, SNAPSHOT_VERSION);
    if (!is_whole) return fail_invalid(error, "the snapshot is damaged or cut short");
    *contents = file.contents;
    return snapshot_checksum(contents->data, contents->size) == file.checksum ||
           fail_invalid(error, "the snapshot is damaged: its checksum does not match");
}

static bool read_contents(task *t, restoring *r) {
    const ProtobufCBinaryData *data = &((Navd__V1__RestoreGridRequest *)t->call->request)->data;
    decoder d = {t->arena, &t->error, .max_values = t->call->service->settings->max_values};
    text bytes = {0};
    if (!open_file((text){(char *)data->data, data->len}, &bytes, &t->error)) return false;
    r->contents = (void *)decode_protobuf(&d, &navd__v1__snapshot_contents__descriptor, bytes);
    if (!r->contents) return false;
    if (!r->contents->grid) return fail_invalid(&t->error, "the snapshot holds no grid");
    return !r->contents->grid->mesh || fail_invalid(&t->error, "a snapshot cannot hold a mesh");
}

static bool read_file(task *t, int64_t budget) {
    (void)budget;
    read_contents(t, t->call->state);
    return end_part(t);
}

static void attach_and_install(call *c) {
    restore_attachments(c, ((restoring *)c->state)->contents, grid_builder_install);
}

static void bake(call *c) {
    restoring *r = c->state;
    r->builder.takes_turn_to_bake = true;
    const Navd__V1__PutGridRequest *ground = r->contents->grid;
    grid_builder_bake(c, ground->bake, ground->bake ? ground->bake_level : 0, attach_and_install);
}

static void make_cells(call *c) {
    restore_cells(c, ((restoring *)c->state)->contents, bake);
}

void restore_grid(call *c) {
    const Navd__V1__RestoreGridRequest *request = c->request;
    if (restore_start(c, request->ttl_seconds)) call_work(c, EFFORT_HIGH, read_file, make_cells);
}
