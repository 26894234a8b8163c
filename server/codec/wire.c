#include "codec/wire.h"

static void write_varint(buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) buffer_append_char(out, (char)(value | 0x80));
    buffer_append_char(out, (char)value);
}

void wire_write_field(buffer *out, uint32_t number, ProtobufCWireType type, uint64_t value) {
    write_varint(out, (uint64_t)number << 3 | type);
    write_varint(out, value);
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
