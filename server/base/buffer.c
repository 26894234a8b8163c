#include "base/buffer.h"

enum { MIN_CAPACITY = 512, MAX_KEPT_CAPACITY = 64 << 10 };

void buffer_free(buffer *b) {
    nav_free(b->data);
    *b = (buffer){.memory = b->memory};
}

void buffer_clear(buffer *b) {
    if (b->capacity > MAX_KEPT_CAPACITY) buffer_free(b);
    b->size = 0;
    b->failed = false;
}

char *buffer_grow(buffer *b, size_t size) {
    size_t capacity = b->size + size + MIN_CAPACITY;
    if (capacity < b->capacity + b->capacity / 2) capacity = b->capacity + b->capacity / 2;
    char *data = b->failed ? NULL : nav_realloc(b->memory, b->data, capacity);
    if (!data) {
        b->failed = true;
        return NULL;
    }
    b->data = data;
    b->capacity = capacity;
    return data + b->size;
}
