#include "store/delta.h"

#include <navd/v1/snapshot.pb-c.h>
#include <stdlib.h>

#include "base/list.h"
#include "codec/codec.h"
#include "codec/wire.h"
#include "convert/convert.h"
#include "store/undo.h"

enum { OPS_FIELD = 4 };

// Splitting

static buffer *part_for(contents_parts *parts, uint32_t number) {
    static const char *const own[] = {"revision", "epoch", "trees", "crowds"};
    const message_field *field =
        protobuf_c_message_descriptor_get_field(&navd__v1__snapshot_contents__descriptor, number);
    const char *name = field ? field->name : "";
    for (size_t i = 0; i < COUNT_OF(own); i++)
        if (strcmp(name, own[i]) == 0) return &parts->own;
    return strcmp(name, "fields") == 0 ? &parts->fields : &parts->ground;
}

static size_t count_ops(text rest) {
    size_t count = 0;
    for (wire_field field; rest.size && wire_read_field(&rest, &field);)
        count += field.number == OPS_FIELD;
    return count;
}

static void add_op(contents_parts *parts, text whole, text op, arena *a) {
    parts->ops[parts->op_count++] = whole;
    parts->op_bytes += whole.size;
    if (op_makes_profile(op, a, &parts->profiles.failed))
        buffer_append(&parts->profiles, whole.data, whole.size);
}

bool contents_split(text contents, arena *a, contents_parts *parts) {
    buffer empty = {.memory = a->memory};
    *parts = (contents_parts){empty, empty, empty, empty, .op_count = 0};
    if (!(parts->ops = arena_array(a, count_ops(contents), sizeof *parts->ops))) return false;
    wire_field field;
    for (text rest = contents, whole = rest; rest.size && wire_read_field(&rest, &field);
         whole = rest) {
        whole.size -= rest.size;
        if (field.number == OPS_FIELD)
            add_op(parts, whole, field.bytes, a);
        else
            buffer_append(part_for(parts, field.number), whole.data, whole.size);
    }
    return !parts->ground.failed && !parts->fields.failed && !parts->own.failed &&
           !parts->profiles.failed;
}

void contents_free(contents_parts *parts) {
    buffer_free(&parts->ground);
    buffer_free(&parts->fields);
    buffer_free(&parts->own);
    buffer_free(&parts->profiles);
}

void contents_write_base(const contents_parts *grid, buffer *out) {
    buffer_append(out, grid->ground.data, grid->ground.size);
    for (size_t i = 0; i < grid->op_count; i++)
        buffer_append(out, grid->ops[i].data, grid->ops[i].size);
    buffer_append(out, grid->fields.data, grid->fields.size);
}

// Sets of ops

typedef struct op_set {
    text *items;
    size_t count;
} op_set;

static int compare_texts(const void *left, const void *right) {
    const text *a = left, *b = right;
    if (a->size != b->size) return a->size < b->size ? -1 : 1;
    return memcmp(a->data, b->data, a->size);
}

// `items` is NULL when out of memory.
static op_set set_of(const text *ops, size_t count, arena *a) {
    op_set set = {arena_copy(a, ops, count * sizeof *ops), count};
    if (set.items) qsort(set.items, count, sizeof *ops, compare_texts);
    return set;
}

static bool set_has(op_set set, text op) {
    return bsearch(&op, set.items, set.count, sizeof op, compare_texts);
}

// The ops of `parts` that `other` lacks, in their order.
static op_set ops_beyond(const contents_parts *parts, const contents_parts *other, arena *a) {
    op_set known = set_of(other->ops, other->op_count, a), beyond = {0};
    if (known.items) beyond.items = arena_array(a, parts->op_count, sizeof(text));
    for (size_t i = 0; beyond.items && i < parts->op_count; i++)
        if (!set_has(known, parts->ops[i])) beyond.items[beyond.count++] = parts->ops[i];
    return beyond;
}

static text op_in(text field_of_contents) {
    wire_field field = {0};
    wire_read_field(&field_of_contents, &field);
    return field.bytes;
}

// `items` is NULL if one cannot be taken back, too.
static op_set undo_each(op_set ops, arena *a) {
    op_set undos = {ops.items ? arena_array(a, ops.count, sizeof(text)) : NULL, ops.count};
    buffer one = {.memory = a->memory};
    for (size_t i = 0; undos.items && i < ops.count; i++) {
        one.size = 0;
        bool ok = op_write_undo(op_in(ops.items[i]), a, &one);
        undos.items[i] = (text){ok ? arena_copy(a, one.data, one.size) : NULL, one.size};
        if (!undos.items[i].data) undos.items = NULL;
    }
    buffer_free(&one);
    return undos;
}

// Comparing

// An op that a new one overwrites, which shows by their having the same undo, is not taken back.
static bool write_ops(const contents_parts *base, const contents_parts *grid, arena *a,
                      delta *out) {
    op_set added = ops_beyond(grid, base, a), overwritten = undo_each(added, a);
    op_set undos = undo_each(ops_beyond(base, grid, a), a);
    if (!overwritten.items || !undos.items) return false;
    qsort(overwritten.items, overwritten.count, sizeof(text), compare_texts);
    for (const text *undo = undos.items; undo < undos.items + undos.count; undo++)
        if (!set_has(overwritten, *undo)) buffer_append(&out->contents, undo->data, undo->size);
    out->redone = out->contents.size;
    for (const text *op = added.items; op < added.items + added.count; op++) {
        buffer_append(&out->contents, op->data, op->size);
        *(op_has_id(op_in(*op)) ? &out->added : &out->redone) += op->size;
    }
    return true;
}

static Navd__V1__SnapshotContents *decode_ground(const contents_parts *parts, arena *a) {
    decoder d = {a, &(failure){0}, .max_values = SIZE_MAX};
    return (Navd__V1__SnapshotContents *)decode_protobuf(
        &d, &navd__v1__snapshot_contents__descriptor, buffer_text(&parts->ground));
}

static void write_set_rules(const Navd__V1__PutGridRequest *wanted, buffer *out) {
    Navd__V1__EditOp__SetRules rules = NAVD__V1__EDIT_OP__SET_RULES__INIT;
    SET_OPTIONAL(&rules, diagonal, wanted->diagonal);
    SET_OPTIONAL(&rules, radius, wanted->radius);
    Navd__V1__EditOp op = NAVD__V1__EDIT_OP__INIT, *ops = &op;
    op.op_case = NAVD__V1__EDIT_OP__OP_SET_RULES;
    op.set_rules = &rules;
    Navd__V1__SnapshotContents part = NAVD__V1__SNAPSHOT_CONTENTS__INIT;
    part.ops = &ops;
    part.n_ops = 1;
    encode_protobuf(out, &part.base);
}

// Of all the ground, only the rules can be changed by an op that touches nothing else.
static bool write_ground(const contents_parts *base, const contents_parts *grid, arena *a,
                         buffer *out) {
    text had = buffer_text(&base->ground), has = buffer_text(&grid->ground);
    if (compare_texts(&had, &has) == 0) return true;
    Navd__V1__SnapshotContents *changed = decode_ground(base, a), *wanted = decode_ground(grid, a);
    if (!changed || !changed->grid || !wanted) return false;
    changed->grid->diagonal = wanted->grid->diagonal;
    changed->grid->has_diagonal_case = wanted->grid->has_diagonal_case;
    changed->grid->radius = wanted->grid->radius;
    write_set_rules(wanted->grid, out);
    return are_equal_messages(&changed->base, &wanted->base, a->memory);
}

// Profiles are never removed, and keep their order.
static bool has_profiles_of(const contents_parts *grid, const contents_parts *base) {
    size_t size = base->profiles.size;
    return !size || (size <= grid->profiles.size &&
                     memcmp(base->profiles.data, grid->profiles.data, size) == 0);
}

bool delta_write(const contents_parts *base, const contents_parts *grid, arena *a, delta *out) {
    if (base != grid &&
        !(has_profiles_of(grid, base) && write_ground(base, grid, a, &out->contents) &&
          write_ops(base, grid, a, out)))
        return false;
    buffer_append(&out->contents, grid->fields.data, grid->fields.size);
    buffer_append(&out->contents, grid->own.data, grid->own.size);
    return !out->contents.failed;
}

bool are_equal_messages(const message *a, const message *b, nav_memory *memory) {
    buffer both = {.memory = memory};
    encode_protobuf(&both, a);
    size_t size = both.size;
    encode_protobuf(&both, b);
    bool is_equal =
        !both.failed && both.size == 2 * size && memcmp(both.data, both.data + size, size) == 0;
    buffer_free(&both);
    return is_equal;
}
