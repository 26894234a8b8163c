// Reference counts for objects that revisions and threads share.
#pragma once

#include "nav/memory.h"

#include <stdatomic.h>
#include <stdbool.h>

// The first member of a shared object. It is all zero in a constant, which is never counted.
typedef struct {
    atomic_uint references;
    void (*destroy)(void *object);
} counted;

static inline void counted_init(counted *head, void (*destroy)(void *)) {
    atomic_init(&head->references, 1);
    head->destroy = destroy;
}

// Only the head is initialised.
static inline void *counted_create(nav_memory *memory, size_t size, void (*destroy)(void *)) {
    counted *head = nav_alloc(memory, size);
    if (head) counted_init(head, destroy);
    return head;
}

static inline void *retain(const void *object) {
    counted *head = (counted *)object;
    if (head && head->destroy)
        atomic_fetch_add_explicit(&head->references, 1, memory_order_relaxed);
    return head;
}

static inline void release(const void *object) {
    counted *head = (counted *)object;
    if (head && head->destroy &&
        atomic_fetch_sub_explicit(&head->references, 1, memory_order_acq_rel) == 1)
        head->destroy(head);
}

// If not, the caller holds the only reference and may change the object.
static inline bool is_shared(const void *object) {
    return atomic_load_explicit(&((counted *)object)->references, memory_order_acquire) != 1;
}

// A place for an object that is made on first use, by whichever thread gets there first.
typedef _Atomic(const void *) lazy;

static inline const void *lazy_get(const lazy *slot) {
    return atomic_load_explicit((lazy *)slot, memory_order_acquire);
}

// Takes `made` over and returns the slot's object, which is another if a thread was quicker.
static inline const void *lazy_set(const lazy *slot, const void *made) {
    const void *present = NULL;
    if (!made || atomic_compare_exchange_strong((lazy *)slot, &present, made)) return made;
    release(made);
    return present;
}
