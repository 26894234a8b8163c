#include "map/links.h"

#include <string.h>

static uint64_t key_of(nav_cell cell) {
    const int32_t bias = 1 << 25;
    nav_cell chunk_pos = chunk_of(cell);
    return ((uint64_t)(chunk_pos.row + bias) << 26 | (uint64_t)(chunk_pos.col + bias)) *
               CHUNK_CELLS +
           (uint64_t)index_in_chunk(cell.col, cell.row);
}

typedef struct {
    link_indexer *indexer;
    int profile;
} listing;

static void add_entries(link_index *index, directed_link added) {
    directed_link *link = &index->items[index->count];
    *link = added;
    for (int end = LINK_FROM; end <= LINK_TO; end++)
        index->by_end[end][index->count] = (link_entry){key_of(link->ends[end]), link};
    index->count++;
}

static void add_seam(link_index *index, const floor_seam *seam, int reversed) {
    add_entries(index, (directed_link){.ends = {seam->ends[reversed], seam->ends[!reversed]}});
    index->seam_count++;
}

static void add_link(link_index *index, const link_record *item, int reversed) {
    add_entries(index, (directed_link){{item->ends[reversed], item->ends[!reversed]},
                                       item->link.cost,
                                       &item->link,
                                       reversed});
    index->one_way |= !item->link.two_way;
    index->max_cost = MAX(index->max_cost, item->link.cost);
}

// Only counts while there is no index.
static void list_link(void *context, const void *entry) {
    const listing *all = context;
    const link_record *item = entry;
    if (!has_bit(item->profiles, all->profile) || same_cell(item->ends[0], item->ends[1])) return;
    for (int reversed = 0; reversed <= item->link.two_way; reversed++) {
        if (all->indexer->index)
            add_link(all->indexer->index, item, reversed);
        else
            all->indexer->count++;
    }
}

static nav_result list_links(nav_search *search, const registry *links, registry_cursor *cursor,
                             listing all) {
    while (!cursor->is_done)
        if (spend(search, 200 * (int64_t)nav_registry_visit_some(links, cursor, list_link, &all)))
            return NAV_PENDING;
    return NAV_OK;
}

static link_index *create_index(nav_memory *memory, size_t count) {
    link_index *index =
        nav_alloc(memory, sizeof *index + count * (sizeof(directed_link) + 2 * sizeof(link_entry)));
    if (!index) return NULL;
    memset(index, 0, sizeof *index);
    counted_init(&index->head, nav_free);
    index->by_end[LINK_FROM] = (link_entry *)(void *)(index->items + count);
    index->by_end[LINK_TO] = index->by_end[LINK_FROM] + count;
    return index;
}

static int compare_entries(const void *left, const void *right) {
    const link_entry *a = left, *b = right;
    return (a->key > b->key) - (a->key < b->key);
}

nav_result nav_link_index_step(nav_search *search, link_indexer *indexer, nav_memory *memory,
                               const registry *links, int profile, const floor_layout *floors) {
    size_t seams = floors ? 2 * floors->seam_count : 0;
    TRY(list_links(search, links, &indexer->counting, (listing){indexer, profile}));
    size_t count = indexer->count + seams;
    if (!count) return NAV_OK;
    if (!indexer->index && !(indexer->index = create_index(memory, count)))
        return fail_out_of_memory(search);
    TRY(list_links(search, links, &indexer->listing, (listing){indexer, profile}));
    for (size_t next; (next = indexer->index->seam_count) < seams;) {
        add_seam(indexer->index, &floors->seams[next / 2], (int)(next % 2));
        if (spend(search, 20)) return NAV_PENDING;
    }
    for (; indexer->sorted_ends <= LINK_TO; indexer->sorted_ends++) {
        link_entry *entries = indexer->index->by_end[indexer->sorted_ends];
        if (indexer->sort.items != (char *)entries &&
            !nav_sort_begin(search, &indexer->sort, entries, count, sizeof *entries,
                            compare_entries))
            return NAV_NO_MEMORY;
        TRY(nav_sort_step(search, &indexer->sort));
    }
    return NAV_OK;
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
