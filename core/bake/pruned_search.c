#include "bake/pruned_search.h"

static void count_work(nav_search *search, pruned_search *state, int64_t units) {
    state->work += units;
    spend(search, units);
}

ALWAYS_INLINE void reach(nav_search *search, pruned_search *state, uint32_t subgoal,
                         uint32_t distance, uint32_t parent, bool took_link) {
    subgoal_state *own = &state->states[subgoal];
    if (own->is_hub | ((own->search == state->number) & (own->distance <= distance))) return;
    own->search = state->number;
    own->distance = distance;
    own->parent = parent;
    own->took_link = took_link;
    heap_push(&search->scratch, &state->queue, (heap_entry){distance, subgoal});
}

void nav_pruned_begin(nav_search *search, pruned_search *state, uint32_t root) {
    const subgoal_state *last = &state->states[state->root], *own = &state->states[root];
    for (int i = 0; i < last->label_size; i++)
        state->root_distances[last->label[i].entry.hub] = UINT32_MAX;
    for (int i = 0; i < own->label_size; i++)
        state->root_distances[own->label[i].entry.hub] = own->label[i].entry.distance;
    state->root = root;
    state->number++;
    reach(search, state, root, 0, root, false);
    count_work(search, state, 20 + 2 * own->label_size);
}

// The latest hubs are the nearest, and the likeliest to lie on the way.
static bool is_covered(const pruned_search *state, const subgoal_state *own) {
    for (int i = own->label_size; i-- > 0;) {
        hub_entry entry = own->label[i].entry;
        if ((uint64_t)state->root_distances[entry.hub] + entry.distance <= own->distance)
            return true;
    }
    return false;
}

uint32_t nav_pruned_settle(nav_search *search, pruned_search *state) {
    heap_entry top = heap_pop(&state->queue);
    uint32_t subgoal = (uint32_t)top.value;
    const subgoal_state *own = &state->states[subgoal];
    bool is_stale = top.key != own->distance;
    count_work(search, state, is_stale ? 20 : 30 + own->label_size / 2);
    if (is_stale || is_covered(state, own)) return NO_SUBGOAL;
    const subgoal_vertex *vertex = &state->graph->vertices.items[subgoal];
    const subgoal_edge *edges = state->graph->edges.items;
    uint32_t distance = MIN(own->distance, (uint32_t)MAX_HUB_DISTANCE); // so that no sum wraps
    for (uint32_t i = vertex->first_edge; i < vertex[1].first_edge; i++)
        reach(search, state, edges[i].subgoal, distance + edges[i].weight, subgoal,
              i >= vertex->first_link);
    count_work(search, state, 20 + 3 * (vertex[1].first_edge - vertex->first_edge));
    return subgoal;
}
