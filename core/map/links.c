#include "map/links.h"

#include <stdlib.h>
#include <string.h>

static uint64_t key_of(nav_cell cell) {
    const int32_t bias = 1 << 25;
    nav_cell chunk_pos = chunk_of(cell);
    return ((uint64_t)(chunk_pos.row + bias) << 26 | (uint64_t)(chunk_pos.col + bias)) *
               CHUNK_CELLS +
           (uint64_t)index_in_chunk(cell.col, cell.row);
}

typedef struct {
    int profile;
    size_t count;
    link_index *list; // NULL while counting
} listing;

static void list_link(void *context, const void *entry) {
    listing *all = context;
    const link_record *item = entry;
    if (!has_bit(item->profiles, all->profile) || same_cell(item->ends[0], item->ends[1])) return;
    for (int reversed = 0; reversed <= item->link.two_way; reversed++, all->count++) {
        if (!all->list) continue;
        all->list->items[all->count] = (directed_link){
            {item->ends[reversed], item->ends[!reversed]}, item->link.cost, &item->link, reversed};
        all->list->one_way |= !item->link.two_way;
        all->list->max_cost = MAX(all->list->max_cost, item->link.cost);
    }
}

static int compare_entries(const void *left, const void *right) {
    const link_entry *a = left, *b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->link > b->link) - (a->link < b->link);
}

bool nav_link_index_create(nav_memory *memory, const registry *links, int profile,
                           const link_index **list) {
    listing all = {.profile = profile};
    nav_registry_each(links, list_link, &all);
    size_t count = all.count;
    *list = NULL;
    if (!count) return true;
    link_index *made = nav_alloc_zeroed(
        memory, 1, sizeof *made + count * (sizeof(directed_link) + 2 * sizeof(link_entry)));
    if (!made) return false;
    counted_init(&made->head, nav_free);
    made->count = count;
    nav_registry_each(links, list_link, &(listing){profile, 0, made});
    for (size_t end = LINK_FROM; end <= LINK_TO; end++) {
        link_entry *entries = made->by_end[end] =
            (link_entry *)(void *)(made->items + count) + end * count;
        for (size_t i = 0; i < count; i++)
            entries[i] = (link_entry){key_of(made->items[i].ends[end]), &made->items[i]};
        qsort(entries, count, sizeof *entries, compare_entries);
    }
    *list = made;
    return true;
}

link_range nav_links_at(const link_index *list, int end, nav_cell cell, uint64_t span) {
    uint64_t low = key_of(cell) & ~(span - 1);
    const link_entry *first = list->by_end[end], *stop = first + list->count;
    for (size_t count = list->count; count > 1; count -= count / 2)
        if (first[count / 2].key < low) first += count / 2;
    first += first->key < low;
    link_range range = {first, first};
    while (range.end < stop && range.end->key < low + span) range.end++;
    return range;
}

const directed_link *nav_link_between(const link_index *list, nav_cell from, nav_cell to) {
    const directed_link *best = NULL;
    EACH_LINK(link, list, LINK_FROM, from, 1) {
        if (same_cell(link->ends[LINK_TO], to) && (!best || link->cost < best->cost)) best = link;
    }
    return best;
}
