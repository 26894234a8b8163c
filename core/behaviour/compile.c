// Checks a tree's nodes, copies them into one block, and lays them out in depth-first order.
#include "base/input.h"
#include "behaviour/behaviour.h"

#include <float.h>

typedef struct {
    nav_search *search;
    nav_behaviour *made;
    bool used[NAV_MAX_NODES], open[NAV_MAX_NODES]; // `open`: it is on the way from the root
} compiler;

nav_result nav_check_name(nav_search *search, const char *field, const char *name) {
    size_t length = name ? strlen(name) : 0;
    if (length >= 1 && length <= NAV_MAX_NAME_BYTES) return NAV_OK;
    return nav_fail(search, NAV_INVALID, "%s has %zu bytes; it must have from 1 to %d", field,
                    length, NAV_MAX_NAME_BYTES);
}

nav_result nav_check_followed(nav_search *search, const char *field, uint32_t group) {
    if (!field == !group)
        return nav_fail(search, NAV_INVALID, "field and group are both %s; give one",
                        field ? "set" : "missing");
    if (field) return nav_check_name(search, "field", field);
    if (!(group & (group - 1))) return NAV_OK;
    return nav_fail(search, NAV_INVALID, "group is %u; it must be a mask of one bit", group);
}

static nav_result check_mark(nav_search *search, const nav_mark *mark) {
    switch (mark->kind) {
    case NAV_MARK_PLACE: return nav_check_place(search, "target.at", mark->place);
    case NAV_MARK_TARGET: return nav_check_id(search, "target.id", mark->name);
    case NAV_MARK_GROUP:
        return nav_check_range(search, "target.group", mark->number, 1, UINT32_MAX);
    case NAV_MARK_AGENT: return NAV_OK;
    case NAV_MARK_AGENT_KEY: return nav_check_name(search, "target.agentKey", mark->name);
    case NAV_MARK_POINT_KEYS:
        TRY(nav_check_name(search, "target.xKey", mark->name));
        return nav_check_name(search, "target.yKey", mark->y_key);
    case NAV_MARK_NEAREST:
        TRY(nav_check_range(search, "target.nearestOfTeams", mark->number, 1, UINT32_MAX));
        return check_not_negative(search, "target.range", mark->range);
    default: return nav_fail(search, NAV_INVALID, "target is missing");
    }
}

static nav_result check_eye(nav_search *search, const nav_eye *eye) {
    if (eye->profile && *eye->profile) TRY(nav_check_id(search, "sightProfile", eye->profile));
    return eye->has_height ? nav_check_range(search, "eyeHeight", eye->height, 0, NAV_MAX_HEIGHT)
                           : NAV_OK;
}

static nav_result check_members(nav_search *search, const nav_node *node) {
    TRY(check_eye(search, &node->eye));
    switch (node->kind) {
    case NAV_NODE_COMPARE:
    case NAV_NODE_SET:
        TRY(nav_check_name(search, "key", node->key));
        TRY(nav_check_range(search, "comparison", node->comparison, 0, NAV_GREATER_OR_EQUAL));
        return nav_check_range(search, "value", node->value, -DBL_MAX, DBL_MAX);
    case NAV_NODE_WITHIN:
    case NAV_NODE_IN_SIGHT:
    case NAV_NODE_REACHABLE:
    case NAV_NODE_MOVE_TO:
    case NAV_NODE_CHASE:
    case NAV_NODE_FLEE:
        TRY(check_mark(search, &node->target));
        return check_not_negative(search, "distance", node->distance);
    case NAV_NODE_WAIT: return check_not_negative(search, "seconds", node->seconds);
    case NAV_NODE_FOLLOW: return nav_check_followed(search, node->field, node->group);
    case NAV_NODE_EMIT:
        if (node->target.kind) TRY(check_mark(search, &node->target));
        return nav_check_name(search, "event", node->event);
    case NAV_NODE_CALLBACK:
        if (!node->callback) return nav_fail(search, NAV_INVALID, "callback is missing");
        return node->key ? nav_check_name(search, "key", node->key) : NAV_OK;
    default: return NAV_OK;
    }
}

static nav_result check_node(nav_search *search, const nav_node *node, size_t count) {
    if (node->kind < NAV_NODE_SELECTOR || node->kind > NAV_NODE_FLEE)
        return nav_fail(search, NAV_INVALID, "kind is %d, which is no node", (int)node->kind);
    if (node->name) TRY(nav_check_name(search, "name", node->name));
    bool is_branch = node->kind <= NAV_NODE_INVERT;
    TRY(nav_check_count(search, "children", node->child_count, is_branch,
                        node->kind < NAV_NODE_INVERT ? NAV_MAX_NODES : is_branch));
    for (size_t i = 0; i < node->child_count; i++)
        if (node->children[i] >= count)
            return nav_fail(search, NAV_INVALID, "children[%zu] is %u; there are only %zu nodes", i,
                            node->children[i], count);
    return check_members(search, node);
}

// Puts a node's index and name before the error's text.
static nav_result blame_node(nav_search *search, const nav_node *nodes, size_t index,
                             const char *joint) {
    char cause[sizeof search->error];
    memcpy(cause, search->error, sizeof cause);
    if (!nodes[index].name)
        return nav_fail(search, NAV_INVALID, "nodes[%zu]%s%s", index, joint, cause);
    return nav_fail(search, NAV_INVALID, "nodes[%zu] (\"%.*s\")%s%s", index, NAV_MAX_NAME_BYTES,
                    nodes[index].name, joint, cause);
}

// Copying

enum { NODE_TEXTS = 7 };

static const char **node_text(nav_node *node, int which) {
    const char **texts[NODE_TEXTS] = {&node->name,       &node->key,         &node->field,
                                      &node->event,      &node->target.name, &node->target.y_key,
                                      &node->eye.profile};
    return texts[which];
}

static size_t extra_bytes(nav_node node) {
    size_t size = node.child_count * sizeof *node.children;
    for (int i = 0; i < NODE_TEXTS; i++)
        if (*node_text(&node, i)) size += strlen(*node_text(&node, i)) + 1;
    return (size + 3) & ~(size_t)3;
}

static void *append(char **end, const void *bytes, size_t size) {
    *end += size;
    return size ? memcpy(*end - size, bytes, size) : NULL;
}

static void move_extras(nav_node *node, char *end) {
    node->children = append(&end, node->children, node->child_count * sizeof *node->children);
    for (int i = 0; i < NODE_TEXTS; i++) {
        const char **text = node_text(node, i);
        if (*text) *text = append(&end, *text, strlen(*text) + 1);
    }
}

static nav_behaviour *copy_nodes(nav_memory *memory, const nav_node *nodes, size_t count) {
    size_t size = sizeof(nav_behaviour) + count * sizeof *nodes;
    for (size_t i = 0; i < count; i++) size += extra_bytes(nodes[i]);
    nav_behaviour *made = nav_alloc_zeroed(memory, 1, size);
    if (!made) return NULL;
    counted_init(&made->head, nav_free);
    made->node_count = count;
    char *end = (char *)&made->nodes[count];
    for (size_t i = 0; i < count; end += extra_bytes(nodes[i++])) {
        made->nodes[i] = nodes[i];
        move_extras(&made->nodes[i], end);
    }
    return made;
}

// Laying out

static nav_result too_many(nav_search *search, int limit, const char *what) {
    return nav_fail(search, NAV_INVALID, "takes the tree past its limit of %d %s", limit, what);
}

static nav_result add_key(compiler *state, const char *key, uint8_t *slot) {
    nav_behaviour *made = state->made;
    if (nav_behaviour_key(made, key) < 0) {
        if (made->key_count == NAV_MAX_KEYS) return too_many(state->search, NAV_MAX_KEYS, "keys");
        made->keys[made->key_count++] = key;
    }
    *slot = (uint8_t)nav_behaviour_key(made, key);
    return NAV_OK;
}

static nav_result give_slots(compiler *state, tree_op *op) {
    nav_behaviour *made = state->made;
    const nav_mark *mark = &op->node->target;
    if (op->node->key) TRY(add_key(state, op->node->key, &op->slot));
    if (mark->kind >= NAV_MARK_AGENT_KEY && mark->name)
        TRY(add_key(state, mark->name, &op->x_slot));
    if (mark->kind == NAV_MARK_POINT_KEYS && mark->y_key)
        TRY(add_key(state, mark->y_key, &op->y_slot));
    made->has_callbacks |= op->kind == NAV_NODE_CALLBACK;
    made->asks_groups |= op->kind == NAV_NODE_FOLLOW || mark->kind == NAV_MARK_GROUP;
    if (mark->kind == NAV_MARK_NEAREST) made->asked_teams |= mark->number;
    made->asks_reach |= op->kind == NAV_NODE_REACHABLE || op->kind == NAV_NODE_MOVE_TO ||
                        op->kind == NAV_NODE_CHASE;
    if (op->kind != NAV_NODE_EMIT) return NAV_OK;
    if (made->emit_count == NAV_MAX_EMITS) return too_many(state->search, NAV_MAX_EMITS, "emits");
    if (mark->kind) made->targeted_emits |= bit((int)made->emit_count);
    op->slot = (uint8_t)made->emit_count;
    made->events[made->emit_count++] = op->node->event;
    return NAV_OK;
}

static nav_result add_op(compiler *state, size_t index, int depth) {
    nav_behaviour *made = state->made;
    if (state->open[index])
        return nav_fail(state->search, NAV_INVALID, "is its own descendant, which makes a cycle");
    if (depth > NAV_MAX_DEPTH) return too_many(state->search, NAV_MAX_DEPTH, "levels of depth");
    if (made->op_count == NAV_MAX_NODES) return too_many(state->search, NAV_MAX_NODES, "nodes");
    tree_op *op = &made->ops[made->op_count++];
    *op = (tree_op){.kind = (uint8_t)made->nodes[index].kind, .node = &made->nodes[index]};
    return give_slots(state, op);
}

static nav_result lay_out(compiler *state, size_t index, int depth) {
    nav_behaviour *made = state->made;
    size_t first = made->op_count;
    if (add_op(state, index, depth)) return blame_node(state->search, made->nodes, index, " ");
    state->used[index] = state->open[index] = true;
    for (size_t i = 0; i < made->nodes[index].child_count; i++)
        TRY(lay_out(state, made->nodes[index].children[i], depth + 1));
    state->open[index] = false;
    made->ops[first].end = (uint16_t)made->op_count;
    return NAV_OK;
}

static nav_result lay_out_all(nav_search *search, nav_behaviour *made) {
    compiler state = {.search = search, .made = made};
    TRY(lay_out(&state, 0, 1));
    for (size_t i = 0; i < made->node_count; i++) {
        if (state.used[i]) continue;
        nav_fail(search, NAV_INVALID, "is not under the root, which is nodes[0]");
        return blame_node(search, made->nodes, i, " ");
    }
    return NAV_OK;
}

nav_result nav_behaviour_compile(nav_search *search, const nav_node *nodes, size_t count,
                                 nav_behaviour **compiled) {
    TRY(nav_check_count(search, "nodes", count, 1, NAV_MAX_NODES));
    for (size_t i = 0; i < count; i++)
        if (check_node(search, &nodes[i], count)) return blame_node(search, nodes, i, ".");
    nav_behaviour *made = copy_nodes(search->memory, nodes, count);
    if (!made) return nav_fail(search, NAV_NO_MEMORY, "there is not enough memory");
    nav_result result = lay_out_all(search, made);
    if (result == NAV_OK)
        *compiled = made;
    else
        release(made);
    return result;
}

nav_behaviour *nav_behaviour_retain(const nav_behaviour *behaviour) {
    return retain(behaviour);
}

void nav_behaviour_release(const nav_behaviour *behaviour) {
    release(behaviour);
}

const nav_node *nav_behaviour_nodes(const nav_behaviour *behaviour, size_t *count) {
    *count = behaviour->node_count;
    return behaviour->nodes;
}

int nav_behaviour_key(const nav_behaviour *behaviour, const char *key) {
    for (size_t i = 0; i < behaviour->key_count; i++)
        if (!strcmp(behaviour->keys[i], key)) return (int)i;
    return -1;
}
