#include "base/registry.h"

#include "base/bits.h"

#include <string.h>

enum { DEPTH = 4 }; // 65,536 buckets

typedef struct {
    counted head;
    size_t count;
    const record *entries[]; // sorted by id
} bucket;

static void destroy_bucket(void *object) {
    bucket *old = object;
    for (size_t i = 0; i < old->count; i++) release(old->entries[i]);
    nav_free(old);
}

void *nav_record_create(nav_memory *memory, size_t size, const char *id) {
    size_t id_size = strlen(id) + 1;
    record *entry = counted_create(memory, size + id_size, nav_free);
    if (entry) entry->id = memcpy((char *)entry + size, id, id_size);
    return entry;
}

const void *nav_registry_find(const registry *set, const char *id) {
    uint64_t hash = hash_text(id);
    const bucket *found = tree_get(&(tree){set->root, DEPTH}, (uint8_t)hash, (uint8_t)(hash >> 8));
    for (size_t i = 0; found && i < found->count; i++)
        if (strcmp(found->entries[i]->id, id) == 0) return found->entries[i];
    return NULL;
}

// The bucket in `slot`, unshared and with room for `extra` more.
static bucket *own_bucket(nav_memory *memory, void **slot, size_t extra) {
    bucket *old = *slot;
    if (old && !extra && !is_shared(old)) return old;
    size_t count = old ? old->count : 0;
    bucket *new =
        counted_create(memory, sizeof *new + (count + extra) * sizeof(record *), destroy_bucket);
    if (!new) return NULL;
    for (new->count = 0; new->count < count; new->count++)
        new->entries[new->count] = retain(old->entries[new->count]);
    release(old);
    return *slot = new;
}

// Returns the entry that it took out, if any.
static const record *swap_entry(bucket *own, const char *id, const record *entry) {
    size_t at = 0;
    while (at < own->count && strcmp(own->entries[at]->id, id) < 0) at++;
    bool present = at < own->count && strcmp(own->entries[at]->id, id) == 0;
    const record *old = present ? own->entries[at] : NULL;
    size_t after = own->count - at - present;
    memmove(own->entries + at + (entry != NULL), own->entries + at + present,
            after * sizeof(record *));
    if (entry) own->entries[at] = retain(entry);
    own->count = at + (entry != NULL) + after;
    return old;
}

bool nav_registry_put(nav_memory *memory, registry *set, const char *id, const void *entry) {
    if (!entry && !nav_registry_find(set, id)) return true;
    uint64_t hash = hash_text(id);
    int32_t x = (uint8_t)hash, y = (uint8_t)(hash >> 8);
    tree buckets = {set->root, DEPTH};
    void **slot = nav_tree_slot(memory, &buckets, x, y);
    bucket *own = slot ? own_bucket(memory, slot, entry != NULL) : NULL;
    set->root = buckets.root;
    if (!own) return false;
    const record *old = swap_entry(own, id, entry);
    if (entry) set->count++;
    if (old) set->count--;
    release(old);
    if (own->count) return true;
    release(own);
    *slot = NULL;
    nav_tree_prune(&buckets, x, y);
    set->root = buckets.root;
    return true;
}

typedef struct {
    void (*visit)(void *context, const void *entry);
    void *context;
    size_t count;
} listing;

static void list_bucket(void *context, const void *before, const void *after) {
    (void)before;
    listing *list = context;
    const bucket *found = after;
    list->count += found->count;
    for (size_t i = 0; i < found->count; i++) list->visit(list->context, found->entries[i]);
}

void nav_registry_each(const registry *set, void (*visit)(void *context, const void *entry),
                       void *context) {
    nav_tree_compare(&(tree){NULL, DEPTH}, &(tree){set->root, DEPTH}, list_bucket,
                     &(listing){visit, context, 0});
}

// A part is what lies under one node of the tree's third level.
size_t nav_registry_visit_some(const registry *set, registry_cursor *cursor,
                               void (*visit)(void *context, const void *entry), void *context) {
    enum { PARTS = TREE_FANOUT * TREE_FANOUT, ENOUGH = 128 };
    listing list = {visit, context, 0};
    const tree_node *root = set->root;
    for (; root && cursor->next_part < PARTS && list.count < ENOUGH; cursor->next_part++) {
        const tree_node *above = root->children[cursor->next_part / TREE_FANOUT];
        void *part = above ? above->children[cursor->next_part % TREE_FANOUT] : NULL;
        if (part)
            nav_tree_compare(&(tree){NULL, DEPTH - 2}, &(tree){part, DEPTH - 2}, list_bucket,
                             &list);
    }
    cursor->is_done = !root || cursor->next_part == PARTS;
    return list.count;
}
