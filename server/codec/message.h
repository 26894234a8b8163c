// Reads and builds protobuf-c messages through their descriptors.
#pragma once

#include <protobuf-c/protobuf-c.h>

#include "base/arena.h"

typedef ProtobufCMessage message;
typedef ProtobufCMessageDescriptor message_type;
typedef ProtobufCFieldDescriptor message_field;

enum { FIELD_NAME_SIZE = 64 };

// Returns a message with every field unset, or NULL.
void *message_create(arena *a, const message_type *type);

// Returns a list of `count` pointers to new messages, as a repeated field holds, or NULL.
void *message_create_list(arena *a, const message_type *type, size_t count);

// Encodes a message as protobuf. Returns false when out of memory.
bool message_pack(arena *a, const message *m, ProtobufCBinaryData *out);

// Finds a field by its name in lowerCamelCase or in snake_case.
const message_field *message_find_field(const message_type *type, text name);

// The value of a string field that the message is known to have.
const char *message_string(const message *m, const char *name);

// Writes the name that JSON uses, with a NUL, into FIELD_NAME_SIZE bytes. Returns its length.
size_t field_json_name(const message_field *field, char *name);

// The size of one value of the field in memory.
static inline size_t field_value_size(const message_field *field) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64:
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64:
    case PROTOBUF_C_TYPE_DOUBLE: return 8;
    case PROTOBUF_C_TYPE_STRING:
    case PROTOBUF_C_TYPE_MESSAGE: return sizeof(void *);
    case PROTOBUF_C_TYPE_BYTES: return sizeof(ProtobufCBinaryData);
    default: return 4;
    }
}

// Whether a field differs from that of a new message.
bool field_is_set(const message *m, const message_field *field);

// Whether two messages of one type have the same fields set, to the same values.
bool messages_equal(const message *a, const message *b);

bool field_is_map(const message_field *field);

static inline bool field_is_repeated(const message_field *field) {
    return field->label == PROTOBUF_C_LABEL_REPEATED;
}

// The value, or for a repeated field the pointer to its values.
static inline void *field_storage(const message *m, const message_field *field) {
    return (char *)m + field->offset;
}

static inline size_t *field_count(const message *m, const message_field *field) {
    return (size_t *)((char *)m + field->quantifier_offset);
}

// For a member of a oneof: the number of the member that is set, or 0. Otherwise NULL.
static inline uint32_t *field_oneof_case(const message *m, const message_field *field) {
    if (!(field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF)) return NULL;
    return (uint32_t *)((char *)m + field->quantifier_offset);
}

// Whether a field that is not repeated has a value. One without presence always does.
static inline bool field_is_present(const message *m, const message_field *field) {
    const uint32_t *oneof_case = field_oneof_case(m, field);
    if (oneof_case) return *oneof_case == field->id;
    return field->type != PROTOBUF_C_TYPE_MESSAGE || *(void **)field_storage(m, field);
}
