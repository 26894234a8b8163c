// A persistent set of counted records with text ids: a tree of buckets, addressed by hash.
#pragma once

#include "base/tree.h"

// The first member of whatever a registry holds.
typedef struct {
    counted head;
    const char *id;
} record;

// Zeroed, it is empty.
typedef struct {
    void *root;
    size_t count;
} registry;

static inline registry registry_copy(const registry *set) {
    return (registry){retain(set->root), set->count};
}

static inline void registry_clear(registry *set) {
    release(set->root);
    *set = (registry){0};
}

// A record of `size` bytes with a copy of `id`. Nothing else in it is initialised.
void *nav_record_create(nav_memory *memory, size_t size, const char *id);

const void *nav_registry_find(const registry *set, const char *id);

// Retains `entry` under `id`, or with NULL removes that id. False if memory runs out, which
// removing from a registry that was never copied cannot cause.
bool nav_registry_put(nav_memory *memory, registry *set, const char *id, const void *entry);

// In an order that depends on the ids alone.
void nav_registry_each(const registry *set, void (*visit)(void *context, const void *entry),
                       void *context);

// Zeroed, it is at the start.
typedef struct {
    unsigned next_part;
    bool is_done;
} registry_cursor;

// Goes on in the same order for a few hundred entries. Between calls, entries that were visited may
// be removed. Returns how many it visited.
size_t nav_registry_visit_some(const registry *set, registry_cursor *cursor,
                               void (*visit)(void *context, const void *entry), void *context);
