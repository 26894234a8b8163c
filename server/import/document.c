#include "import/document.h"

#include <math.h>

#include "codec/codec.h"
#include "codec/number.h"

static const double LARGEST_NUMBER = 1e10;

static bool is_space(char c) {
    return c == ' ' || c == '\n' || c == '\r' || c == '\t';
}

text trim_space(text t) {
    while (t.size && is_space(*t.data)) t = (text){t.data + 1, t.size - 1};
    while (t.size && is_space(t.data[t.size - 1])) t.size--;
    return t;
}

bool is_document(text file) {
    file = trim_space(file);
    return file.size && (*file.data == '<' || *file.data == '{' || *file.data == '[');
}

static void quote_list(char *open, char *close) {
    if (!trim_space((text){open + 1, (size_t)(close - open - 1)}).size) return;
    *open = *close = '"';
    for (char *at = open; at < close; at++)
        if (is_space(*at)) *at = ' ';
}

// Turns the brackets of each flat list into quotes, which keeps every position.
static void quote_flat_lists(char *json, size_t size) {
    char *open = NULL;
    for (size_t i = 0; i < size; i++) {
        char c = json[i];
        if (c == ']' && open) quote_list(open, json + i);
        if (c == '[' || c == ']' || c == '{' || c == '"' || c == '\\')
            open = c == '[' ? json + i : NULL;
        if (c != '"') continue;
        for (i++; i < size && json[i] != '"'; i++) i += json[i] == '\\';
    }
}

static const cJSON *parse_json_document(importer *im, text file) {
    if (!check_utf8(im, file)) return NULL;
    file = trim_space(file);
    char *json = importer_allocate(im, file.size + 1, 1);
    if (!json) return NULL;
    memcpy(json, file.data, file.size);
    quote_flat_lists(json, file.size);
    failure error = {0};
    const cJSON *root = parse_json(&(decoder){&im->scratch, &error, .max_values = SIZE_MAX},
                                   (text){json, file.size});
    if (root) return root;
    if (error.code == CODE_RESOURCE_EXHAUSTED)
        importer_fail_memory(im);
    else if (!file.size || !strchr("]}", file.data[file.size - 1]))
        fail_invalid(im->error, "the file seems cut short: %s", error.message);
    else
        *im->error = error;
    return NULL;
}

// A byte order mark outranks an XML declaration, which text editors leave as it was.
bool read_text(importer *im, text *file, const cJSON **document) {
    const char *start = file->data;
    *document = NULL;
    if (!decode_text(im, file)) return false;
    if (!is_document(*file)) return true;
    text trimmed = trim_space(*file);
    *document = *trimmed.data == '<' ? parse_tmx(im, trimmed, file->data == start ? NULL : "UTF-8")
                                     : parse_json_document(im, *file);
    return *document;
}

const cJSON *member(const cJSON *object, const char *name) {
    EACH_ITEM(item, object) {
        if (item->string && strcmp(item->string, name) == 0)
            return cJSON_IsNull(item) ? NULL : item;
    }
    return NULL;
}

const char *member_string(const cJSON *object, const char *name) {
    const cJSON *node = member(object, name);
    return cJSON_IsString(node) ? node->valuestring : "";
}

bool node_number(const cJSON *node, double *value) {
    if (cJSON_IsString(node)) return read_double(trim_space(text_of(node->valuestring)), value);
    *value = node ? node->valuedouble : 0;
    return cJSON_IsNumber(node) && isfinite(*value);
}

bool node_is_true(const cJSON *node) {
    double number;
    if (node_number(node, &number)) return number == 1;
    return cJSON_IsTrue(node) ||
           (cJSON_IsString(node) && text_is_any_case(text_of(node->valuestring), "true"));
}

double member_number(importer *im, const cJSON *object, const char *name, double absent) {
    const cJSON *node = member(object, name);
    double value;
    if (!node) return absent;
    if (node_number(node, &value) && fabs(value) <= LARGEST_NUMBER) return value;
    fail_invalid(im->error, "its \"%s\" is not a number within %g of zero", name, LARGEST_NUMBER);
    return absent;
}

bool read_number_list(importer *im, text numbers, uint32_t *values, size_t count) {
    size_t found = 0;
    for (text rest = trim_space(numbers); rest.size; found++) {
        text item = trim_space(text_cut(&rest, ','));
        uint64_t value;
        if (!text_to_unsigned(item, &value) || value > UINT32_MAX)
            return fail_invalid(im->error, "cell %zu is \"%.*s\", not a whole number of 32 bits",
                                found, TEXT_QUOTE(item));
        if (found < count) values[found] = (uint32_t)value;
    }
    return found == count ||
           fail_invalid(im->error, "has %zu cells, but its size makes %zu", found, count);
}
