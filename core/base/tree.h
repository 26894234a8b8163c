// A persistent two-dimensional array of counted leaves, as a shallow tree of 4x4 nodes. Coordinates
// wrap at 4^depth. A copy shares every node, and a write copies the nodes on its path.
#pragma once

#include "base/counted.h"

#include <stdint.h>

enum { TREE_FANOUT = 16 };

typedef struct {
    counted head;
    uint64_t summary[5]; // what the tree's owner keeps about the leaves below
    bool written;        // a leaf below was written since the owner set `summary`
    void *children[TREE_FANOUT];
} tree_node;

typedef struct {
    void *root;
    int depth;
} tree;

static inline unsigned tree_branch(int32_t x, int32_t y, int level) {
    return ((uint32_t)y >> 2 * level & 3) << 2 | ((uint32_t)x >> 2 * level & 3);
}

// NULL where nothing was stored.
static inline void *tree_get(const tree *array, int32_t x, int32_t y) {
    void *item = array->root;
    for (int level = array->depth - 1; level >= 0 && item; level--)
        item = ((tree_node *)item)->children[tree_branch(x, y, level)];
    return item;
}

static inline tree tree_copy(const tree *array) {
    return (tree){retain(array->root), array->depth};
}

// An empty tree with at least `side` leaves each way.
tree nav_tree_create(int32_t side);

// The place of a leaf, in nodes that no other tree shares. NULL if memory runs out.
void **nav_tree_slot(nav_memory *memory, tree *array, int32_t x, int32_t y);

// Frees the nodes that are left empty after such a slot was cleared.
void nav_tree_prune(tree *array, int32_t x, int32_t y);

// Visits each place where two trees of one depth hold different leaves, skipping what they share.
// Either leaf may be NULL, so comparing with an empty tree visits all.
typedef void tree_visitor(void *context, const void *before, const void *after);
void nav_tree_compare(const tree *before, const tree *after, tree_visitor *visit, void *context);
