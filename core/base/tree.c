#include "base/tree.h"

tree nav_tree_create(int32_t side) {
    tree array = {NULL, 1};
    while (1 << 2 * array.depth < side) array.depth++;
    return array;
}

static void destroy_node(void *object) {
    tree_node *node = object;
    for (int i = 0; i < TREE_FANOUT; i++) release(node->children[i]);
    nav_free(node);
}

static tree_node *own_node(nav_memory *memory, void **slot) {
    tree_node *old = *slot;
    if (old && !is_shared(old)) return old;
    tree_node *node = counted_create(memory, sizeof *node, destroy_node);
    if (!node) return NULL;
    for (int i = 0; i < TREE_FANOUT; i++) node->children[i] = old ? retain(old->children[i]) : NULL;
    release(old);
    return *slot = node;
}

void **nav_tree_slot(nav_memory *memory, tree *array, int32_t x, int32_t y) {
    void **slot = &array->root;
    for (int level = array->depth - 1; level >= 0; level--) {
        tree_node *node = own_node(memory, slot);
        if (!node) return NULL;
        node->written = true;
        slot = &node->children[tree_branch(x, y, level)];
    }
    return slot;
}

static void prune(void **slot, int32_t x, int32_t y, int level) {
    tree_node *node = *slot;
    if (level > 0) prune(&node->children[tree_branch(x, y, level)], x, y, level - 1);
    for (int i = 0; i < TREE_FANOUT; i++)
        if (node->children[i]) return;
    release(node);
    *slot = NULL;
}

void nav_tree_prune(tree *array, int32_t x, int32_t y) {
    prune(&array->root, x, y, array->depth - 1);
}

static void compare(const tree_node *before, const tree_node *after, int depth, tree_visitor *visit,
                    void *context) {
    for (int i = 0; i < TREE_FANOUT; i++) {
        const void *old = before ? before->children[i] : NULL;
        const void *new = after ? after->children[i] : NULL;
        if (old == new) continue;
        if (depth == 1)
            visit(context, old, new);
        else
            compare(old, new, depth - 1, visit, context);
    }
}

void nav_tree_compare(const tree *before, const tree *after, tree_visitor *visit, void *context) {
    if (before->root != after->root)
        compare(before->root, after->root, after->depth, visit, context);
}
