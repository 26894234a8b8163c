// JSON to messages. A first pass refuses what cJSON would let through or spend too much on; cJSON
// then builds its tree in the arena, and one walk of that tree fills the message.
#include <cjson/cJSON.h>

#include "codec/value.h"

// cJSON's hooks are global and take no context.
static _Thread_local struct {
    arena *arena;
    bool is_out_of_memory;
} parse_state;

static void *allocate_node(size_t size) {
    void *node = arena_allocate(parse_state.arena, size);
    parse_state.is_out_of_memory |= !node;
    return node;
}

static void free_nothing(void *node) {
    (void)node;
}

void codec_init(void) {
    cJSON_InitHooks(&(cJSON_Hooks){allocate_node, free_nothing});
}

// NaN and Infinity are not JSON, but some writers, such as Python's, emit them without quotes.
static bool is_not_finite(text value) {
    text_skip(&value, "-");
    return text_skip(&value, "NaN") || text_skip(&value, "Infinity");
}

// The name of the last member that begins before `at`, or nothing.
static text name_before(text json, size_t at) {
    const char *colon = memrchr(json.data, ':', at);
    const char *close = colon ? memrchr(json.data, '"', (size_t)(colon - json.data)) : NULL;
    const char *open = close ? memrchr(json.data, '"', (size_t)(close - json.data)) : NULL;
    return open ? (text){open + 1, (size_t)(close - open - 1)} : (text){0};
}

static bool fail_syntax(const decoder *d, text json, size_t at, const char *problem) {
    text rest = {json.data + at, json.size - at < 20 ? json.size - at : 20};
    text name = is_not_finite(rest) ? name_before(json, at) : (text){0};
    if (name.size)
        return fail_invalid(d->error,
                            "invalid JSON at byte %zu: \"%.*s\" must be finite, near '%.*s'", at,
                            TEXT_QUOTE(name), TEXT_QUOTE(rest));
    return fail_invalid(d->error, "invalid JSON at byte %zu: %s, near '%.*s'", at, problem,
                        TEXT_QUOTE(rest));
}

static bool is_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

static size_t skip_range(text json, size_t at, char lowest, char highest) {
    while (at < json.size && json.data[at] >= lowest && json.data[at] <= highest) at++;
    return at;
}

// cJSON ends a string at \u0000, and reads bad hexadecimal digits as that too.
static bool is_usable_unicode_escape(text digits) {
    if (digits.size < 4) return false;
    for (int i = 0; i < 4; i++) {
        char c = ascii_lower(digits.data[i]);
        if ((c < '0' || c > '9') && (c < 'a' || c > 'f')) return false;
    }
    return !text_skip(&digits, "0000");
}

// Moves `at` from a string's opening quote to its closing one.
static bool check_string(const decoder *d, text json, size_t *at) {
    for (size_t i = *at + 1; i < json.size; i++) {
        char c = json.data[i];
        if (c == '"') {
            *at = i;
            return true;
        }
        if ((unsigned char)c < ' ') return fail_syntax(d, json, i, "a control character");
        if (c != '\\') continue;
        i++; // to the escaped character
        if (i == json.size || json.data[i] != 'u') continue;
        if (!is_usable_unicode_escape((text){json.data + i + 1, json.size - i - 1}))
            return fail_syntax(d, json, i - 1, "\\u needs four hexadecimal digits, not all zero");
    }
    return fail_syntax(d, json, *at, "a string is not closed");
}

// Moves `at` from a number's first character to its last. cJSON would take 01, 1. and -.5.
static bool check_number(const decoder *d, text json, size_t *at) {
    size_t first = *at + (json.data[*at] == '-'), end = skip_range(json, first, '0', '9');
    bool is_valid = end > first && (json.data[first] != '0' || end == first + 1);
    if (is_valid && end < json.size && json.data[end] == '.') {
        first = end + 1;
        end = skip_range(json, first, '0', '9');
        is_valid = end > first;
    }
    if (!is_valid) return fail_syntax(d, json, *at, "a malformed number");
    if (end + 1 < json.size && ascii_lower(json.data[end]) == 'e') {
        end++;
        if (json.data[end] == '+' || json.data[end] == '-') end++;
        end = skip_range(json, end, '0', '9');
    }
    *at = end - 1;
    return true;
}

static bool check_text(const decoder *d, text json, bool *is_closed) {
    size_t valid = text_valid_utf8(json), values = 1;
    if (valid < json.size) return fail_syntax(d, json, valid, "it is not UTF-8");
    int depth = 0;
    for (size_t at = 0; at < json.size; at++) {
        char c = json.data[at];
        if (c == '"') {
            if (!check_string(d, json, &at)) return false;
        } else if (c == '-' || (c >= '0' && c <= '9')) {
            if (!check_number(d, json, &at)) return false;
        } else if (c == ',' || c == '[' || c == '{') {
            if (++values > d->max_values) return fail_too_many_values(d);
            if (c != ',' && ++depth > nesting_limit(d))
                return fail_invalid(d->error, "the JSON nests more than %d deep", nesting_limit(d));
        } else if (c == ']' || c == '}') {
            if (--depth < 0) return fail_syntax(d, json, at, "nothing is open");
        } else if ((unsigned char)c < ' ' && !is_space(c)) {
            return fail_syntax(d, json, at, "a control character");
        }
    }
    *is_closed = depth == 0;
    return true;
}

static cJSON *parse(const decoder *d, text json, bool is_closed) {
    parse_state.arena = d->arena;
    parse_state.is_out_of_memory = false;
    // The position comes from here, because cJSON_GetErrorPtr is shared by all threads.
    const char *end = json.data;
    cJSON *root = cJSON_ParseWithLengthOpts(json.data, json.size, &end, false);
    size_t at = (size_t)(end - json.data);
    while (root && at < json.size && is_space(json.data[at])) at++;
    if (root && at == json.size) return root;
    if (parse_state.is_out_of_memory)
        fail_memory(d->error);
    else if (!root && !is_closed && at + 1 >= json.size)
        fail_syntax(d, json, at, "it ends inside a list or an object");
    else
        fail_syntax(d, json, at, root ? "text after the value" : "a syntax error");
    return NULL;
}

static const char *describe(const cJSON *node) {
    switch (node->type) {
    case cJSON_False: return "false";
    case cJSON_True: return "true";
    case cJSON_Number: return "a number";
    case cJSON_String: return "a string";
    case cJSON_Array: return "a list";
    case cJSON_Object: return "an object";
    default: return "null";
    }
}

static message *read_object(const decoder *d, const location *at, const message_type *type,
                            const cJSON *object);

static bool read_value(const decoder *d, const location *at, const cJSON *node, void *slot) {
    if (at->field->type == PROTOBUF_C_TYPE_MESSAGE) {
        if (node->type == cJSON_Object) {
            message *inner = read_object(d, at, at->field->descriptor, node);
            *(message **)slot = inner;
            return inner != NULL;
        }
    } else if (at->field->type == PROTOBUF_C_TYPE_BOOL) {
        *(protobuf_c_boolean *)slot = node->type == cJSON_True;
        if (node->type == cJSON_True || node->type == cJSON_False) return true;
    } else if (node->type == cJSON_Number) {
        return store_number(d, at, node->valuedouble, slot);
    } else if (node->type == cJSON_String) {
        return store_string(d, at, node->valuestring, slot);
    }
    return fail_expected(d, at, "%s", describe(node));
}

static bool read_list(const decoder *d, location at, message *m, const cJSON *array) {
    if (array->type != cJSON_Array)
        return fail_at(d, &at, "expected a list, got %s", describe(array));
    size_t count = 0, size = field_value_size(at.field);
    for (const cJSON *item = array->child; item; item = item->next) count++;
    char *values = arena_array(d->arena, count, size);
    if (!values) return fail_memory(d->error);
    *(void **)field_storage(m, at.field) = values;
    *field_count(m, at.field) = count;
    at.index = 0;
    for (const cJSON *item = array->child; item; item = item->next, at.index++)
        if (!read_value(d, &at, item, values + at.index * size)) return false;
    return true;
}

static bool read_members(const decoder *d, const location *at, message *m, const cJSON *object) {
    bool seen[m->descriptor->n_fields + 1];
    memset(seen, 0, sizeof seen);
    for (const cJSON *member = object->child; member; member = member->next) {
        location here = {at, find_field(d, at, m->descriptor, text_of(member->string)), NO_INDEX};
        if (!here.field) return false;
        if (seen[here.field - m->descriptor->fields]) return fail_at(d, &here, "is given twice");
        seen[here.field - m->descriptor->fields] = true;
        if (member->type == cJSON_NULL) continue;
        bool ok = field_is_repeated(here.field)
                      ? read_list(d, here, m, member)
                      : select_field(d, &here, m) &&
                            read_value(d, &here, member, field_storage(m, here.field));
        if (!ok) return false;
    }
    return true;
}

static message *read_object(const decoder *d, const location *at, const message_type *type,
                            const cJSON *object) {
    message *m = message_create(d->arena, type);
    if (!m) fail_memory(d->error);
    return m && read_members(d, at, m, object) ? m : NULL;
}

const cJSON *parse_json(const decoder *d, text json) {
    bool is_closed = false;
    return check_text(d, json, &is_closed) ? parse(d, json, is_closed) : NULL;
}

message *decode_json(const decoder *d, const message_type *type, text json) {
    static const cJSON empty = {.type = cJSON_Object};
    const cJSON *root = json.size ? parse_json(d, json) : &empty;
    if (!root) return NULL;
    if (root->type == cJSON_Object) return read_object(d, NULL, type, root);
    fail_invalid(d->error, "the body must be a JSON object, not %s", describe(root));
    return NULL;
}
