#include "store/delta.h"

#include <navd/v1/snapshot.pb-c.h>
#include <stdio.h>
#include <stdlib.h>

#include "api/convert.h"
#include "codec/codec.h"
#include "codec/wire.h"

#define CREATE(a, name) message_create((a), &navd__v1__##name##__descriptor)

enum { OPS_FIELD = 4 };

static buffer *part_for(contents_parts *parts, uint32_t number) {
    static const char *const own[] = {"revision", "epoch", "trees", "crowds"};
    const char *name =
        protobuf_c_message_descriptor_get_field(&navd__v1__snapshot_contents__descriptor, number)
            ->name;
    for (size_t i = 0; i < sizeof own / sizeof *own; i++)
        if (strcmp(name, own[i]) == 0) return &parts->own;
    return strcmp(name, "fields") == 0 ? &parts->fields : &parts->ground;
}

static size_t count_ops(text rest) {
    size_t count = 0;
    for (wire_field field; rest.size && wire_read_field(&rest, &field);)
        count += field.number == OPS_FIELD;
    return count;
}

bool contents_split(text contents, arena *a, contents_parts *parts) {
    *parts = (contents_parts){0};
    parts->ground.memory = parts->fields.memory = parts->own.memory = a->memory;
    if (!(parts->ops = arena_array(a, count_ops(contents), sizeof *parts->ops))) return false;
    wire_field field;
    for (text rest = contents, whole = rest; rest.size && wire_read_field(&rest, &field);
         whole = rest) {
        whole.size -= rest.size;
        if (field.number == OPS_FIELD) {
            parts->ops[parts->op_count++] = whole;
            parts->op_bytes += whole.size;
        } else {
            buffer_append(part_for(parts, field.number), whole.data, whole.size);
        }
    }
    return !parts->ground.failed && !parts->fields.failed && !parts->own.failed;
}

void contents_free(contents_parts *parts) {
    buffer_free(&parts->ground);
    buffer_free(&parts->fields);
    buffer_free(&parts->own);
}

void contents_write_base(const contents_parts *grid, buffer *out) {
    buffer_append(out, grid->ground.data, grid->ground.size);
    for (size_t i = 0; i < grid->op_count; i++)
        buffer_append(out, grid->ops[i].data, grid->ops[i].size);
    buffer_append(out, grid->fields.data, grid->fields.size);
}

// Taking an op back

static text op_bytes(text field_of_contents) {
    wire_field field = {0};
    wire_read_field(&field_of_contents, &field);
    return field.bytes;
}

// For putX, which has an id, the member removeX of EditOp. Otherwise NULL.
static const message_field *removal_of(text op) {
    const message_type *type = &navd__v1__edit_op__descriptor;
    wire_field kind = {0};
    wire_read_field(&op, &kind);
    text name = text_of(protobuf_c_message_descriptor_get_field(type, kind.number)->name);
    if (!text_skip(&name, "put_")) return NULL;
    char removal[FIELD_NAME_SIZE];
    snprintf(removal, sizeof removal, "remove_%s", name.data);
    return protobuf_c_message_descriptor_get_field_by_name(type, removal);
}

// Gives `to` the value of each string, or list of strings, that `from` has under the same name.
static void copy_names(const message *from, message *to) {
    for (size_t i = 0; i < to->descriptor->n_fields; i++) {
        const message_field *field = &to->descriptor->fields[i];
        const message_field *given = message_find_field(from->descriptor, text_of(field->name));
        if (!given || field->type != PROTOBUF_C_TYPE_STRING) continue;
        *(void **)field_storage(to, field) = *(void **)field_storage(from, given);
        if (field_is_repeated(field)) *field_count(to, field) = *field_count(from, given);
    }
}

static bool turn_into_removal(arena *a, Navd__V1__EditOp *op, const message_field *removal) {
    message **member = field_storage(&op->base, removal);
    message *made = message_create(a, removal->descriptor);
    if (!made) return false;
    copy_names(*member, made);
    *member = made;
    *field_oneof_case(&op->base, removal) = removal->id;
    return true;
}

static bool turn_into_set(arena *a, Navd__V1__EditOp *op) {
    const Navd__V1__EditOp__Patch *patch = op->patch;
    Navd__V1__EditOp__Set *set = CREATE(a, edit_op__set);
    Navd__V1__Shape__Cells *cells = CREATE(a, shape__cells);
    if (!set || !cells || !(set->shape = CREATE(a, shape))) return false;
    cells->col = patch->col;
    cells->row = patch->row;
    SET_OPTIONAL(cells, cols, patch->cols);
    SET_OPTIONAL(cells, rows, patch->rows);
    set->shape->kind_case = NAVD__V1__SHAPE__KIND_CELLS;
    set->shape->cells = cells;
    copy_names(&patch->base, &set->base);
    op->op_case = NAVD__V1__EDIT_OP__OP_SET;
    op->set = set;
    return true;
}

static bool invert(arena *a, Navd__V1__EditOp *op, const message_field *removal) {
    if (removal) return turn_into_removal(a, op, removal);
    if (op->op_case == NAVD__V1__EDIT_OP__OP_PATCH && !turn_into_set(a, op)) return false;
    if (op->op_case != NAVD__V1__EDIT_OP__OP_SET) return false;
    op->set->cost = 1;
    return true;
}

static bool write_undo(text field, arena *a, buffer *out) {
    decoder d = {a, &(failure){0}, SIZE_MAX};
    text bytes = op_bytes(field);
    Navd__V1__EditOp *op = (void *)decode_protobuf(&d, &navd__v1__edit_op__descriptor, bytes);
    if (!op || !invert(a, op, removal_of(bytes))) return false;
    Navd__V1__SnapshotContents part = NAVD__V1__SNAPSHOT_CONTENTS__INIT;
    part.ops = &op;
    part.n_ops = 1;
    encode_protobuf(out, &part.base);
    return true;
}

// Comparing

static int compare_texts(const void *left, const void *right) {
    const text *a = left, *b = right;
    if (a->size != b->size) return a->size < b->size ? -1 : 1;
    return memcmp(a->data, b->data, a->size);
}

static text *sort_ops(const contents_parts *parts, arena *a) {
    text *sorted = arena_copy(a, parts->ops, parts->op_count * sizeof *sorted);
    if (sorted) qsort(sorted, parts->op_count, sizeof *sorted, compare_texts);
    return sorted;
}

static bool write_ops(const contents_parts *base, const contents_parts *grid, arena *a,
                      delta *out) {
    const text *had = sort_ops(base, a), *has = sort_ops(grid, a);
    if (!had || !has) return false;
    for (const text *op = base->ops; op < base->ops + base->op_count; op++)
        if (!bsearch(op, has, grid->op_count, sizeof *op, compare_texts) &&
            !write_undo(*op, a, &out->contents))
            return false;
    out->redone = out->contents.size;
    for (const text *op = grid->ops; op < grid->ops + grid->op_count; op++) {
        if (bsearch(op, had, base->op_count, sizeof *op, compare_texts)) continue;
        buffer_append(&out->contents, op->data, op->size);
        *(removal_of(op_bytes(*op)) ? &out->added : &out->redone) += op->size;
    }
    return true;
}

bool delta_write(const contents_parts *base, const contents_parts *grid, arena *a, delta *out) {
    text base_ground = buffer_text(&base->ground), ground = buffer_text(&grid->ground);
    if (base != grid && (compare_texts(&base_ground, &ground) || !write_ops(base, grid, a, out)))
        return false;
    buffer_append(&out->contents, grid->fields.data, grid->fields.size);
    buffer_append(&out->contents, grid->own.data, grid->own.size);
    return !out->contents.failed;
}
