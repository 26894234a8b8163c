#include "base/sort.h"

enum { ITEM_COST = 25 };

bool nav_sort_begin(nav_search *search, sorter *sort, void *items, size_t count, size_t size,
                    int (*compare)(const void *, const void *)) {
    *sort = (sorter){.items = items,
                     .from = items,
                     .to = count > 1 ? arena_take(&search->scratch, count * size) : NULL,
                     .count = count,
                     .size = size,
                     .compare = compare,
                     .width = 1};
    return count <= 1 || sort->to;
}

// Merges the pair of runs that `done` lies in.
static nav_result merge_runs(nav_search *search, sorter *sort) {
    size_t first = sort->done & ~(2 * sort->width - 1), size = sort->size;
    size_t middle = MIN(first + sort->width, sort->count);
    size_t end = MIN(middle + sort->width, sort->count);
    if (sort->done == first) {
        sort->left = first;
        sort->right = middle;
    }
    while (sort->done < end) {
        const char *left = sort->from + sort->left * size, *right = sort->from + sort->right * size;
        bool takes_left =
            sort->right == end || (sort->left < middle && sort->compare(left, right) <= 0);
        memcpy(sort->to + sort->done++ * size, takes_left ? left : right, size);
        sort->left += takes_left;
        sort->right += !takes_left;
        if (spend(search, ITEM_COST)) return NAV_PENDING;
    }
    return NAV_OK;
}

nav_result nav_sort_step(nav_search *search, sorter *sort) {
    for (; sort->width < sort->count; sort->width *= 2, sort->done = 0) {
        while (sort->done < sort->count) TRY(merge_runs(search, sort));
        char *merged = sort->to;
        sort->to = sort->from;
        sort->from = merged;
    }
    if (sort->from != sort->items) memcpy(sort->items, sort->from, sort->count * sort->size);
    sort->from = sort->items;
    return NAV_OK;
}
