// Messages to JSON, straight into the output buffer.
#include <math.h>

#include "codec/base64.h"
#include "codec/codec.h"
#include "codec/number.h"

static void write_escape(buffer *out, char c) {
    static const char hex[] = "0123456789abcdef";
    if (c == '"' || c == '\\')
        buffer_append(out, (char[]){'\\', c}, 2);
    else
        buffer_append(out, (char[]){'\\', 'u', '0', '0', hex[c >> 4], hex[c & 15]}, 6);
}

void encode_json_string(buffer *out, const char *string) {
    buffer_append_char(out, '"');
    for (;;) {
        const char *start = string;
        while ((unsigned char)*string >= ' ' && *string != '"' && *string != '\\') string++;
        buffer_append(out, start, (size_t)(string - start));
        if (!*string) break;
        write_escape(out, *string++);
    }
    buffer_append_char(out, '"');
}

static void write_bytes(buffer *out, const ProtobufCBinaryData *bytes) {
    buffer_append_char(out, '"');
    base64_write(out, bytes->data, bytes->len);
    buffer_append_char(out, '"');
}

static void write_enum(buffer *out, const ProtobufCEnumDescriptor *type, int number) {
    const ProtobufCEnumValue *value = protobuf_c_enum_descriptor_get_value(type, number);
    if (value)
        encode_json_string(out, value->name);
    else
        write_signed(out, number);
}

static void write_real(buffer *out, double value, bool is_float) {
    if (!isfinite(value))
        encode_json_string(out, isnan(value) ? "NaN" : value > 0 ? "Infinity" : "-Infinity");
    else if (is_float)
        write_float(out, (float)value);
    else
        write_double(out, value);
}

void encode_json_value(buffer *out, const message_field *field, const void *slot) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
    case PROTOBUF_C_TYPE_SFIXED32: write_signed(out, *(const int32_t *)slot); break;
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64: write_signed(out, *(const int64_t *)slot); break;
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32: write_unsigned(out, *(const uint32_t *)slot); break;
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64: write_unsigned(out, *(const uint64_t *)slot); break;
    case PROTOBUF_C_TYPE_FLOAT: write_real(out, *(const float *)slot, true); break;
    case PROTOBUF_C_TYPE_DOUBLE: write_real(out, *(const double *)slot, false); break;
    case PROTOBUF_C_TYPE_BOOL:
        buffer_append_string(out, *(const protobuf_c_boolean *)slot ? "true" : "false");
        break;
    case PROTOBUF_C_TYPE_ENUM: write_enum(out, field->descriptor, *(const int *)slot); break;
    case PROTOBUF_C_TYPE_STRING: encode_json_string(out, *(char *const *)slot); break;
    case PROTOBUF_C_TYPE_BYTES: write_bytes(out, slot); break;
    case PROTOBUF_C_TYPE_MESSAGE: encode_json(out, *(message *const *)slot); break;
    }
}

static void write_map_entry(buffer *out, const message *entry) {
    const message_field *key = &entry->descriptor->fields[0], *value = key + 1;
    encode_json_value(out, key, field_storage(entry, key));
    buffer_append_char(out, ':');
    encode_json_value(out, value, field_storage(entry, value));
}

static void write_list(buffer *out, const message *m, const message_field *field) {
    const char *values = *(void **)field_storage(m, field);
    size_t count = *field_count(m, field), size = field_value_size(field);
    bool as_map = field_is_map(field);
    buffer_append_char(out, as_map ? '{' : '[');
    for (size_t i = 0; i < count && !out->failed; i++) {
        if (i) buffer_append_char(out, ',');
        if (as_map)
            write_map_entry(out, ((message *const *)values)[i]);
        else
            encode_json_value(out, field, values + i * size);
    }
    buffer_append_char(out, as_map ? '}' : ']');
}

static void write_key(buffer *out, const message_field *field) {
    char *at = buffer_reserve(out, FIELD_NAME_SIZE + 3);
    if (!at) return;
    size_t size = field_json_name(field, at + 1);
    at[0] = at[size + 1] = '"';
    at[size + 2] = ':';
    out->size += size + 3;
}

void encode_json(buffer *out, const message *m) {
    buffer_append_char(out, '{');
    for (unsigned i = 0, written = 0; i < m->descriptor->n_fields; i++) {
        const message_field *field = &m->descriptor->fields[i];
        if (!field_is_repeated(field) && !field_is_present(m, field)) continue;
        if (written++) buffer_append_char(out, ',');
        write_key(out, field);
        if (field_is_repeated(field))
            write_list(out, m, field);
        else
            encode_json_value(out, field, field_storage(m, field));
    }
    buffer_append_char(out, '}');
}
