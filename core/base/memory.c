#include "nav/memory.h"

#include "base/account.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

struct nav_memory {
    nav_memory_def def;
    atomic_size_t used; // for an account, one more while it is open
    nav_memory *whole;  // what an account takes its blocks from; NULL for any other
};

static _Thread_local nav_memory_gate *thread_gate;

// Stands before every block, so that freeing needs nothing but the block.
typedef struct {
    _Alignas(max_align_t) nav_memory *memory;
    size_t size; // with this header
} header;

// A bake is read at random, and with small pages most reads would also miss the page tables' cache.
static void ask_for_huge_pages(void *block, size_t size) {
#ifdef MADV_HUGEPAGE
    const uintptr_t page = 2 << 20;
    uintptr_t first = ((uintptr_t)block + page - 1) & -page,
              end = ((uintptr_t)block + size) & -page;
    if (first < end) (void)madvise((void *)first, end - first, MADV_HUGEPAGE);
#else
    (void)block, (void)size;
#endif
}

void *nav_system_allocate(void *context, size_t size) {
    (void)context;
    void *block = malloc(size);
    if (block) ask_for_huge_pages(block, size);
    return block;
}

static void system_release(void *context, void *block) {
    (void)context;
    free(block);
}

nav_memory *nav_memory_create(const nav_memory_def *def) {
    nav_memory_def chosen = def ? *def : (nav_memory_def){0};
    if (!chosen.limit) chosen.limit = SIZE_MAX / 2;
    if (!chosen.allocate) chosen.allocate = nav_system_allocate;
    if (!chosen.release) chosen.release = system_release;
    nav_memory *memory = chosen.allocate(chosen.context, sizeof *memory);
    if (!memory) return NULL;
    memory->def = chosen;
    memory->whole = NULL;
    atomic_init(&memory->used, 0);
    return memory;
}

void nav_memory_destroy(nav_memory *memory) {
    if (memory) memory->def.release(memory->def.context, memory);
}

size_t nav_memory_used(const nav_memory *memory) {
    return atomic_load_explicit(&memory->used, memory_order_relaxed);
}

// Never counts a refused request, even for a moment, so that it cannot make another one fail.
static bool reserve(nav_memory *memory, size_t size) {
    size_t used = nav_memory_used(memory);
    do {
        if (size > memory->def.limit - used) return false;
    } while (!atomic_compare_exchange_weak_explicit(&memory->used, &used, used + size,
                                                    memory_order_relaxed, memory_order_relaxed));
    return true;
}

nav_memory *nav_account_open(nav_memory *memory) {
    nav_memory *whole = memory->whole ? memory->whole : memory;
    nav_memory *account = nav_alloc(whole, sizeof *account);
    if (account) *account = (nav_memory){.used = 1, .whole = whole};
    return account;
}

static void release_block(nav_memory *whole, header *block) {
    atomic_fetch_sub_explicit(&whole->used, block->size, memory_order_relaxed);
    whole->def.release(whole->def.context, block);
}

static void credit(nav_memory *account, size_t size) {
    if (atomic_fetch_sub_explicit(&account->used, size, memory_order_acq_rel) == size)
        release_block(account->whole, (header *)account - 1);
}

void nav_account_close(nav_memory *account) {
    if (account) credit(account, 1);
}

nav_memory_gate *nav_memory_set_gate(nav_memory_gate *gate) {
    nav_memory_gate *before = thread_gate;
    thread_gate = gate;
    return before;
}

static bool passes_gate(const nav_memory *whole, const nav_memory *memory, size_t size) {
    nav_memory_gate *gate = thread_gate;
    if (!gate || gate->memory != whole) return true;
    size_t owned = memory->whole ? nav_memory_used(memory) + size : 0;
    return gate->allows(gate, nav_memory_used(whole) + size, owned);
}

void *nav_alloc(nav_memory *memory, size_t size) {
    nav_memory *whole = memory->whole ? memory->whole : memory;
    if (size > SIZE_MAX / 2) return NULL;
    size += sizeof(header);
    if (!passes_gate(whole, memory, size) || !reserve(whole, size)) return NULL;
    header *block = whole->def.allocate(whole->def.context, size);
    if (!block) {
        atomic_fetch_sub_explicit(&whole->used, size, memory_order_relaxed);
        return NULL;
    }
    if (memory->whole) atomic_fetch_add_explicit(&memory->used, size, memory_order_relaxed);
    *block = (header){memory, size};
    return block + 1;
}

void *nav_alloc_zeroed(nav_memory *memory, size_t count, size_t size) {
    if (__builtin_mul_overflow(count, size, &size)) return NULL;
    void *block = nav_alloc(memory, size);
    return block ? memset(block, 0, size) : NULL;
}

void *nav_realloc(nav_memory *memory, void *block, size_t size) {
    void *moved = nav_alloc(memory, size);
    if (!moved || !block) return moved;
    size_t held = ((header *)block - 1)->size - sizeof(header);
    memcpy(moved, block, held < size ? held : size);
    nav_free(block);
    return moved;
}

void nav_free(void *block) {
    if (!block) return;
    header *start = (header *)block - 1;
    nav_memory *memory = start->memory, *whole = memory->whole;
    size_t size = start->size;
    release_block(whole ? whole : memory, start);
    if (whole) credit(memory, size);
}
