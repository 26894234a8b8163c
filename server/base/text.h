// Pieces of text that need not end in a NUL.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

typedef struct text {
    const char *data;
    size_t size;
} text;

// For "%.*s" in a message, which never quotes more than the start of what a user sent.
#define TEXT_QUOTE(t) (int)((t).size < 64 ? (t).size : 64), (t).size ? (t).data : ""

static inline text text_of(const char *string) {
    return (text){string, strlen(string)};
}

static inline bool text_is(text t, const char *string) {
    return strlen(string) == t.size && (!t.size || memcmp(t.data, string, t.size) == 0);
}

static inline char ascii_lower(char c) {
    return c >= 'A' && c <= 'Z' ? (char)(c + ('a' - 'A')) : c;
}

static inline char ascii_upper(char c) {
    return c >= 'a' && c <= 'z' ? (char)(c - ('a' - 'A')) : c;
}

bool text_is_any_case(text t, const char *string);

// Removes `prefix` from the start of `t`, if it is there.
bool text_skip(text *t, const char *prefix);

// Returns what is before the first `separator`, or all, and leaves in `rest` what is after it.
text text_cut(text *rest, char separator);

// Without the spaces, tabs and carriage returns at either end.
text text_trim(text t);

// Reads a whole text of decimal digits.
bool text_to_unsigned(text t, uint64_t *value);

// The length of the longest start of `t` that is well-formed UTF-8.
size_t text_valid_utf8(text t);

// Finds the known name that a mistyped one most likely meant. Set `typed`, pass each known name to
// name_guess_offer, then read `name`.
typedef struct name_guess {
    text typed;
    const char *name;
    size_t distance;
} name_guess;

void name_guess_offer(name_guess *best, const char *name);

// Whether the best name is near enough that the typed one is likely a slip, and not another word.
bool name_guess_is_close(const name_guess *best);
