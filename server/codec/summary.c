// A message on one short line, for the log. It uses no heap memory, and its time does not grow
// with the message.
#include <inttypes.h>
#include <stdio.h>

#include "codec/codec.h"

enum { MAX_DEPTH = 4, MAX_STRING = 40 };

typedef struct line {
    char *text;
    size_t size, capacity;
} line;

static void add(line *l, const char *format, ...) PRINTF_LIKE(2);

static void add(line *l, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(l->text + l->size, l->capacity - l->size, format, arguments);
    va_end(arguments);
    l->size += strlen(l->text + l->size);
}

static void add_fields(line *l, const message *m, int depth);

static void add_value(line *l, const message_field *field, const void *value, int depth) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_BOOL: add(l, *(const protobuf_c_boolean *)value ? "true" : "false"); break;
    case PROTOBUF_C_TYPE_FLOAT: add(l, "%g", (double)*(const float *)value); break;
    case PROTOBUF_C_TYPE_DOUBLE: add(l, "%.10g", *(const double *)value); break;
    case PROTOBUF_C_TYPE_UINT32: add(l, "%" PRIu32, *(const uint32_t *)value); break;
    case PROTOBUF_C_TYPE_UINT64: add(l, "%" PRIu64, *(const uint64_t *)value); break;
    case PROTOBUF_C_TYPE_STRING: add(l, "%.*s", MAX_STRING, *(char *const *)value); break;
    case PROTOBUF_C_TYPE_BYTES:
        add(l, "(%zu bytes)", ((const ProtobufCBinaryData *)value)->len);
        break;
    case PROTOBUF_C_TYPE_ENUM:
        add(l, "%s",
            protobuf_c_enum_descriptor_get_value(field->descriptor, *(const int *)value)->name);
        break;
    case PROTOBUF_C_TYPE_MESSAGE:
        add(l, "{");
        if (depth < MAX_DEPTH) add_fields(l, *(message *const *)value, depth + 1);
        add(l, "}");
        break;
    default: add(l, "%" PRId32, *(const int32_t *)value);
    }
}

// A list is its first item and its length.
static void add_list(line *l, const message *m, const message_field *field, int depth) {
    size_t count = *field_count(m, field);
    add(l, "[");
    add_value(l, field, *(void **)field_storage(m, field), depth);
    if (count > 1) add(l, " and %zu more", count - 1);
    add(l, "]");
}

// The log has fields of its own for these.
static bool is_left_out(const message_field *field) {
    text name = text_of(field->name);
    return text_is(name, "grid") || text_is(name, "graph") || text_is(name, "request_id");
}

static void add_fields(line *l, const message *m, int depth) {
    const char *separator = "";
    for (unsigned i = 0; i < m->descriptor->n_fields; i++) {
        const message_field *field = &m->descriptor->fields[i];
        if (!field_is_set(m, field) || is_left_out(field)) continue;
        char name[FIELD_NAME_SIZE];
        field_json_name(field, name);
        add(l, "%s%s=", separator, name);
        separator = " ";
        if (field_is_repeated(field))
            add_list(l, m, field, depth);
        else
            add_value(l, field, field_storage(m, field), depth);
    }
}

void summarize_request(const message *request, char *out, size_t size) {
    *out = '\0';
    add_fields(&(line){out, 0, size}, request, 0);
}
