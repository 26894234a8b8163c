// Protobuf to messages. It is read here, and checked in the same pass, since protobuf-c's
// reader has no limits, says nothing of why it failed, and hides a NUL in a string.
#include <math.h>

#include "codec/value.h"
#include "codec/wire.h"

typedef struct reader {
    const decoder *decoder;
    size_t values;
    int depth;
} reader;

static double real_of(const wire_field *value) {
    union {
        uint64_t bits;
        double as_double;
        float as_float;
    } real = {value->bits};
    return value->type == PROTOBUF_C_WIRE_TYPE_64BIT ? real.as_double : real.as_float;
}

static bool read_message(reader *r, const location *at, const message_type *type, text bytes,
                         message **result);

static bool read_string(const decoder *d, const location *at, text bytes, char **slot) {
    if (text_valid_utf8(bytes) != bytes.size || memchr(bytes.data, 0, bytes.size))
        return fail_at(d, at, "must be UTF-8 without NULs");
    return (*slot = arena_string(d->arena, bytes)) || fail_memory(d->error);
}

static bool read_bytes(const decoder *d, text bytes, ProtobufCBinaryData *slot) {
    *slot = (ProtobufCBinaryData){bytes.size, arena_copy(d->arena, bytes.data, bytes.size)};
    return slot->data || fail_memory(d->error);
}

static uint64_t unzigzag(uint64_t bits) {
    return bits >> 1 ^ -(bits & 1);
}

static void store_bits(const message_field *field, uint64_t bits, void *slot) {
    if (field->type == PROTOBUF_C_TYPE_SINT32) bits = unzigzag((uint32_t)bits);
    if (field->type == PROTOBUF_C_TYPE_SINT64) bits = unzigzag(bits);
    if (field->type == PROTOBUF_C_TYPE_BOOL) bits = bits != 0;
    if (field_value_size(field) == sizeof bits)
        memcpy(slot, &bits, sizeof bits);
    else
        memcpy(slot, &bits, sizeof(uint32_t));
}

static inline bool read_value(reader *r, const location *at, const wire_field *value, void *slot) {
    const decoder *d = r->decoder;
    if (++r->values > d->max_values) return fail_too_many_values(d);
    switch (at->field->type) {
    case PROTOBUF_C_TYPE_MESSAGE:
        return read_message(r, at, at->field->descriptor, value->bytes, slot);
    case PROTOBUF_C_TYPE_ENUM: return store_number(d, at, (double)(int64_t)value->bits, slot);
    case PROTOBUF_C_TYPE_STRING: return read_string(d, at, value->bytes, slot);
    case PROTOBUF_C_TYPE_BYTES: return read_bytes(d, value->bytes, slot);
    case PROTOBUF_C_TYPE_FLOAT:
    case PROTOBUF_C_TYPE_DOUBLE:
        if (!isfinite(real_of(value))) return fail_expected(d, at, "%g", real_of(value));
        break;
    default: break;
    }
    store_bits(at->field, value->bits, slot);
    return true;
}

// How many values of a list are in the rest of a message, as far as that is well formed.
static size_t count_values(const message_field *field, text rest) {
    size_t count = 0;
    wire_field item = {.type = wire_type_of(field)};
    for (wire_field value; wire_read_field(&rest, &value);) {
        if (value.number != field->id) continue;
        if (value.type == item.type)
            count++;
        else if (value.type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED)
            while (wire_read_value(&value.bytes, &item)) count++;
    }
    return count;
}

// Allocates a repeated field at its full size, unless that is done. `rest` is the rest of the
// message, from the field's first value on.
static bool allocate_list(const reader *r, message *m, const message_field *field, text rest) {
    void **values = field_storage(m, field);
    if (*values) return true;
    size_t count = count_values(field, rest);
    if (count > r->decoder->max_values - r->values) return fail_too_many_values(r->decoder);
    *values = arena_array(r->decoder->arena, count, field_value_size(field));
    return *values || fail_memory(r->decoder->error);
}

static bool read_item(reader *r, location at, message *m, const wire_field *value) {
    at.index = (*field_count(m, at.field))++;
    char *values = *(void **)field_storage(m, at.field);
    return read_value(r, &at, value, values + at.index * field_value_size(at.field));
}

static bool read_packed(reader *r, location at, message *m, text bytes) {
    for (wire_field value = {.type = wire_type_of(at.field)}; bytes.size;) {
        at.index = *field_count(m, at.field);
        if (!wire_read_value(&bytes, &value)) return fail_at(r->decoder, &at, "is cut short");
        if (!read_item(r, at, m, &value)) return false;
    }
    return true;
}

static inline bool read_single(reader *r, const location *at, message *m, const wire_field *value) {
    // Standard parsers merge a message field that occurs twice. No standard writer emits that.
    if (at->field->type == PROTOBUF_C_TYPE_MESSAGE && field_is_present(m, at->field))
        return fail_at(r->decoder, at, "is given twice");
    uint32_t *oneof_case = field_oneof_case(m, at->field);
    if (oneof_case) *oneof_case = at->field->id;
    return read_value(r, at, value, field_storage(m, at->field));
}

static inline bool read_field(reader *r, location at, message *m, const wire_field *value) {
    bool is_list = field_is_repeated(at.field);
    if (value->type == wire_type_of(at.field))
        return is_list ? read_item(r, at, m, value) : read_single(r, &at, m, value);
    if (value->type == PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED && is_list)
        return read_packed(r, at, m, value->bytes);
    if (is_list) at.index = *field_count(m, at.field);
    return fail_at(r->decoder, &at, "has wire type %d instead of %d", value->type,
                   wire_type_of(at.field));
}

// Fields are sorted by number, and most messages count them from 1 with no gaps.
static const message_field *field_numbered(const message_type *type, uint32_t number) {
    if (number <= type->n_fields && type->fields[number - 1].id == number)
        return &type->fields[number - 1];
    return protobuf_c_message_descriptor_get_field(type, number);
}

static bool read_message(reader *r, const location *at, const message_type *type, text bytes,
                         message **result) {
    const decoder *d = r->decoder;
    if (++r->depth > nesting_limit(d))
        return fail_at(d, at, "nests more than %d deep", nesting_limit(d));
    message *m = *result = message_create(d->arena, type);
    if (!m) return fail_memory(d->error);
    for (wire_field value; bytes.size;) {
        text rest = bytes;
        if (!wire_read_field(&bytes, &value))
            return fail_at(d, at, "malformed protobuf for %s", type->name);
        const message_field *field = field_numbered(type, value.number);
        if (!field)
            return fail_at(d, at, "unknown field number %u in %s", value.number, type->name);
        if (field_is_repeated(field) && !allocate_list(r, m, field, rest)) return false;
        if (!read_field(r, (location){at, field, NO_INDEX}, m, &value)) return false;
    }
    r->depth--;
    return true;
}

message *decode_protobuf(const decoder *d, const message_type *type, text bytes) {
    message *m = NULL;
    return read_message(&(reader){.decoder = d}, NULL, type, bytes, &m) ? m : NULL;
}

message *copy_message(arena *a, const message *m, failure *error) {
    uint8_t *packed = arena_allocate(a, protobuf_c_message_get_packed_size(m));
    if (!packed) {
        fail_memory(error);
        return NULL;
    }
    text bytes = {(char *)packed, protobuf_c_message_pack(m, packed)};
    return decode_protobuf(&(decoder){a, error, .max_values = SIZE_MAX}, m->descriptor, bytes);
}
