#include "map/obstacles.h"

#include <string.h>

// A span is a coarse bounding box within the chunk: 16 bits for the bands of four columns that an
// obstacle touches, and 16 for the bands of four rows.
typedef struct {
    counted head;
    size_t count, capacity;
    uint32_t all_spans; // of every item that it has ever held
    uint32_t *spans;
    const obstacle *items[];
} obstacle_list;

static uint32_t spans_of(box area) {
    box part = box_coarsened(area, 2);
    int32_t left = (area.x0 & ~CHUNK_MASK) / 4, top = (area.y0 & ~CHUNK_MASK) / 4;
    return (uint32_t)(bit_span(part.x0 - left, part.x1 - left) |
                      bit_span(part.y0 - top, part.y1 - top) << 16);
}

static bool spans_meet(uint32_t a, uint32_t b) {
    return ((uint16_t)(a & b) != 0) & ((a & b) >> 16 != 0);
}

static int64_t effort_of(const obstacle *item) {
    return item->outline.count ? CHUNK * outline_effort(&item->outline) : 2;
}

// The place of the list for an obstacle that covers `area`, unshared and with room for one more.
static void **own_list(nav_memory *memory, obstacle_set *set, box area) {
    tree lists = {set->lists, 1};
    void **slot = nav_tree_slot(memory, &lists, area.x0 >> TILE_SHIFT, area.y0 >> TILE_SHIFT);
    set->lists = lists.root;
    if (!slot) return NULL;
    const obstacle_list *old = *slot;
    if (old && !is_shared(old) && old->count < old->capacity) return slot;
    size_t count = old ? old->count : 0, capacity = count + count / 4 + 1;
    obstacle_list *own = counted_create(
        memory, sizeof *own + capacity * (sizeof *own->items + sizeof *own->spans), nav_free);
    if (!own) return NULL;
    own->count = count;
    own->capacity = capacity;
    own->all_spans = old ? old->all_spans : 0;
    own->spans = (uint32_t *)(void *)(own->items + capacity);
    if (old) memcpy(own->items, old->items, count * sizeof *own->items);
    if (old) memcpy(own->spans, old->spans, count * sizeof *own->spans);
    release(old);
    *slot = own;
    return slot;
}

bool nav_obstacles_add(nav_memory *memory, obstacle_set *set, nav_cell chunk_pos,
                       const obstacle *added) {
    box area = box_overlap(added->outline.bounds, box_of_chunk(chunk_pos));
    void **slot = own_list(memory, set, area);
    if (!slot) return false;
    obstacle_list *list = *slot;
    set->effort += effort_of(added);
    list->all_spans |= list->spans[list->count] = spans_of(area);
    list->items[list->count++] = added;
    return true;
}

bool nav_obstacles_remove(nav_memory *memory, obstacle_set *set, nav_cell chunk_pos,
                          const obstacle *removed) {
    box area = box_overlap(removed->outline.bounds, box_of_chunk(chunk_pos));
    void **slot = own_list(memory, set, area);
    if (!slot) return false;
    obstacle_list *list = *slot;
    size_t index = 0;
    while (list->items[index] != removed) index++;
    set->effort -= effort_of(removed);
    list->items[index] = list->items[--list->count];
    list->spans[index] = list->spans[list->count];
    if (list->count) return true;
    release(list);
    *slot = NULL;
    tree lists = {set->lists, 1};
    nav_tree_prune(&lists, area.x0 >> TILE_SHIFT, area.y0 >> TILE_SHIFT);
    set->lists = lists.root;
    return true;
}

obstacle_cursor nav_obstacles_near(const obstacle_set *set, box area) {
    return (obstacle_cursor){.lists = set->lists, .spans = spans_of(area)};
}

const obstacle *nav_obstacles_next(obstacle_cursor *cursor) {
    for (; cursor->lists && cursor->tile < TREE_FANOUT; cursor->tile++, cursor->next = 0) {
        const obstacle_list *list = cursor->lists->children[cursor->tile];
        if (!list || !spans_meet(list->all_spans, cursor->spans)) continue;
        for (size_t i = cursor->next; i < list->count; i++) {
            if (!spans_meet(list->spans[i], cursor->spans)) continue;
            cursor->next = i + 1;
            return list->items[i];
        }
    }
    return NULL;
}
