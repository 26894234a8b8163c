#include "codec/wire.h"

static void write_varint(buffer *out, uint64_t value) {
    for (; value >= 0x80; value >>= 7) buffer_append_char(out, (char)(value | 0x80));
    buffer_append_char(out, (char)value);
}

void wire_write_field(buffer *out, uint32_t number, ProtobufCWireType type, uint64_t value) {
    write_varint(out, (uint64_t)number << 3 | type);
    write_varint(out, value);
}
