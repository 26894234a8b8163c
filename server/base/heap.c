// malloc keeps freed pages for its next use of them, which is of no help to another thread's arena
// or to a block that is larger than the holes. So large blocks are mapped one by one, and the holes
// are trimmed when the waste has grown and more memory is wanted.
#include "base/heap.h"

#include <malloc.h>
#include <stdatomic.h>
#include <uv.h>

// Shares of the limit, as divisors.
enum { MAPPED_SHARE = 128, CHECK_SHARE = 32, WASTE_SHARE = 16 };
enum { SMALLEST_MAPPED = 128 << 10, LARGEST_UNMAPPED = 16 << 20, LEAST_CHECKED = 1 << 20 };

// There is one, as there is one malloc.
static struct {
    nav_memory *memory;
    size_t limit;
    atomic_size_t unchecked;     // bytes allocated since resident memory was last read
    _Atomic int64_t least_waste; // since the last trim
} heap;

static int64_t resident_bytes(void) {
    size_t resident = 0;
    uv_resident_set_memory(&resident);
    return (int64_t)resident;
}

// `wanted` bytes are counted already, but not yet allocated.
static void trim_if_wasteful(size_t wanted) {
    int64_t limit = (int64_t)heap.limit, resident = resident_bytes();
    int64_t live = (int64_t)(nav_memory_used(heap.memory) - wanted), waste = resident - live;
    if (waste < heap.least_waste) heap.least_waste = waste;
    if (resident + (int64_t)wanted < limit / 2 || waste - heap.least_waste < limit / WASTE_SHARE)
        return;
    malloc_trim(0);
    heap.least_waste = resident_bytes() - live;
}

static void *allocate(void *context, size_t size) {
    size_t unchecked = atomic_fetch_add_explicit(&heap.unchecked, size, memory_order_relaxed);
    if (heap.memory && unchecked + size > heap.limit / CHECK_SHARE + LEAST_CHECKED) {
        atomic_store_explicit(&heap.unchecked, 0, memory_order_relaxed);
        trim_if_wasteful(size);
    }
    return nav_system_allocate(context, size);
}

// Left to itself, malloc also returns the pages of each field that is freed, and the next field
// then waits for fresh ones.
nav_memory *heap_create(size_t limit) {
    size_t share = limit ? limit / MAPPED_SHARE : LARGEST_UNMAPPED;
    if (share < SMALLEST_MAPPED) share = SMALLEST_MAPPED;
    if (share > LARGEST_UNMAPPED) share = LARGEST_UNMAPPED;
    mallopt(M_MMAP_THRESHOLD, (int)share);
    mallopt(M_TRIM_THRESHOLD, 2 * (int)share);
    if (!limit) return nav_memory_create(NULL);
    heap.limit = limit;
    heap.memory = nav_memory_create(&(nav_memory_def){.limit = limit, .allocate = allocate});
    return heap.memory;
}
