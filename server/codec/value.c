#include "codec/value.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#include "codec/base64.h"
#include "codec/number.h"

// Past this a double no longer holds every integer, so JSON must carry it as a string.
#define LARGEST_EXACT_INTEGER 9007199254740991.0

typedef struct integer_range {
    int64_t min;
    uint64_t max;
} integer_range;

// `max` is 0 for a type that is not an integer.
static integer_range range_of(const message_field *field) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_INT32:
    case PROTOBUF_C_TYPE_SINT32:
    case PROTOBUF_C_TYPE_SFIXED32: return (integer_range){INT32_MIN, INT32_MAX};
    case PROTOBUF_C_TYPE_UINT32:
    case PROTOBUF_C_TYPE_FIXED32: return (integer_range){0, UINT32_MAX};
    case PROTOBUF_C_TYPE_INT64:
    case PROTOBUF_C_TYPE_SINT64:
    case PROTOBUF_C_TYPE_SFIXED64: return (integer_range){INT64_MIN, INT64_MAX};
    case PROTOBUF_C_TYPE_UINT64:
    case PROTOBUF_C_TYPE_FIXED64: return (integer_range){0, UINT64_MAX};
    default: return (integer_range){0, 0};
    }
}

static bool prefix_location(failure *error, const location *at) {
    for (const char *after = ": "; at; at = at->parent, after = ".") {
        char name[FIELD_NAME_SIZE];
        field_json_name(at->field, name);
        if (at->index == NO_INDEX)
            failure_prefix(error, "%s%s", name, after);
        else
            failure_prefix(error, "%s[%zu]%s", name, at->index, after);
    }
    return false;
}

bool fail_at(const decoder *d, const location *at, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fail_with(d->error, CODE_INVALID_ARGUMENT, format, arguments);
    va_end(arguments);
    return prefix_location(d->error, at);
}

static const char *list_enum_values(const ProtobufCEnumDescriptor *type, char *out, size_t size) {
    size_t used = 0;
    for (unsigned i = 0; i < type->n_values && used < size; i++)
        used += (size_t)snprintf(out + used, size - used, "%s%s", i ? ", " : "one of ",
                                 type->values[i].name);
    return out;
}

enum { FIELD_LIST_SIZE = 240 };

// Says what fields a message has, as far as there is room.
static const char *list_fields(const message_type *type, char out[FIELD_LIST_SIZE]) {
    int used = snprintf(out, FIELD_LIST_SIZE, "%s has%s", type->short_name,
                        type->n_fields ? "" : " no fields");
    for (unsigned i = 0; i < type->n_fields; i++) {
        char name[FIELD_NAME_SIZE];
        field_json_name(&type->fields[i], name);
        bool fits = (size_t)used + strlen(name) + sizeof ", , and more" <= FIELD_LIST_SIZE;
        used += snprintf(out + used, (size_t)(FIELD_LIST_SIZE - used), "%s %s", i ? "," : "",
                         fits ? name : "and more");
        if (!fits) break;
    }
    return out;
}

static const char *describe_type(const message_field *field, char *out, size_t size) {
    switch (field->type) {
    case PROTOBUF_C_TYPE_FLOAT:
    case PROTOBUF_C_TYPE_DOUBLE: return "a finite number";
    case PROTOBUF_C_TYPE_BOOL: return "true or false";
    case PROTOBUF_C_TYPE_STRING: return "a string";
    case PROTOBUF_C_TYPE_BYTES: return "a base64 string";
    case PROTOBUF_C_TYPE_ENUM: return list_enum_values(field->descriptor, out, size);
    default:
        snprintf(out, size, "a whole number from %lld to %llu", (long long)range_of(field).min,
                 (unsigned long long)range_of(field).max);
        return out;
    }
}

bool fail_expected(const decoder *d, const location *at, const char *found_format, ...) {
    char expected[200], found[100];
    va_list arguments;
    va_start(arguments, found_format);
    vsnprintf(found, sizeof found, found_format, arguments);
    va_end(arguments);
    if (at->field->type == PROTOBUF_C_TYPE_MESSAGE)
        return fail_at(d, at, "expected an object, got %s; %s", found,
                       list_fields(at->field->descriptor, (char[FIELD_LIST_SIZE]){0}));
    return fail_at(d, at, "expected %s, got %s",
                   describe_type(at->field, expected, sizeof expected), found);
}

bool fail_too_many_values(const decoder *d) {
    return fail(d->error, CODE_RESOURCE_EXHAUSTED,
                "the request has more than %zu values (see --max-values)", d->max_values);
}

const message_field *find_field(const decoder *d, const location *at, const message_type *type,
                                text name) {
    const message_field *field = message_find_field(type, name);
    if (field) return field;
    name_guess best = {.typed = name};
    for (unsigned i = 0; i < type->n_fields; i++) name_guess_offer(&best, type->fields[i].name);
    if (!name_guess_is_close(&best)) {
        fail_at(d, at, "unknown field \"%.*s\"; %s", TEXT_QUOTE(name),
                list_fields(type, (char[FIELD_LIST_SIZE]){0}));
        return NULL;
    }
    char suggestion[FIELD_NAME_SIZE];
    field_json_name(message_find_field(type, text_of(best.name)), suggestion);
    fail_at(d, at, "unknown field \"%.*s\"; did you mean \"%s\"?", TEXT_QUOTE(name), suggestion);
    return NULL;
}

bool select_field(const decoder *d, const location *at, message *m) {
    uint32_t *oneof_case = field_oneof_case(m, at->field);
    if (!oneof_case) return true;
    if (*oneof_case && *oneof_case != at->field->id) {
        char other[FIELD_NAME_SIZE];
        field_json_name(protobuf_c_message_descriptor_get_field(m->descriptor, *oneof_case), other);
        return fail_at(d, at, "cannot be given together with \"%s\"", other);
    }
    *oneof_case = at->field->id;
    return true;
}

static bool store_integer(const message_field *field, bool negative, uint64_t magnitude,
                          void *slot) {
    integer_range range = range_of(field);
    if (!range.max || magnitude > (negative ? 0 - (uint64_t)range.min : range.max)) return false;
    uint64_t bits = negative ? 0 - magnitude : magnitude;
    if (field_value_size(field) == sizeof(uint64_t))
        *(uint64_t *)slot = bits;
    else
        *(uint32_t *)slot = (uint32_t)bits;
    return true;
}

static bool convert_number(const message_field *field, double value, void *slot) {
    bool is_whole = fabs(value) <= LARGEST_EXACT_INTEGER && value == (double)(int64_t)value;
    switch (field->type) {
    case PROTOBUF_C_TYPE_DOUBLE: *(double *)slot = value; return isfinite(value);
    case PROTOBUF_C_TYPE_FLOAT:
        // The largest float is written as a number a little above it.
        if (fabs(value) >= 0x1.ffffffp127) return false;
        *(float *)slot = (float)fmax(-FLT_MAX, fmin(value, FLT_MAX));
        return true;
    case PROTOBUF_C_TYPE_ENUM:
        if (!is_whole || fabs(value) > INT32_MAX) return false;
        *(int *)slot = (int)value;
        return protobuf_c_enum_descriptor_get_value(field->descriptor, (int)value) != NULL;
    default: return is_whole && store_integer(field, value < 0, (uint64_t)fabs(value), slot);
    }
}

bool store_number(const decoder *d, const location *at, double value, void *slot) {
    return convert_number(at->field, value, slot) ||
           fail_expected(d, at, "%.15g%s", value,
                         fabs(value) >= 0x1p53 && range_of(at->field).max > UINT32_MAX
                             ? "; from 2^53 on, a whole number is exact only as a string"
                             : "");
}

static bool convert_enum_name(const ProtobufCEnumDescriptor *type, text name, int *slot) {
    for (unsigned i = 0; i < type->n_values; i++) {
        if (!text_is_any_case(name, type->values[i].name)) continue;
        *slot = type->values[i].value;
        return true;
    }
    return false;
}

static bool convert_text(const message_field *field, text t, void *slot) {
    if (field->type == PROTOBUF_C_TYPE_ENUM && convert_enum_name(field->descriptor, t, slot))
        return true;
    text digits = t;
    bool negative = text_skip(&digits, "-");
    uint64_t magnitude;
    if (text_to_unsigned(digits, &magnitude) && store_integer(field, negative, magnitude, slot))
        return true;
    double value;
    return read_double(t, &value) && convert_number(field, value, slot);
}

bool store_string(const decoder *d, const location *at, char *string, void *slot) {
    if (at->field->type == PROTOBUF_C_TYPE_STRING) {
        *(char **)slot = string;
        return true;
    }
    text t = text_of(string);
    if (at->field->type != PROTOBUF_C_TYPE_BYTES)
        return convert_text(at->field, t, slot) || fail_expected(d, at, "\"%.*s\"", TEXT_QUOTE(t));
    if (!base64_read_in_place(string, &t.size)) return fail_at(d, at, "is not valid base64");
    *(ProtobufCBinaryData *)slot = (ProtobufCBinaryData){t.size, (uint8_t *)string};
    return true;
}
