// The names are a hash trie after Bagwell, "Ideal Hash Trees" (2001): a name lies as near the root
// as the other names let it.
#include "graph/graph.h"

#include "base/bits.h"

#include <stdlib.h>
#include <string.h>

enum { HASH_DIGITS = 16 };

static void destroy_branch(void *object) {
    branch *old = object;
    for (int i = 0; i < FANOUT; i++) release(old->children[i]);
    nav_free(old);
}

static bool is_branch(const void *item) {
    return item && ((const counted *)item)->destroy == destroy_branch;
}

// Makes one if the slot is empty.
static branch *own_branch(nav_memory *memory, void **slot) {
    branch *old = *slot;
    if (old && !is_shared(old)) return old;
    branch *own = counted_create(memory, sizeof *own, destroy_branch);
    if (!own) return NULL;
    own->low = old ? old->low : (nav_point){INFINITY, INFINITY};
    own->high = old ? old->high : (nav_point){-INFINITY, -INFINITY};
    for (int i = 0; i < FANOUT; i++) own->children[i] = old ? retain(old->children[i]) : NULL;
    release(old);
    return *slot = own;
}

// Names

// Ids with one hash are told apart by their own bytes.
static unsigned name_digit(uint64_t hash, const char *id, size_t level) {
    if (level < HASH_DIGITS) return hash >> 4 * level & (FANOUT - 1);
    size_t at = (level - HASH_DIGITS) / 2;
    return at < strlen(id) ? (unsigned)(uint8_t)id[at] >> level % 2 * 4 & (FANOUT - 1) : 0;
}

const node_name *nav_name_find(const nav_graph *graph, const char *id) {
    uint64_t hash = hash_text(id);
    const void *item = graph->names;
    for (size_t level = 0; is_branch(item); level++)
        item = ((const branch *)item)->children[name_digit(hash, id, level)];
    const node_name *name = item;
    return name && strcmp(name->id, id) == 0 ? name : NULL;
}

static bool add_name(nav_memory *memory, void **slot, const node_name *name) {
    for (size_t level = 0; *slot; level++) {
        node_name *resident = is_branch(*slot) ? NULL : *slot;
        void *item = resident ? NULL : *slot;
        branch *own = own_branch(memory, &item);
        if (!own) return false;
        if (resident) own->children[name_digit(resident->hash, resident->id, level)] = resident;
        *slot = own;
        slot = &own->children[name_digit(name->hash, name->id, level)];
    }
    *slot = retain(name);
    return true;
}

static bool remove_name(nav_memory *memory, void **slot, const node_name *name, size_t level) {
    if (is_branch(*slot)) {
        branch *own = own_branch(memory, slot);
        if (!own || !remove_name(memory, &own->children[name_digit(name->hash, name->id, level)],
                                 name, level + 1))
            return false;
        for (int i = 0; i < FANOUT; i++)
            if (own->children[i]) return true;
    }
    release(*slot);
    *slot = NULL;
    return true;
}

// Nodes

static void destroy_waypoint(void *object) {
    waypoint *old = object;
    for (size_t i = 0; i < old->arc_count; i++) release(old->arcs[i].edge);
    release(old->name);
    nav_free(old);
}

static waypoint *copy_waypoint(nav_memory *memory, const waypoint *old, size_t capacity) {
    waypoint *own = counted_create(memory, sizeof *own + capacity * sizeof(arc), destroy_waypoint);
    if (!own) return NULL;
    own->name = retain(old->name);
    own->next_free = old->next_free;
    own->has_position = old->has_position;
    own->position = old->position;
    own->arc_count = old->arc_count;
    own->arc_capacity = capacity;
    for (size_t i = 0; i < old->arc_count; i++) {
        own->arcs[i] = old->arcs[i];
        retain(own->arcs[i].edge);
    }
    return own;
}

waypoint *nav_graph_own_node(nav_memory *memory, nav_graph *graph, uint32_t number, size_t extra) {
    static const waypoint blank;
    void **slot = &graph->waypoints;
    for (int level = graph->depth - 1; level >= 0; level--) {
        branch *above = own_branch(memory, slot);
        if (!above) return NULL;
        slot = &above->children[digit_of(number, level)];
    }
    const waypoint *old = *slot ? *slot : &blank;
    size_t needed = old->arc_count + extra;
    if (*slot && needed <= old->arc_capacity && !is_shared(old)) return *slot;
    waypoint *own =
        copy_waypoint(memory, old, extra ? needed + MAX(needed / 2, (size_t)3) : needed);
    if (!own) return NULL;
    release(*slot);
    return *slot = own;
}

void nav_graph_place_node(nav_graph *graph, uint32_t number, nav_point position) {
    branch *above = graph->waypoints;
    for (int level = graph->depth - 1; level >= 0; level--) {
        above->low = (nav_point){MIN(above->low.x, position.x), MIN(above->low.y, position.y)};
        above->high = (nav_point){MAX(above->high.x, position.x), MAX(above->high.y, position.y)};
        above = above->children[digit_of(number, level)];
    }
}

static bool deepen_if_full(nav_memory *memory, nav_graph *graph) {
    if (graph->depth && graph->numbers_used < bit(4 * graph->depth)) return true;
    branch *below = graph->waypoints, *root = own_branch(memory, &(void *){NULL});
    if (!root) return false;
    if (below) {
        root->low = below->low;
        root->high = below->high;
    }
    root->children[0] = below;
    graph->waypoints = root;
    graph->depth++;
    return true;
}

const node_name *nav_graph_add_node(nav_memory *memory, nav_graph *graph, const char *id) {
    bool is_reused = graph->stats.nodes < graph->numbers_used;
    if (!is_reused && !deepen_if_full(memory, graph)) return NULL;
    uint32_t number = is_reused ? graph->first_free : graph->numbers_used++;
    size_t size = strlen(id) + 1;
    waypoint *point = nav_graph_own_node(memory, graph, number, 0);
    node_name *name = point ? counted_create(memory, sizeof *name + size, nav_free) : NULL;
    if (!name) return NULL;
    name->number = number;
    name->hash = hash_text(id);
    memcpy(name->id, id, size);
    point->name = name;
    graph->first_free = point->next_free;
    graph->stats.nodes++;
    return add_name(memory, &graph->names, name) ? name : NULL;
}

bool nav_graph_remove_node(nav_memory *memory, nav_graph *graph, const node_name *name) {
    waypoint *point = nav_graph_own_node(memory, graph, name->number, 0);
    if (!point || !remove_name(memory, &graph->names, name, 0)) return false;
    point->next_free = graph->first_free;
    graph->first_free = name->number;
    graph->stats.nodes--;
    point->has_position = false;
    point->name = NULL;
    release(name);
    return true;
}

// Reading

nav_graph *nav_graph_retain(const nav_graph *graph) {
    return retain(graph);
}

void nav_graph_release(const nav_graph *graph) {
    release(graph);
}

nav_graph_stats nav_graph_statistics(const nav_graph *graph) {
    return graph->stats;
}

nav_edge nav_arc_edge(const nav_graph *graph, const waypoint *point, const arc *way) {
    const edge *e = way->edge;
    return (nav_edge){.from = point->name->id,
                      .to = waypoint_at(graph, way->other)->name->id,
                      .has_cost = e->has_cost,
                      .two_way = e->two_way,
                      .cost = e->cost,
                      .kind = e->text,
                      .data = e->text + strlen(e->text) + 1};
}

typedef struct {
    uint64_t serial;
    const waypoint *from;
    const arc *way;
} listed_edge;

static int compare_serials(const void *a, const void *b) {
    uint64_t first = ((const listed_edge *)a)->serial, second = ((const listed_edge *)b)->serial;
    return (first > second) - (first < second);
}

bool nav_graph_contents(nav_memory *memory, const nav_graph *graph, nav_waypoint *nodes,
                        nav_edge *edges) {
    listed_edge *list = nav_alloc(memory, (graph->stats.edges + 1) * sizeof *list);
    if (!list) return false;
    size_t count = 0;
    for (uint32_t number = 0; number < graph->numbers_used; number++) {
        const waypoint *point = waypoint_at(graph, number);
        if (point->name) *nodes++ = node_of(point);
        for (const arc *way = point->arcs; way < point->arcs + point->arc_count; way++)
            if (way->is_from) list[count++] = (listed_edge){way->edge->serial, point, way};
    }
    qsort(list, count, sizeof *list, compare_serials);
    for (size_t i = 0; i < count; i++) edges[i] = nav_arc_edge(graph, list[i].from, list[i].way);
    nav_free(list);
    return true;
}
