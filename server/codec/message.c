#include "codec/message.h"

void *message_create(arena *a, const message_type *type) {
    message *m = arena_allocate(a, type->sizeof_message);
    if (m) type->message_init(m);
    return m;
}

void *message_create_list(arena *a, const message_type *type, size_t count) {
    message **items = arena_array(a, count, sizeof *items);
    for (size_t i = 0; items && i < count; i++)
        if (!(items[i] = message_create(a, type))) return NULL;
    return items;
}

bool message_pack(arena *a, const message *m, ProtobufCBinaryData *out) {
    out->data = arena_allocate(a, protobuf_c_message_get_packed_size(m));
    if (out->data) out->len = protobuf_c_message_pack(m, out->data);
    return out->data != NULL;
}

static bool is_json_name(text name, const char *snake) {
    for (size_t i = 0; i < name.size; i++, snake++) {
        char expected = *snake == '_' ? ascii_upper(*++snake) : *snake;
        if (!expected || name.data[i] != expected) return false;
    }
    return !*snake;
}

const message_field *message_find_field(const message_type *type, text name) {
    for (unsigned i = 0; i < type->n_fields; i++)
        if (is_json_name(name, type->fields[i].name)) return &type->fields[i];
    for (unsigned i = 0; i < type->n_fields; i++)
        if (text_is(name, type->fields[i].name)) return &type->fields[i];
    return NULL;
}

const char *message_string(const message *m, const char *name) {
    return *(char **)field_storage(m, message_find_field(m->descriptor, text_of(name)));
}

size_t field_json_name(const message_field *field, char *name) {
    size_t size = 0;
    for (const char *snake = field->name; *snake && size < FIELD_NAME_SIZE - 1; snake++)
        name[size++] = *snake == '_' ? ascii_upper(*++snake) : *snake;
    name[size] = '\0';
    return size;
}

bool field_is_set(const message *m, const message_field *field) {
    static const char zeros[sizeof(ProtobufCBinaryData)];
    if (field_is_repeated(field)) return *field_count(m, field);
    if (field_oneof_case(m, field)) return field_is_present(m, field);
    if (field->type == PROTOBUF_C_TYPE_STRING) return **(char **)field_storage(m, field);
    return memcmp(field_storage(m, field), zeros, field_value_size(field)) != 0;
}

// protobuf-c shows a map only as a list of messages of this shape.
bool field_is_map(const message_field *field) {
    const message_type *type = field->descriptor;
    return field->type == PROTOBUF_C_TYPE_MESSAGE && type->n_fields == 2 &&
           strcmp(type->fields[0].name, "key") == 0 && strcmp(type->fields[1].name, "value") == 0;
}

static bool values_equal(const message_field *field, const void *a, const void *b) {
    if (field->type == PROTOBUF_C_TYPE_STRING) return strcmp(*(char **)a, *(char **)b) == 0;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE)
        return messages_equal(*(message **)a, *(message **)b);
    if (field->type != PROTOBUF_C_TYPE_BYTES) return memcmp(a, b, field_value_size(field)) == 0;
    const ProtobufCBinaryData *left = a, *right = b;
    return left->len == right->len && (!left->len || !memcmp(left->data, right->data, left->len));
}

static bool fields_equal(const message_field *field, const message *a, const message *b) {
    const void *left = field_storage(a, field), *right = field_storage(b, field);
    if (!field_is_repeated(field))
        return field_is_present(a, field) == field_is_present(b, field) &&
               (!field_is_present(a, field) || values_equal(field, left, right));
    size_t count = *field_count(a, field), size = field_value_size(field);
    if (count != *field_count(b, field)) return false;
    for (size_t i = 0; i < count; i++)
        if (!values_equal(field, *(char **)left + i * size, *(char **)right + i * size))
            return false;
    return true;
}

bool messages_equal(const message *a, const message *b) {
    for (unsigned i = 0; i < a->descriptor->n_fields; i++)
        if (!fields_equal(&a->descriptor->fields[i], a, b)) return false;
    return true;
}
