#include "store/undo.h"

#include <navd/v1/snapshot.pb-c.h>
#include <stdio.h>

#include "codec/codec.h"
#include "codec/wire.h"
#include "convert/convert.h"

#define CREATE(a, name) message_create((a), &navd__v1__##name##__descriptor)

static uint32_t kind_of(text op) {
    wire_field member = {0};
    wire_read_field(&op, &member);
    return member.number;
}

static Navd__V1__EditOp *decode_op(text op, arena *a) {
    decoder d = {a, &(failure){0}, .max_values = SIZE_MAX};
    return (Navd__V1__EditOp *)decode_protobuf(&d, &navd__v1__edit_op__descriptor, op);
}

// For putX, the member removeX of EditOp. Otherwise NULL.
static const message_field *removal_of(text op) {
    const message_type *type = &navd__v1__edit_op__descriptor;
    const message_field *member = protobuf_c_message_descriptor_get_field(type, kind_of(op));
    text name = text_of(member ? member->name : "");
    if (!text_skip(&name, "put_")) return NULL;
    char removal[FIELD_NAME_SIZE];
    snprintf(removal, sizeof removal, "remove_%s", name.data);
    return protobuf_c_message_descriptor_get_field_by_name(type, removal);
}

bool op_has_id(text op) {
    return removal_of(op) != NULL;
}

// A snapshot paints plain ground for no other reason.
bool op_makes_profile(text op, arena *a, bool *failed) {
    if (kind_of(op) != NAVD__V1__EDIT_OP__OP_SET) return false;
    const Navd__V1__EditOp *decoded = decode_op(op, a);
    *failed |= !decoded;
    return decoded && decoded->set->cost == 1;
}

static char **id_of(const message *m) {
    return field_storage(m, message_find_field(m->descriptor, text_of("id")));
}

static bool turn_into_removal(arena *a, Navd__V1__EditOp *op, const message_field *removal) {
    message **member = field_storage(&op->base, removal);
    message *made = message_create(a, removal->descriptor);
    if (!made) return false;
    *id_of(made) = *id_of(*member);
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
    set->profiles = patch->profiles;
    set->n_profiles = patch->n_profiles;
    set->cost = 1;
    op->op_case = NAVD__V1__EDIT_OP__OP_SET;
    op->set = set;
    return true;
}

static bool fill(ProtobufCBinaryData bytes, int value) {
    if (bytes.len) memset(bytes.data, value, bytes.len);
    return bytes.len;
}

static bool make_plain(arena *a, Navd__V1__EditOp *op) {
    if (op->op_case == NAVD__V1__EDIT_OP__OP_SET) {
        op->set->cost = 1;
        return true;
    }
    if (op->op_case != NAVD__V1__EDIT_OP__OP_PATCH) return false;
    if (op->patch->cost_bytes.len || op->patch->cost_floats.len) return turn_into_set(a, op);
    return fill(op->patch->exit_bytes, NAV_EXIT_ALL) || fill(op->patch->height_floats, 0);
}

bool op_write_undo(text op, arena *a, buffer *out) {
    Navd__V1__EditOp *undo = decode_op(op, a);
    const message_field *removal = removal_of(op);
    if (!undo || !(removal ? turn_into_removal(a, undo, removal) : make_plain(a, undo)))
        return false;
    Navd__V1__SnapshotContents part = NAVD__V1__SNAPSHOT_CONTENTS__INIT;
    part.ops = &undo;
    part.n_ops = 1;
    encode_protobuf(out, &part.base);
    return !out->failed;
}
