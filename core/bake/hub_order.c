#include "bake/hub_order.h"

enum {
    NODES_PER_SUBGOAL = 8, // a sample takes trees until it is this large
    RESAMPLE_SHARE = 8,    // and is used until one node in this many is left
};

// A prime above any count of subgoals, so that stepping by it meets each of them once.
static const uint64_t ROOT_STRIDE = 2654435761;

typedef void stage(nav_search *search, hub_order *order);
static stage clear_candidate, choose_hub;

static size_t subgoal_count(const hub_order *order) {
    return order->searcher->graph->vertices.count;
}

// What a node adds to the score of its subgoal. Those next to a root have large subtrees by chance,
// so it grows more slowly than the weight.
static uint64_t worth(uint32_t weight) {
    return (uint64_t)(16 * sqrtf((float)weight));
}

static void go_on(hub_order *order, stage *next) {
    order->next = next;
    order->done = 0;
}

// Takes out one node of the subtrees that the chosen hub covers.
static void remove_covered(nav_search *search, hub_order *order) {
    if (!order->covered.count) {
        go_on(order, choose_hub);
        return;
    }
    sample_node *node = &order->nodes[order->covered.items[--order->covered.count]];
    order->candidates[node->subgoal].score -= worth(node->weight);
    node->weight = 0;
    for (uint32_t child = node->first_child; child; child = order->nodes[child].next_sibling)
        if (order->nodes[child].weight) ARRAY_PUSH(&search->scratch, &order->covered, child);
}

// Lightens the ancestors of the hub's node in one tree. `done` is that node.
static void cover_node(nav_search *search, hub_order *order) {
    uint32_t number = (uint32_t)order->done, weight = order->nodes[number].weight;
    order->done = order->nodes[number].twin;
    if (!order->done) go_on(order, remove_covered);
    if (!weight) return;
    order->uncovered -= weight;
    ARRAY_PUSH(&search->scratch, &order->covered, number);
    while ((number = order->nodes[number].parent)) {
        sample_node *ancestor = &order->nodes[number];
        order->candidates[ancestor->subgoal].score -=
            worth(ancestor->weight) - worth(ancestor->weight - weight);
        ancestor->weight -= weight;
        spend(search, 3);
    }
}

static void queue_candidate(nav_search *search, hub_order *order, uint32_t subgoal) {
    uint64_t score = order->candidates[subgoal].score;
    if (score) heap_push(&search->scratch, &order->best, (heap_entry){~score, subgoal});
}

static void choose_hub(nav_search *search, hub_order *order) {
    if (order->uncovered <= order->resample_below) {
        go_on(order, clear_candidate);
        return;
    }
    heap_entry top = heap_pop(&order->best);
    uint32_t subgoal = (uint32_t)top.value;
    spend(search, 40);
    if (~top.key != order->candidates[subgoal].score) {
        queue_candidate(search, order, subgoal);
        return;
    }
    order->chosen = subgoal;
    order->next = cover_node;
    order->done = order->candidates[subgoal].last_node;
}

static void queue_candidates(nav_search *search, hub_order *order) {
    queue_candidate(search, order, (uint32_t)order->done++);
    if (order->done == subgoal_count(order)) go_on(order, choose_hub);
}

// Children come after their parents, so this goes from the last node to the first.
static void weigh_node(nav_search *search, hub_order *order) {
    (void)search;
    uint32_t number = order->node_count - (uint32_t)order->done++;
    sample_node *node = &order->nodes[number], *parent = &order->nodes[node->parent];
    order->candidates[node->subgoal].score += worth(node->weight);
    parent->weight += node->weight;
    node->next_sibling = parent->first_child;
    parent->first_child = number;
    if (number == 1) go_on(order, queue_candidates);
}

static void add_node(hub_order *order, uint32_t subgoal) {
    uint32_t parent = order->searcher->states[subgoal].parent;
    order->nodes[++order->node_count] =
        (sample_node){.subgoal = subgoal,
                      .weight = 1,
                      .parent = parent == subgoal ? 0 : order->candidates[parent].last_node,
                      .twin = order->candidates[subgoal].last_node};
    order->candidates[subgoal].last_node = order->node_count;
}

// `done` counts the subgoals that were tried as roots. A sample that has them all is exact, and
// lasts to the end.
static void grow_trees(nav_search *search, hub_order *order) {
    size_t count = subgoal_count(order);
    if (order->searcher->queue.count) {
        uint32_t subgoal = nav_pruned_settle(search, order->searcher);
        if (subgoal != NO_SUBGOAL) add_node(order, subgoal);
    } else if (order->done < count && order->node_count < NODES_PER_SUBGOAL * count) {
        order->done++;
        order->next_root = (uint32_t)((order->next_root + ROOT_STRIDE) % count);
        nav_pruned_begin(search, order->searcher, order->next_root);
    } else {
        order->uncovered = order->node_count;
        order->resample_below = order->done == count ? 0 : order->node_count / RESAMPLE_SHARE;
        go_on(order, weigh_node);
    }
}

static void clear_candidate(nav_search *search, hub_order *order) {
    (void)search;
    order->candidates[order->done++] = (hub_candidate){0};
    if (order->done < subgoal_count(order)) return;
    order->node_count = 0;
    order->nodes[0] = (sample_node){0};
    order->best.count = 0;
    go_on(order, grow_trees);
}

bool nav_hub_order_begin(nav_search *search, hub_order *order, pruned_search *searcher) {
    size_t count = searcher->graph->vertices.count;
    *order =
        (hub_order){.searcher = searcher,
                    .next = clear_candidate,
                    .candidates = arena_take(&search->scratch, count * sizeof *order->candidates),
                    .nodes = arena_take(&search->scratch, ((NODES_PER_SUBGOAL + 1) * count + 1) *
                                                              sizeof *order->nodes)};
    return order->candidates && order->nodes;
}

uint32_t nav_hub_order_advance(nav_search *search, hub_order *order) {
    order->chosen = NO_SUBGOAL;
    order->next(search, order);
    spend(search, 8);
    return order->chosen;
}
