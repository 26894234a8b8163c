// A growing run of bytes. Running out of memory sets `failed`, so that a writer can append
// freely and check once at the end.
#pragma once

#include <nav/memory.h>

#include "base/text.h"

typedef struct buffer {
    nav_memory *memory;
    char *data;
    size_t size, capacity;
    bool failed;
} buffer;

void buffer_free(buffer *b);

// Empties the buffer. It keeps a small allocation for reuse, and frees a large one.
void buffer_clear(buffer *b);

// The slow path of buffer_reserve.
char *buffer_grow(buffer *b, size_t size);

// Returns space for `size` more bytes, or NULL. The caller adds what it wrote to b->size.
static inline char *buffer_reserve(buffer *b, size_t size) {
    return size < b->capacity - b->size ? b->data + b->size : buffer_grow(b, size);
}

static inline void buffer_append(buffer *b, const void *data, size_t size) {
    char *space = size ? buffer_reserve(b, size) : NULL;
    if (!space) return;
    memcpy(space, data, size);
    b->size += size;
}

static inline void buffer_append_string(buffer *b, const char *string) {
    buffer_append(b, string, strlen(string));
}

static inline void buffer_append_char(buffer *b, char c) {
    buffer_append(b, &c, 1);
}

static inline text buffer_text(const buffer *b) {
    return (text){b->data ? b->data : "", b->size};
}
