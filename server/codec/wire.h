// The protobuf wire format, for looking at an encoded message without unpacking it.
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "base/buffer.h"

typedef struct wire_field {
    uint32_t number;
    ProtobufCWireType type;
    uint64_t bits; // the value, unless it is length-prefixed
    text bytes;    // the value, if it is
} wire_field;

// These take one item from the start of `rest`, or return false if that is malformed.
bool wire_read_field(text *rest, wire_field *field);
// Reads a value of field->type that has no tag, as in a packed list.
bool wire_read_value(text *rest, wire_field *field);

// Writes a tag, then a varint: the value, or the length of the bytes that the caller writes next.
void wire_write_field(buffer *out, uint32_t number, ProtobufCWireType type, uint64_t value);
