// The protobuf wire format, for looking at an encoded message without unpacking it.
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "base/buffer.h"

enum { WIRE_LONGEST_VARINT = 10 };

typedef struct wire_field {
    uint32_t number;
    ProtobufCWireType type;
    uint64_t bits; // the value, unless it is length-prefixed
    text bytes;    // the value, if it is
} wire_field;

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "packed data is copied as it is");

static inline ProtobufCWireType wire_type_of(const ProtobufCFieldDescriptor *field) {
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

// A reader that is inlined keeps its place in registers.
#define WIRE_INLINE static inline __attribute__((always_inline))

// The readers take one item from the start of `rest`, or return false if that is malformed.

static inline bool wire_take(text *rest, uint64_t size, text *taken) {
    if (size > rest->size) return false;
    *taken = (text){rest->data, (size_t)size};
    *rest = (text){rest->data + size, rest->size - (size_t)size};
    return true;
}

WIRE_INLINE bool wire_read_varint(text *rest, size_t longest, uint64_t *value) {
    if (rest->size && (uint8_t)*rest->data < 0x80) {
        *value = (uint8_t)*rest->data++;
        rest->size--;
        return true;
    }
    *value = 0;
    for (size_t i = 0; i < rest->size && i < longest; i++) {
        uint8_t byte = (uint8_t)rest->data[i];
        *value |= (uint64_t)(byte & 0x7f) << (7 * i);
        if (byte < 0x80) return wire_take(rest, i + 1, &(text){0});
    }
    return false;
}

WIRE_INLINE bool wire_read_fixed(text *rest, size_t size, uint64_t *value) {
    text bytes;
    if (!wire_take(rest, size, &bytes)) return false;
    *value = 0;
    memcpy(value, bytes.data, size);
    return true;
}

// Reads a value of field->type that has no tag, as in a packed list. Tags and lengths are held to
// five bytes, as protobuf-c holds them.
WIRE_INLINE bool wire_read_value(text *rest, wire_field *field) {
    switch (field->type) {
    case PROTOBUF_C_WIRE_TYPE_VARINT:
        return wire_read_varint(rest, WIRE_LONGEST_VARINT, &field->bits);
    case PROTOBUF_C_WIRE_TYPE_64BIT: return wire_read_fixed(rest, 8, &field->bits);
    case PROTOBUF_C_WIRE_TYPE_32BIT: return wire_read_fixed(rest, 4, &field->bits);
    case PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED:
        return wire_read_varint(rest, 5, &field->bits) &&
               wire_take(rest, field->bits, &field->bytes);
    default: return false;
    }
}

WIRE_INLINE bool wire_read_field(text *rest, wire_field *field) {
    uint64_t tag;
    if (!wire_read_varint(rest, 5, &tag) || tag > UINT32_MAX || tag < 8) return false;
    *field = (wire_field){.number = (uint32_t)(tag >> 3), .type = (ProtobufCWireType)(tag & 7)};
    return wire_read_value(rest, field);
}

// Reads on to the next field with this number. Returns false if there is none.
bool wire_next_field(text *rest, uint64_t number, wire_field *field);

// The bytes of one occurrence of a field, or none.
text wire_nth_field(text encoded, uint64_t number, uint64_t index);

static inline size_t wire_varint_size(uint64_t value) {
    size_t size = 1;
    for (; value >= 0x80; value >>= 7) size++;
    return size;
}

// Returns the end of what it wrote.
static inline char *wire_put_varint(char *at, uint64_t value) {
    for (; value >= 0x80; value >>= 7) *at++ = (char)(value | 0x80);
    *at = (char)value;
    return at + 1;
}

// Writes a tag, then a varint: the value, or the length of the bytes that the caller writes next.
void wire_write_field(buffer *out, uint32_t number, ProtobufCWireType type, uint64_t value);
