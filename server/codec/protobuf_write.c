// Messages to protobuf. protobuf-c measures a message before it writes it, which for a short reply
// takes as long as the search. So a short one is written here in one pass, from its end to its
// start, since each length is then known when it is needed. The bytes are the same as protobuf-c's.
#include "codec/codec.h"
#include "codec/wire.h"

enum { LONGEST_SHORT = 2048, FIELD_ROOM = 2 * WIRE_LONGEST_VARINT }; // a tag and a number

// Each `prepend` writes before `at` and returns the new start. Those that are given `limit` return
// NULL if the room after that is too small.

static inline char *prepend(char *at, const void *data, size_t size) {
    return memcpy(at - size, data, size);
}

static inline char *prepend_varint(char *at, uint64_t value) {
    at -= wire_varint_size(value);
    wire_put_varint(at, value);
    return at;
}

static inline char *prepend_tag(char *at, const message_field *field, ProtobufCWireType type) {
    return prepend_varint(at, (uint64_t)field->id << 3 | type);
}

static inline char *prepend_head(char *at, const char *end, const message_field *field) {
    at = prepend_varint(at, (uint64_t)(end - at));
    return prepend_tag(at, field, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED);
}

static inline char *prepend_bytes(char *at, char *limit, const void *data, size_t size) {
    if (size + FIELD_ROOM > (size_t)(at - limit)) return NULL;
    return size ? prepend(at, data, size) : at;
}

static uint64_t zigzag(int64_t number) {
    return (uint64_t)number << 1 ^ (uint64_t)(number >> 63);
}

static inline uint64_t varint_of(const message_field *field, const void *slot) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_SINT32: return zigzag(*(const int32_t *)slot);
    case PROTOBUF_C_TYPE_SINT64: return zigzag(*(const int64_t *)slot);
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_UINT64: return *(const uint64_t *)slot;
    case PROTOBUF_C_TYPE_UINT32: return *(const uint32_t *)slot;
    case PROTOBUF_C_TYPE_BOOL: return *(const protobuf_c_boolean *)slot != 0;
    default: return (uint64_t) * (const int32_t *)slot;
    }
}

static char *prepend_message(char *at, char *limit, const message *m);

static inline char *prepend_contents(char *at, char *limit, const message_field *field,
                                     const void *slot) {
    if (field->type == PROTOBUF_C_TYPE_BYTES) {
        const ProtobufCBinaryData *bytes = slot;
        return prepend_bytes(at, limit, bytes->data, bytes->len);
    }
    const void *value = *(const void *const *)slot;
    if (!value) return at;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) return prepend_message(at, limit, value);
    return prepend_bytes(at, limit, value, strlen(value));
}

static char *prepend_value(char *at, char *limit, const message_field *field, const void *slot) {
    ProtobufCWireType type = wire_type_of(field);
    if (at - limit < FIELD_ROOM) return NULL;
    switch (type) {
    case PROTOBUF_C_WIRE_TYPE_32BIT: return prepend_tag(prepend(at, slot, 4), field, type);
    case PROTOBUF_C_WIRE_TYPE_64BIT: return prepend_tag(prepend(at, slot, 8), field, type);
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        return prepend_tag(prepend_varint(at, varint_of(field, slot)), field, type);
    default: break;
    }
    char *start = prepend_contents(at, limit, field, slot);
    return start && start - limit >= FIELD_ROOM ? prepend_head(start, at, field) : NULL;
}

static char *prepend_list(char *at, char *limit, const message *m, const message_field *field) {
    const char *values = *(void **)field_storage(m, field), *end = at;
    size_t count = *field_count(m, field), size = field_value_size(field);
    if (!(field->flags & PROTOBUF_C_FIELD_FLAG_PACKED)) {
        while (at && count--) at = prepend_value(at, limit, field, values + count * size);
        return at;
    }
    if (wire_type_of(field) != PROTOBUF_C_WIRE_TYPE_VARINT)
        at = prepend_bytes(at, limit, values, count * size);
    else if (count * WIRE_LONGEST_VARINT + FIELD_ROOM > (size_t)(at - limit))
        return NULL;
    else
        while (count--) at = prepend_varint(at, varint_of(field, values + count * size));
    return at ? prepend_head(at, end, field) : NULL;
}

// For a field that is not repeated.
static inline bool is_written(const message *m, const message_field *field) {
    const void *slot = field_storage(m, field);
    const uint32_t *oneof_case = field_oneof_case(m, field);
    if (oneof_case && *oneof_case != field->id) return false;
    switch (field->type) {
    case PROTOBUF_C_TYPE_MESSAGE: return *(void *const *)slot;
    case PROTOBUF_C_TYPE_STRING: {
        const char *string = *(char *const *)slot;
        return string && (oneof_case ? string != field->default_value : *string);
    }
    case PROTOBUF_C_TYPE_BYTES: return oneof_case || ((const ProtobufCBinaryData *)slot)->len;
    case PROTOBUF_C_TYPE_FLOAT: return oneof_case || *(const float *)slot != 0;
    case PROTOBUF_C_TYPE_DOUBLE: return oneof_case || *(const double *)slot != 0;
    default:
        return oneof_case ||
               (field_value_size(field) == 8 ? *(const uint64_t *)slot : *(const uint32_t *)slot);
    }
}

// It also returns NULL for what only proto2 has, and for fields that the schema does not know.
static char *prepend_message(char *at, char *limit, const message *m) {
    if (m->n_unknown_fields) return NULL;
    for (size_t left = m->descriptor->n_fields; at && left; left--) {
        const message_field *field = &m->descriptor->fields[left - 1];
        if (field_is_repeated(field)) {
            if (*field_count(m, field)) at = prepend_list(at, limit, m, field);
        } else if (field->label != PROTOBUF_C_LABEL_NONE) {
            return NULL;
        } else if (is_written(m, field)) {
            at = prepend_value(at, limit, field, field_storage(m, field));
        }
    }
    return at;
}

void encode_protobuf(buffer *out, const message *m) {
    char room[LONGEST_SHORT], *end = room + sizeof room;
    const char *start = prepend_message(end, room, m);
    if (start) {
        buffer_append(out, start, (size_t)(end - start));
        return;
    }
    char *at = buffer_reserve(out, protobuf_c_message_get_packed_size(m));
    if (at) out->size += protobuf_c_message_pack(m, (uint8_t *)at);
}
