#include "grid/hops.h"

#include <stdlib.h>
#include <string.h>

static uint64_t key_of(nav_cell cell) {
    const int32_t bias = 1 << 25;
    nav_cell chunk = chunk_of(cell);
    return ((uint64_t)(chunk.row + bias) << 26 | (uint64_t)(chunk.col + bias)) * CHUNK_CELLS +
           (uint64_t)index_in_chunk(cell.col, cell.row);
}

typedef struct {
    int profile;
    size_t count;
    hop_list *list; // NULL while counting
} listing;

static void list_link(void *context, const void *entry) {
    listing *all = context;
    const link_record *item = entry;
    if (!has_bit(item->profiles, all->profile) || same_cell(item->ends[0], item->ends[1])) return;
    for (int reversed = 0; reversed <= item->link.two_way; reversed++, all->count++) {
        if (!all->list) continue;
        all->list->items[all->count] = (hop){
            {item->ends[reversed], item->ends[!reversed]}, item->link.cost, &item->link, reversed};
        all->list->one_way |= !item->link.two_way;
        all->list->max_cost = MAX(all->list->max_cost, item->link.cost);
    }
}

static int compare_entries(const void *left, const void *right) {
    const hop_entry *a = left, *b = right;
    if (a->key != b->key) return a->key < b->key ? -1 : 1;
    return (a->hop > b->hop) - (a->hop < b->hop);
}

bool nav_hops_create(nav_memory *memory, const registry *links, int profile,
                     const hop_list **list) {
    listing all = {.profile = profile};
    nav_registry_each(links, list_link, &all);
    size_t count = all.count;
    *list = NULL;
    if (!count) return true;
    hop_list *made =
        nav_alloc_zeroed(memory, 1, sizeof *made + count * (sizeof(hop) + 2 * sizeof(hop_entry)));
    if (!made) return false;
    counted_init(&made->head, nav_free);
    made->count = count;
    nav_registry_each(links, list_link, &(listing){profile, 0, made});
    for (size_t end = HOP_FROM; end <= HOP_TO; end++) {
        hop_entry *entries = made->by_end[end] =
            (hop_entry *)(void *)(made->items + count) + end * count;
        for (size_t i = 0; i < count; i++)
            entries[i] = (hop_entry){key_of(made->items[i].ends[end]), &made->items[i]};
        qsort(entries, count, sizeof *entries, compare_entries);
    }
    *list = made;
    return true;
}

hop_range nav_hops_at(const hop_list *list, int end, nav_cell cell, uint64_t span) {
    uint64_t low = key_of(cell) & ~(span - 1);
    const hop_entry *first = list->by_end[end], *stop = first + list->count;
    for (size_t count = list->count; count > 1; count -= count / 2)
        if (first[count / 2].key < low) first += count / 2;
    first += first->key < low;
    hop_range range = {first, first};
    while (range.end < stop && range.end->key < low + span) range.end++;
    return range;
}

const hop *nav_hop_between(const hop_list *list, nav_cell from, nav_cell to) {
    const hop *best = NULL;
    EACH_HOP(jump, list, HOP_FROM, from, 1) {
        if (same_cell(jump->ends[HOP_TO], to) && (!best || jump->cost < best->cost)) best = jump;
    }
    return best;
}
