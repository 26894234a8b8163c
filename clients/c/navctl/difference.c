// Finds the first place where two messages differ. Numbers are compared bit for bit.
#include "codec/number.h"
#include "replay.h"

// A field's values. One that is not repeated has one, or none if it is absent.
typedef struct value_list {
    const char *values;
    size_t count;
} value_list;

static value_list values_of(const message *m, const message_field *field) {
    const void *storage = field_storage(m, field);
    if (field_is_repeated(field))
        return (value_list){*(char *const *)storage, *field_count(m, field)};
    return (value_list){storage, field_is_present(m, field)};
}

static void append_index(buffer *path, size_t index) {
    buffer_append_char(path, '[');
    write_unsigned(path, index);
    buffer_append_char(path, ']');
}

static void describe_byte(const ProtobufCBinaryData *bytes, size_t index, buffer *out) {
    if (index < bytes->len)
        write_unsigned(out, bytes->data[index]);
    else
        buffer_append_string(out, "null");
}

static bool bytes_differ(const ProtobufCBinaryData *recorded, const ProtobufCBinaryData *replayed,
                         difference *found) {
    size_t at = 0;
    while (at < recorded->len && at < replayed->len && recorded->data[at] == replayed->data[at])
        at++;
    if (at == recorded->len && at == replayed->len) return false;
    append_index(&found->field, at);
    describe_byte(recorded, at, &found->recorded);
    describe_byte(replayed, at, &found->replayed);
    return true;
}

static void describe_value(const message_field *field, const void *value, buffer *out) {
    if (value)
        encode_json_value(out, field, value);
    else
        buffer_append_string(out, "null");
}

static bool is_same_scalar(const message_field *field, const void *a, const void *b) {
    if (field->type == PROTOBUF_C_TYPE_STRING)
        return strcmp(*(char *const *)a, *(char *const *)b) == 0;
    return memcmp(a, b, field_value_size(field)) == 0;
}

// A missing value is NULL.
static bool values_differ(const message_field *field, const void *recorded, const void *replayed,
                          difference *found) {
    if (recorded && replayed) {
        if (field->type == PROTOBUF_C_TYPE_MESSAGE)
            return find_difference(*(message *const *)recorded, *(message *const *)replayed, found);
        if (field->type == PROTOBUF_C_TYPE_BYTES) return bytes_differ(recorded, replayed, found);
        if (is_same_scalar(field, recorded, replayed)) return false;
    }
    describe_value(field, recorded, &found->recorded);
    describe_value(field, replayed, &found->replayed);
    return true;
}

static const void *value_at(const message_field *field, value_list list, size_t index) {
    return index < list.count ? list.values + index * field_value_size(field) : NULL;
}

static bool fields_differ(const message_field *field, value_list recorded, value_list replayed,
                          difference *found) {
    size_t path_size = found->field.size;
    for (size_t i = 0; i < recorded.count || i < replayed.count; i++) {
        if (field_is_repeated(field)) append_index(&found->field, i);
        if (values_differ(field, value_at(field, recorded, i), value_at(field, replayed, i), found))
            return true;
        found->field.size = path_size;
    }
    return false;
}

bool find_difference(const message *recorded, const message *replayed, difference *found) {
    size_t path_size = found->field.size;
    for (unsigned i = 0; i < recorded->descriptor->n_fields; i++) {
        const message_field *field = &recorded->descriptor->fields[i];
        char name[FIELD_NAME_SIZE];
        if (path_size) buffer_append_char(&found->field, '.');
        buffer_append(&found->field, name, field_json_name(field, name));
        if (fields_differ(field, values_of(recorded, field), values_of(replayed, field), found))
            return true;
        found->field.size = path_size;
    }
    return false;
}
