// Query strings and path variables to message fields.
#include "base/list.h"
#include "codec/value.h"

static int hex_value(char c) {
    c = ascii_lower(c);
    return c >= '0' && c <= '9' ? c - '0' : c >= 'a' && c <= 'f' ? c - 'a' + 10 : -1;
}

// Returns the text without its %XX escapes and with `plus` for each "+", or NULL.
static char *unescape(const decoder *d, text escaped, char plus) {
    char *plain = arena_allocate(d->arena, escaped.size + 1);
    if (!plain) {
        fail_memory(d->error);
        return NULL;
    }
    size_t size = 0, at = 0;
    for (; at < escaped.size; at++) {
        char c = escaped.data[at] == '+' ? plus : escaped.data[at];
        if (c == '%') {
            if (escaped.size - at < 3) break;
            int high = hex_value(escaped.data[at + 1]), low = hex_value(escaped.data[at + 2]);
            if (high < 0 || low < 0 || high + low == 0) break;
            c = (char)(high << 4 | low);
            at += 2;
        }
        plain[size++] = c;
    }
    plain[size] = '\0';
    if (at == escaped.size && text_valid_utf8((text){plain, size}) == size) return plain;
    fail_invalid(d->error, "\"%.*s\" in the URL is not percent-encoded UTF-8 without NULs",
                 TEXT_QUOTE(escaped));
    return NULL;
}

// Adds an unset value to a repeated field, and returns it or NULL.
static void *append_slot(const decoder *d, message *m, const message_field *field) {
    void **values = field_storage(m, field);
    size_t count = *field_count(m, field), size = field_value_size(field);
    // The capacity doubles whenever the count is a power of two. That holds only for a list that
    // was built here, so decode_query refuses to add to one that came from the body.
    if ((count & (count - 1)) == 0) {
        void *larger = arena_zeroed(d->arena, count ? count * 2 : 1, size);
        if (!larger) return NULL;
        *values = count ? memcpy(larger, *values, count * size) : larger;
    }
    ++*field_count(m, field);
    return (char *)*values + count * size;
}

// A message that is an element of a list, or is nested in one. `given` has a bit for each field
// that the query has set, since a field that was set to zero looks unset.
typedef struct {
    uint64_t given;
    message fields;
} list_element;

static uint64_t *given_fields(const message *m) {
    return &CONTAINER_OF(m, list_element, fields)->given;
}

static uint64_t field_bit(const message *m, const message_field *field) {
    return UINT64_C(1) << (field - m->descriptor->fields) % 64;
}

static bool is_inside_list(const location *at) {
    return at && (at->index != NO_INDEX || is_inside_list(at->parent));
}

// Returns where the next value for at->field goes, or NULL.
static void *open_slot(const decoder *d, location *at, message *m) {
    if (is_inside_list(at->parent)) *given_fields(m) |= field_bit(m, at->field);
    if (!field_is_repeated(at->field))
        return select_field(d, at, m) ? field_storage(m, at->field) : NULL;
    at->index = *field_count(m, at->field);
    void *slot = append_slot(d, m, at->field);
    if (!slot) fail_memory(d->error);
    return slot;
}

static message *open_message(const decoder *d, const location *at, message **slot) {
    if (*slot) return *slot;
    const message_type *type = at->field->descriptor;
    list_element *element =
        arena_zeroed(d->arena, 1, offsetof(list_element, fields) + type->sizeof_message);
    if (element)
        type->message_init(*slot = &element->fields);
    else
        fail_memory(d->error);
    return *slot;
}

static bool store_bool(const decoder *d, const location *at, text value, protobuf_c_boolean *slot) {
    *slot = !value.size || text_is_any_case(value, "true") || text_is(value, "1");
    return *slot || text_is_any_case(value, "false") || text_is(value, "0") ||
           fail_expected(d, at, "\"%.*s\"", TEXT_QUOTE(value));
}

static bool set_field(const decoder *d, location at, message *m, char *value);

// A pair stands for a message's x and y, or for its col and row if it starts with "cell:" or the
// message has no x.
static bool store_pair(const decoder *d, const location *at, char *value, message **slot) {
    text rest = text_of(value);
    const message_field *first = message_find_field(at->field->descriptor, text_of("x"));
    if (text_skip(&rest, "cell:") || !first)
        first = message_find_field(at->field->descriptor, text_of("col"));
    char *comma = strchr(value, ',');
    if (!first || !comma)
        return fail_at(d, at, "expected a pair such as 3.5,4.5 or cell:3,4, got \"%.64s\"", value);
    message *m = open_message(d, at, slot);
    *comma = '\0';
    return m && set_field(d, (location){at, first, NO_INDEX}, m, value + (rest.data - value)) &&
           set_field(d, (location){at, first + 1, NO_INDEX}, m, comma + 1);
}

static bool set_value(const decoder *d, location at, message *m, char *value) {
    bool is_scalar = !field_is_repeated(at.field) && at.field->type != PROTOBUF_C_TYPE_MESSAGE;
    if (is_scalar && field_is_set(m, at.field)) return fail_at(d, &at, "is given twice");
    void *slot = open_slot(d, &at, m);
    if (!slot) return false;
    if (at.field->type == PROTOBUF_C_TYPE_MESSAGE) return store_pair(d, &at, value, slot);
    if (at.field->type == PROTOBUF_C_TYPE_BOOL) return store_bool(d, &at, text_of(value), slot);
    return store_string(d, &at, value, slot);
}

// A list of numbers may be given at once, with commas.
static bool set_field(const decoder *d, location at, message *m, char *value) {
    bool splits = field_is_repeated(at.field) && at.field->type != PROTOBUF_C_TYPE_MESSAGE &&
                  at.field->type != PROTOBUF_C_TYPE_STRING;
    if (splits && !*value) return true;
    for (char *comma; splits && (comma = strchr(value, ',')); value = comma + 1) {
        *comma = '\0';
        if (!set_value(d, at, m, value)) return false;
    }
    return set_value(d, at, m, value);
}

// Whether the field `name` can be set in this list element without overwriting anything.
static bool can_take(const message *m, text name) {
    const message_field *field = message_find_field(m->descriptor, text_cut(&name, '.'));
    if (!field || field_is_repeated(field)) return true;
    const uint32_t *chosen = field_oneof_case(m, field);
    if (!(*given_fields(m) & field_bit(m, field))) return !chosen || !*chosen;
    return name.size && field->type == PROTOBUF_C_TYPE_MESSAGE &&
           can_take(*(message **)field_storage(m, field), name);
}

// Returns the message in which to set `name`. In a list that is the last element, or a new element
// if the last already has that field.
static message *open_inner(const decoder *d, location *at, message *m, text name) {
    size_t count = field_is_repeated(at->field) ? *field_count(m, at->field) : 0;
    message *last = count ? (*(message ***)field_storage(m, at->field))[count - 1] : NULL;
    if (last && can_take(last, name)) {
        at->index = count - 1;
        return last;
    }
    message **slot = open_slot(d, at, m);
    return slot ? open_message(d, at, slot) : NULL;
}

// Follows a name such as "origin.x" down from `m`.
static bool set_named(const decoder *d, const location *at, message *m, text name, char *value) {
    location here = {at, find_field(d, at, m->descriptor, text_cut(&name, '.')), NO_INDEX};
    if (!here.field) return false;
    if (!name.size) return set_field(d, here, m, value);
    if (here.field->type != PROTOBUF_C_TYPE_MESSAGE)
        return fail_at(d, &here, "has no field \"%.*s\"", TEXT_QUOTE(name));
    message *inner = open_inner(d, &here, m, name);
    return inner && set_named(d, &here, inner, name, value);
}

// Whether the body has filled a list that `name` leads to or through.
static bool reaches_filled_list(const message *m, text name) {
    const message_field *field = message_find_field(m->descriptor, text_cut(&name, '.'));
    if (!field) return false;
    if (field_is_repeated(field)) return *field_count(m, field) > 0;
    return field->type == PROTOBUF_C_TYPE_MESSAGE && field_is_present(m, field) &&
           reaches_filled_list(*(message **)field_storage(m, field), name);
}

bool decode_query(const decoder *d, message *m, text query) {
    for (text rest = query; rest.size;) {
        text pair = text_cut(&rest, '&'), name = text_cut(&pair, '=');
        if (reaches_filled_list(m, name))
            return fail_invalid(d->error, "%.*s: is given both in the body and in the URL",
                                TEXT_QUOTE(name));
    }
    while (query.size) {
        text pair = text_cut(&query, '&');
        if (!pair.size) continue;
        text name = text_cut(&pair, '=');
        char *value = unescape(d, pair, ' ');
        if (!value || !set_named(d, NULL, m, name, value)) return false;
    }
    return true;
}

bool decode_named(const decoder *d, message *m, text name, text value) {
    char *plain = unescape(d, value, '+');
    return plain && set_named(d, NULL, m, name, plain);
}

bool decode_path_variable(const decoder *d, message *m, text name, text value) {
    location at = {NULL, find_field(d, NULL, m->descriptor, name), NO_INDEX};
    char *plain = at.field ? unescape(d, value, '+') : NULL;
    if (!plain) return false;
    if (at.field->type == PROTOBUF_C_TYPE_STRING) {
        const char *given = *(char **)field_storage(m, at.field);
        if (*given && strcmp(given, plain) != 0)
            return fail_at(d, &at, "is \"%.64s\", but the URL's path says \"%.64s\"", given, plain);
    }
    return store_string(d, &at, plain, field_storage(m, at.field));
}
