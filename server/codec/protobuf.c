// Protobuf to messages and back. The bytes are checked before protobuf-c sees them: it has no
// limits, says nothing of why it failed, and a NUL in a string cannot be noticed afterwards.
#include <math.h>

#include "codec/value.h"
#include "codec/wire.h"

typedef struct checker {
    const decoder *decoder;
    size_t values;
    int depth;
} checker;

static ProtobufCWireType wire_type_of(const message_field *field) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_SFIXED32:
    case PROTOBUF_C_TYPE_FIXED32:
    case PROTOBUF_C_TYPE_FLOAT: return PROTOBUF_C_WIRE_TYPE_32BIT;
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE: return PROTOBUF_C_WIRE_TYPE_64BIT;
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_BYTES:
    case PROTOBUF_C_TYPE_MESSAGE: return PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED;
    default: return PROTOBUF_C_WIRE_TYPE_VARINT;
    }
}

static double real_of(const wire_field *value) {
    union {
        uint64_t bits;
        double as_double;
        float as_float;
    } real = {value->bits};
    return value->type == PROTOBUF_C_WIRE_TYPE_64BIT ? real.as_double : real.as_float;
}

static bool check_message(checker *c, const location *at, const message_type *type, text bytes);

static bool check_value(checker *c, const location *at, const wire_field *value) {
    const decoder *d = c->decoder;
    if (++c->values > d->max_values) return fail_too_many_values(d);
    switch (at->field->type) {
    case PROTOBUF_C_TYPE_MESSAGE: return check_message(c, at, at->field->descriptor, value->bytes);
    case PROTOBUF_C_TYPE_FLOAT:
    case PROTOBUF_C_TYPE_DOUBLE:
        return isfinite(real_of(value)) || fail_expected(d, at, "%g", real_of(value));
    case PROTOBUF_C_TYPE_ENUM: return store_number(d, at, (double)(int64_t)value->bits, &(int){0});
    case PROTOBUF_C_TYPE_STRING:
        return (text_valid_utf8(value->bytes) == value->bytes.size &&
                !memchr(value->bytes.data, 0, value->bytes.size)) ||
               fail_at(d, at, "must be UTF-8 without NULs");
    default: return true;
    }
}

static bool check_packed(checker *c, location at, text bytes) {
    wire_field value = {.type = wire_type_of(at.field)};
    for (; bytes.size; at.index++) {
        if (!wire_read_value(&bytes, &value)) return fail_at(c->decoder, &at, "is cut short");
        if (!check_value(c, &at, &value)) return false;
    }
    return true;
}

static bool check_field(checker *c, const location *at, const wire_field *value) {
    if (value->type == wire_type_of(at->field)) return check_value(c, at, value);
    if (value->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED && field_is_repeated(at->field))
        return check_packed(c, *at, value->bytes);
    return fail_at(c->decoder, at, "has wire type %d instead of %d", value->type,
                   wire_type_of(at->field));
}

static bool check_message(checker *c, const location *at, const message_type *type, text bytes) {
    if (++c->depth > MAX_NESTING)
        return fail_at(c->decoder, at, "nests more than %d deep", MAX_NESTING);
    size_t counts[type->n_fields + 1];
    memset(counts, 0, sizeof counts);
    for (wire_field value; bytes.size;) {
        if (!wire_read_field(&bytes, &value))
            return fail_at(c->decoder, at, "malformed protobuf for %s", type->name);
        const message_field *field = protobuf_c_message_descriptor_get_field(type, value.number);
        if (!field)
            return fail_at(c->decoder, at, "unknown field number %u in %s", value.number,
                           type->name);
        size_t earlier = counts[field - type->fields]++;
        location here = {at, field, field_is_repeated(field) ? earlier : NO_INDEX};
        // protobuf-c would merge the two, copying all their lists again for each repeat.
        if (earlier && !field_is_repeated(field) && field->type == PROTOBUF_C_TYPE_MESSAGE)
            return fail_at(c->decoder, &here, "is given twice");
        if (!check_field(c, &here, &value)) return false;
    }
    c->depth--;
    return true;
}

static void *allocate_piece(void *owner, size_t size) {
    return arena_allocate(owner, size);
}

static void keep_piece(void *owner, void *piece) {
    (void)owner, (void)piece;
}

message *decode_protobuf(const decoder *d, const message_type *type, text bytes) {
    if (!check_message(&(checker){.decoder = d}, NULL, type, bytes)) return NULL;
    ProtobufCAllocator allocator = {allocate_piece, keep_piece, d->arena};
    message *m =
        protobuf_c_message_unpack(type, &allocator, bytes.size, (const uint8_t *)bytes.data);
    if (!m) fail_memory(d->error);
    return m;
}

void encode_protobuf(buffer *out, const message *m) {
    char *at = buffer_reserve(out, protobuf_c_message_get_packed_size(m));
    if (at) out->size += protobuf_c_message_pack(m, (uint8_t *)at);
}
