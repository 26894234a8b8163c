#include "base/text.h"

bool text_is_any_case(text t, const char *string) {
    for (size_t i = 0; i < t.size; i++)
        if (!string[i] || ascii_lower(t.data[i]) != ascii_lower(string[i])) return false;
    return !string[t.size];
}

bool text_skip(text *t, const char *prefix) {
    size_t size = strlen(prefix);
    if (t->size < size || memcmp(t->data, prefix, size) != 0) return false;
    *t = (text){t->data + size, t->size - size};
    return true;
}

text text_cut(text *rest, char separator) {
    if (!rest->size) return *rest;
    const char *found = memchr(rest->data, separator, rest->size);
    text before = {rest->data, found ? (size_t)(found - rest->data) : rest->size};
    size_t used = before.size + (found != NULL);
    *rest = (text){rest->data + used, rest->size - used};
    return before;
}

static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\r';
}

text text_trim(text t) {
    while (t.size && is_blank(t.data[0])) t = (text){t.data + 1, t.size - 1};
    while (t.size && is_blank(t.data[t.size - 1])) t.size--;
    return t;
}

bool text_to_unsigned(text t, uint64_t *value) {
    uint64_t sum = 0;
    for (size_t i = 0; i < t.size; i++) {
        unsigned digit = (unsigned)(t.data[i] - '0');
        if (digit > 9 || __builtin_mul_overflow(sum, 10, &sum) ||
            __builtin_add_overflow(sum, digit, &sum))
            return false;
    }
    *value = sum;
    return t.size > 0;
}

// The length of the character of several bytes at `at`, or 0 if there is none.
static size_t utf8_sequence(const uint8_t *at, size_t available) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t size = at[0] >= 0xf0 ? 4 : at[0] >= 0xe0 ? 3 : 2;
    if (at[0] < 0xc0 || at[0] > 0xf4 || size > available) return 0;
    uint32_t code = at[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((at[i] & 0xc0) != 0x80) return 0;
        code = code << 6 | (at[i] & 0x3fU);
    }
    bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
    return code < least[size] || code > 0x10ffff || is_surrogate ? 0 : size;
}

size_t text_valid_utf8(text t) {
    const uint8_t *bytes = (const uint8_t *)t.data;
    size_t at = 0;
    while (at < t.size) {
        size_t size = bytes[at] < 0x80 ? 1 : utf8_sequence(bytes + at, t.size - at);
        if (!size) break;
        at += size;
    }
    return at;
}

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

// Levenshtein's distance, blind to letter case, over the start of `typed`.
static size_t edit_distance(text typed, const char *name) {
    size_t row[65], size = smaller(typed.size, 64);
    for (size_t i = 0; i <= size; i++) row[i] = i;
    for (; *name; name++) {
        size_t diagonal = row[0]++;
        for (size_t i = 1; i <= size; i++) {
            size_t replace = diagonal + (ascii_lower(typed.data[i - 1]) != ascii_lower(*name));
            diagonal = row[i];
            row[i] = smaller(replace, smaller(row[i], row[i - 1]) + 1);
        }
    }
    return row[size];
}

// Each typo counts 2. A name that was only cut short counts 3: between one typo and two.
void name_guess_offer(name_guess *best, const char *name) {
    size_t distance = 2 * edit_distance(best->typed, name);
    if (best->typed.size >= 3 && strncmp(name, best->typed.data, best->typed.size) == 0)
        distance = smaller(distance, 3);
    if (best->name && distance >= best->distance) return;
    best->name = name;
    best->distance = distance;
}

bool name_guess_is_close(const name_guess *best) {
    size_t typos = best->distance / 2, size = best->typed.size;
    return best->name && typos < size && (typos <= 2 || typos <= size / 3);
}
