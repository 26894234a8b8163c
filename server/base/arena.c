#include "base/arena.h"

enum { SMALLEST_BLOCK = 8 << 10, LARGEST_BLOCK = 1 << 20 };

typedef struct arena_block {
    struct arena_block *next;
} arena_block;

void arena_init(arena *a, nav_memory *memory, void *first, size_t first_size) {
    *a = (arena){.memory = memory, .next = first, .left = first_size};
}

void arena_free(arena *a) {
    for (arena_block *block = a->blocks, *next; block; block = next) {
        next = block->next;
        nav_free(block);
    }
    arena_init(a, a->memory, NULL, 0);
}

static char *add_block(arena *a, size_t size) {
    arena_block *block = nav_alloc(a->memory, sizeof *block + size);
    if (!block) return NULL;
    block->next = a->blocks;
    a->blocks = block;
    return (char *)(block + 1);
}

// Each new block is larger than the last. A large allocation gets a block to itself, so that the
// free end of the current block is not wasted.
void *arena_grow(arena *a, size_t size) {
    size_t block_size = a->used < LARGEST_BLOCK ? a->used + SMALLEST_BLOCK : LARGEST_BLOCK;
    if (size > block_size / 4) return add_block(a, size);
    char *block = add_block(a, block_size);
    if (!block) return NULL;
    a->next = block + size;
    a->left = block_size - size;
    return block;
}

void *arena_array(arena *a, size_t count, size_t size) {
    size_t total;
    return __builtin_mul_overflow(count, size, &total) ? NULL : arena_allocate(a, total);
}

void *arena_zeroed(arena *a, size_t count, size_t size) {
    void *items = arena_array(a, count, size);
    return items ? memset(items, 0, count * size) : NULL;
}

void *arena_copy(arena *a, const void *data, size_t size) {
    void *copy = arena_allocate(a, size);
    if (copy && size) memcpy(copy, data, size);
    return copy;
}

char *arena_string(arena *a, text t) {
    char *copy = arena_allocate(a, t.size + 1);
    if (!copy) return NULL;
    if (t.size) memcpy(copy, t.data, t.size);
    copy[t.size] = '\0';
    return copy;
}

void arena_adopt(arena *a, arena *other) {
    arena_block **last = &other->blocks;
    while (*last) last = &(*last)->next;
    *last = a->blocks;
    a->blocks = other->blocks;
    a->used += other->used;
    arena_init(other, other->memory, NULL, 0);
}
