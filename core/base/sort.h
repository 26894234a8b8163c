// A stable merge sort that can pause.
#pragma once

#include "base/task.h"

typedef struct {
    char *items, *from, *to; // each pass merges runs of `width` items from one array to the other
    size_t count, size;
    int (*compare)(const void *, const void *);
    size_t width, done, left, right;
} sorter;

// The arguments are those of qsort. False if memory runs out.
bool nav_sort_begin(nav_search *search, sorter *sort, void *items, size_t count, size_t size,
                    int (*compare)(const void *, const void *));

// With NAV_OK the items are in order, and further steps do nothing.
nav_result nav_sort_step(nav_search *search, sorter *sort);
