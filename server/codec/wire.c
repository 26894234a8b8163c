#include "codec/wire.h"

void wire_write_field(buffer *out, uint32_t number, ProtobufCWireType type, uint64_t value) {
    uint64_t tag = (uint64_t)number << 3 | type;
    char *at = buffer_reserve(out, wire_varint_size(tag) + wire_varint_size(value));
    if (at) out->size += (size_t)(wire_put_varint(wire_put_varint(at, tag), value) - at);
}

bool wire_next_field(text *rest, uint64_t number, wire_field *field) {
    while (rest->size && wire_read_field(rest, field))
        if (field->number == number) return true;
    return false;
}

text wire_nth_field(text encoded, uint64_t number, uint64_t index) {
    for (wire_field field; wire_next_field(&encoded, number, &field); index--)
        if (!index) return field.bytes;
    return (text){"", 0};
}
