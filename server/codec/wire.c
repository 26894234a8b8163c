#include "codec/wire.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed data is copied as it is");

static bool take(text *rest, uint64_t size, text *taken) {
    if (size > rest->size) return false;
    *taken = (text){rest->data, (size_t)size};
    *rest = (text){rest->data + size, rest->size - (size_t)size};
    return true;
}

static bool read_varint(text *rest, size_t longest, uint64_t *value) {
    *value = 0;
    for (size_t i = 0; i < rest->size && i < longest; i++) {
        uint8_t byte = (uint8_t)rest->data[i];
        *value |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80) return take(rest, i + 1, &(text){0});
    }
    return false;
}

static bool read_fixed(text *rest, size_t size, uint64_t *value) {
    text bytes;
    if (!take(rest, size, &bytes)) return false;
    *value = 0;
    memcpy(value, bytes.data, size);
    return true;
}

// Tags and lengths are held to five bytes, as protobuf-c holds them.
bool wire_read_value(text *rest, wire_field *field) {
    switch (field->type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT: return read_varint(rest, 10, &field->bits);
    case PROTOBUF_C_WIRE_TYPE_64BIT: return read_fixed(rest, 8, &field->bits);
    case PROTOBUF_C_WIRE_TYPE_32BIT: return read_fixed(rest, 4, &field->bits);
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        return read_varint(rest, 5, &field->bits) && take(rest, field->bits, &field->bytes);
    default: return false;
    }
}

bool wire_read_field(text *rest, wire_field *field) {
    uint64_t tag;
    if (!read_varint(rest, 5, &tag) || tag > UINT32_MAX || tag < 8) return false;
    *field = (wire_field){.number = (uint32_t)(tag >> 3), .type = (ProtobufCWireType)(tag & 7)};
    return wire_read_value(rest, field);
}

static void write_varint(buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) buffer_append_char(out, (char)(value | 0x80));
    buffer_append_char(out, (char)value);
}

void wire_write_field(buffer *out, uint32_t number, ProtobufCWireType type, uint64_t value) {
    write_varint(out, (uint64_t)number << 3 | type);
    write_varint(out, value);
}
