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
    size_t fields_done;
    bool has_ops_done;
} restoring;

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
    const settings *limits = t->call->service->settings;
    decoder d = {t->arena, &t->error, .max_values = limits->max_values};
    text bytes = {0};
    if (!open_file((text){(char *)data->data, data->len}, &bytes, &t->error)) return false;
    r->contents = (void *)decode_protobuf(&d, &navd__v1__snapshot_contents__descriptor, bytes);
    if (!r->contents) return false;
    if (!r->contents->grid) return fail_invalid(&t->error, "the snapshot holds no grid");
    if (r->contents->grid->mesh) return fail_invalid(&t->error, "a snapshot cannot hold a mesh");
    return check_limit("fields", r->contents->n_fields, limits->max_fields, "--max-fields",
                       &t->error);
}

static nav_result begin_ground(task *t, nav_search *search) {
    restoring *r = t->call->state;
    return r->contents || read_contents(t, r)
               ? grid_builder_begin_from(t, search, r->contents->grid)
               : NAV_INVALID;
}

static nav_result begin_ops(task *t, nav_search *search) {
    const restoring *r = t->call->state;
    const settings *limits = t->call->service->settings;
    nav_edit edit = {.op_count = r->contents->n_ops,
                     .max_obstacles = limits->max_obstacles,
                     .max_targets = limits->max_targets};
    if (!read_ops(r->builder.grid, r->contents->ops, edit.op_count, t->arena, &edit.ops, &t->error))
        return NAV_INVALID;
    return nav_edit_begin(search, r->builder.grid, &edit);
}

// The edit is no part of the grid's history.
static void take_edited(task *t, nav_search *search) {
    restoring *r = t->call->state;
    nav_grid_release(r->builder.grid);
    r->builder.grid = nav_grid_clone(nav_edit_result(search)->grid, r->builder.def.revision,
                                     r->builder.def.epoch);
    if (!r->builder.grid) fail_memory(&t->error);
    r->has_ops_done = true;
}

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

static bool must_bake(const restoring *r) {
    return r->contents->grid && r->contents->grid->bake &&
           nav_grid_bake_state(r->builder.grid) == NAV_BAKE_NONE;
}

static const core_task *next_part(const restoring *r) {
    static const core_task ground = {begin_ground, grid_builder_take},
                           ops = {begin_ops, take_edited}, field = {begin_field, take_field};
    if (!r->builder.grid) return &ground;
    if (!r->has_ops_done && r->contents->n_ops) return &ops;
    return !must_bake(r) && r->fields_done < r->contents->n_fields ? &field : NULL;
}

static bool restore_some(task *t, int64_t budget) {
    for (const core_task *part; !t->error.code && (part = next_part(t->call->state));)
        if (budget <= 0 || !task_advance(t, part, &budget)) return false;
    restoring *r = t->call->state;
    if (!t->error.code && !must_bake(r) && load_trees(t, r->contents, &r->builder.trees))
        load_crowds(t, r->contents, r->builder.grid, &r->builder.crowds);
    if (t->error.code == CODE_INVALID_ARGUMENT) failure_prefix(&t->error, "data: ");
    return true;
}

grid_builder *restore_start(call *c, const Navd__V1__SnapshotContents *contents,
                            double ttl_seconds) {
    restoring *r = grid_builder_start(c, sizeof *r, ttl_seconds);
    if (!r) return NULL;
    r->contents = contents;
    return &r->builder;
}

static void bake_and_go_on(call *c) {
    grid_builder_bake(c, true, restore_run);
}

// Restores take turns to bake, so that the rooms of one level find a bake to share. None waits for
// a grid of twice its size.
static void bake_or_install(call *c) {
    const restoring *r = c->state;
    int size_class = 63 - __builtin_clzll(area_cells(grid_area(r->builder.grid)));
    if (must_bake(r))
        call_wait(c, &c->service->world.bake_queues[size_class], bake_and_go_on);
    else
        grid_builder_install(c);
}

void restore_run(call *c) {
    call_work(c, EFFORT_HIGH, restore_some, bake_or_install);
}

void restore_grid(call *c) {
    const Navd__V1__RestoreGridRequest *request = c->request;
    if (restore_start(c, NULL, request->ttl_seconds)) restore_run(c);
}
