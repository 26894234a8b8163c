// ExportGrid: describes a grid as the requests that would make it, and packs those into a file.
#include <stdlib.h>

#include "codec/codec.h"
#include "convert/describe.h"
#include "methods/crowd/crowds.h"
#include "methods/handlers.h"
#include "snapshot/snapshot.h"

// Attachments

typedef struct pinned_field {
    char *name;
    const nav_field *version; // without cells, so that those can be dropped meanwhile
} pinned_field;

static bool pin_fields(call *c, attachments *pinned) {
    const table *fields = &c->slot->fields;
    pinned->fields = arena_array(&c->arena, fields->count, sizeof *pinned->fields);
    if (!pinned->fields) return false;
    for (const table_item *item = NULL; (item = table_next(fields, item));) {
        char *name = arena_string(&c->arena, text_of(item->name));
        const nav_field *built = CONTAINER_OF(item, field_entry, item)->built;
        const nav_field *version = name ? nav_field_without_data(built, c->grid) : NULL;
        if (!version) return false;
        pinned->fields[pinned->field_count++] = (pinned_field){name, version};
    }
    return true;
}

bool attachments_pin(call *c, attachments *pinned) {
    return (pin_fields(c, pinned) && name_list_take(&pinned->crowds, &c->slot->crowds, &c->arena) &&
            name_list_take(&pinned->trees, &c->slot->trees, &c->arena)) ||
           fail_memory(&c->error);
}

void attachments_release(world *w, attachments *pinned) {
    name_list_release(w, &pinned->crowds);
    name_list_release(w, &pinned->trees);
    for (size_t i = 0; i < pinned->field_count; i++) nav_field_release(pinned->fields[i].version);
    *pinned = (attachments){0};
}

// Contents

Navd__V1__SnapshotContents *snapshot_describe_cells(arena *a, const grid_difference *cells) {
    Navd__V1__SnapshotContents *out = message_create(a, &navd__v1__snapshot_contents__descriptor);
    if (!out) return NULL;
    out->ops = cells->ops;
    out->n_ops = cells->op_count;
    if (cells->from) return out;
    if (!(out->grid = describe_ground(a, cells->to))) return NULL;
    describe_bake(cells->to, out->grid);
    return out;
}

static int compare_fields(const void *a, const void *b) {
    return strcmp(((const pinned_field *)a)->name, ((const pinned_field *)b)->name);
}

bool snapshot_describe_fields(arena *a, attachments *pinned, Navd__V1__SnapshotContents *out) {
    qsort(pinned->fields, pinned->field_count, sizeof *pinned->fields, compare_fields);
    out->n_fields = pinned->field_count;
    out->fields = arena_array(a, out->n_fields, sizeof *out->fields);
    for (size_t i = 0; out->fields && i < out->n_fields; i++) {
        const pinned_field *field = &pinned->fields[i];
        out->fields[i] = describe_field_def(a, field->name, nav_field_definition(field->version));
        if (!out->fields[i]) return false;
    }
    return out->fields != NULL;
}

bool snapshot_describe_state(arena *a, const nav_grid *grid, const attachments *pinned,
                             Navd__V1__SnapshotContents *out) {
    if (!(out->epoch = arena_allocate(a, EPOCH_SIZE))) return false;
    write_epoch(grid, out->epoch);
    out->revision = revision_of(grid);
    return save_trees(a, &pinned->trees, out) && save_crowds(a, &pinned->crowds, grid, out);
}

// The method

typedef struct export_state {
    attachments pinned;
    grid_difference cells;
} export_state;

// Packed messages that follow each other are read as one. So the ops are packed a few at a time,
// and a cancel need not wait for them all.
static bool pack_contents(task *t, Navd__V1__SnapshotContents contents, buffer *out) {
    enum { OPS_AT_ONCE = 1024 };
    size_t left = contents.n_ops;
    Navd__V1__SnapshotContents some = NAVD__V1__SNAPSHOT_CONTENTS__INIT;
    contents.n_ops = 0;
    encode_protobuf(out, &contents.base);
    for (some.ops = contents.ops; left && !out->failed;
         left -= some.n_ops, some.ops += some.n_ops) {
        if (atomic_load(task_stop_flag(t))) return false;
        some.n_ops = left < OPS_AT_ONCE ? left : OPS_AT_ONCE;
        encode_protobuf(out, &some.base);
    }
    return !out->failed;
}

static bool write_file(task *t, const Navd__V1__SnapshotContents *contents,
                       ProtobufCBinaryData *out) {
    buffer packed = {.memory = t->arena->memory};
    Navd__V1__Snapshot file = NAVD__V1__SNAPSHOT__INIT;
    file.format = SNAPSHOT_FORMAT;
    file.version = SNAPSHOT_VERSION;
    bool ok = pack_contents(t, *contents, &packed);
    if (ok) {
        file.contents = (ProtobufCBinaryData){packed.size, (uint8_t *)packed.data};
        file.checksum = snapshot_checksum(file.contents.data, file.contents.len);
        ok = message_pack(t->arena, &file.base, out);
    }
    buffer_free(&packed);
    return ok;
}

static bool export_some(task *t, int64_t budget) {
    export_state *state = t->call->state;
    if (!grid_difference_step(&state->cells, t->arena, budget, &t->error)) return false;
    if (t->error.code) return true;
    Navd__V1__SnapshotContents *contents = snapshot_describe_cells(t->arena, &state->cells);
    if (!contents || !snapshot_describe_fields(t->arena, &state->pinned, contents) ||
        !snapshot_describe_state(t->arena, t->call->grid, &state->pinned, contents) ||
        !write_file(t, contents, &((Navd__V1__ExportGridResponse *)t->call->reply)->data))
        fail_memory(&t->error);
    return true;
}

static void end_export(call *c) {
    attachments_release(&c->service->world, &((export_state *)c->state)->pinned);
}

// The file is packed in one step.
enum { MOST_BYTES_IN_A_SLICE = 4 << 20 };

void export_grid(call *c) {
    Navd__V1__ExportGridResponse *reply = c->reply;
    export_state *state = call_state(c, sizeof *state, end_export);
    if (!state || !attachments_pin(c, &state->pinned)) return;
    state->cells.to = c->grid;
    reply->revision = revision_of(c->grid);
    reply->content_type = "application/octet-stream";
    c->is_unsliced = grid_has_many_records(c->grid) ||
                     nav_grid_statistics(c->grid).bytes > MOST_BYTES_IN_A_SLICE;
    call_work(c, EFFORT_HIGH, export_some, NULL);
}
