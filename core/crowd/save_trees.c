// Saves and loads the trees of a crowd, and what each agent remembers of its own.
#include "crowd/archive.h"

#include <float.h>

static void pass_mark(archive *file, nav_mark *mark) {
    PASS_UP_TO(file, mark->kind, NAV_MARK_NEAREST);
    PASS_UP_TO(file, mark->place.is_cell, 1);
    PASS(file, mark->place.cell);
    PASS(file, mark->place.point);
    PASS(file, mark->number);
    pass_text(file, &mark->name);
    pass_text(file, &mark->y_key);
    if (file->format >= 2) PASS(file, mark->range);
    if (!grid_floors(file->grid)) return;
    PASS_UP_TO(file, mark->place.has_height, 1);
    PASS(file, mark->place.height);
}

// Children that are read go in `spare`, which has room for NAV_MAX_NODES.
static void pass_node(archive *file, nav_node *node, uint32_t *spare, size_t *spare_used) {
    PASS_UP_TO(file, node->kind, NAV_NODE_FLEE);
    pass_text(file, &node->name);
    PASS_UP_TO(file, node->child_count, NAV_MAX_NODES - *spare_used);
    if (is_reading(file)) node->children = spare + *spare_used;
    *spare_used += node->child_count;
    if (node->child_count) pass(file, (void *)node->children, node->child_count * sizeof(uint32_t));
    pass_text(file, &node->key);
    PASS_UP_TO(file, node->comparison, NAV_GREATER_OR_EQUAL);
    PASS(file, node->value);
    pass_mark(file, &node->target);
    PASS(file, node->distance);
    PASS(file, node->seconds);
    pass_text(file, &node->field);
    PASS(file, node->group);
    pass_text(file, &node->event);
    PASS_UP_TO(file, node->wait, 1);
    if (file->format < 4) return;
    pass_text(file, &node->eye.profile);
    PASS_UP_TO(file, node->eye.has_height, 1);
    PASS(file, node->eye.height);
}

void nav_pass_tree(archive *file, const nav_behaviour **behaviour) {
    size_t count = *behaviour ? (*behaviour)->node_count : 0, used = 0;
    PASS_UP_TO(file, count, NAV_MAX_NODES);
    if (!count) return;
    uint32_t children[NAV_MAX_NODES] = {0};
    nav_node *nodes = is_reading(file) ? nav_alloc_zeroed(file->grid->memory, count, sizeof *nodes)
                                       : (nav_node *)(*behaviour)->nodes;
    file->out_of_memory |= !nodes;
    for (size_t i = 0; i < count && is_sound(file); i++)
        pass_node(file, &nodes[i], children, &used);
    if (!is_reading(file)) return;
    // In format 1 an emit ignored its target.
    for (size_t i = 0; file->format == 1 && nodes && i < count; i++)
        if (nodes[i].kind == NAV_NODE_EMIT) nodes[i].target.kind = NAV_MARK_NONE;
    nav_behaviour *compiled = NULL;
    if (is_sound(file))
        file->out_of_memory =
            nav_behaviour_compile(file->search, nodes, count, &compiled) == NAV_NO_MEMORY;
    if (!file->out_of_memory) require(file, compiled, "tree");
    *behaviour = compiled;
    nav_free(nodes);
}

void nav_pass_tree_state(archive *file, tree_state *state, const nav_behaviour *behaviour) {
    PASS(file, state->running);
    PASS(file, state->ordering_op);
    PASS_UP_TO(file, state->outcome, NAV_NODE_RUNNING);
    pass_float(file, &state->retry_delay, -FLT_MAX, FLT_MAX);
    PASS(file, state->waited);
    for (size_t i = 0; 64 * i < behaviour->op_count; i++) PASS(file, state->failed_walks[i]);
    PASS(file, state->emitted);
    pass(file, state->values, tree_value_count(behaviour) * sizeof(double));
    require(file, state->running == NO_OP || state->running < behaviour->op_count, "running node");
    require(file, state->ordering_op == NO_OP || state->ordering_op < behaviour->op_count,
            "walking node");
    require(file, !(state->emitted & ~bit_span(0, (int)behaviour->emit_count)), "event");
}
