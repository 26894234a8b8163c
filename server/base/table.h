// A hash table of named things, each of which embeds a table_item.
#pragma once

#include <nav/memory.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct table_item {
    struct table_item *next;
    const char *name;
} table_item;

// Starts as {.memory = ...}.
typedef struct table {
    nav_memory *memory;
    table_item **buckets;
    size_t bucket_count, count;
} table;

// Frees the table's own memory, and none of its items.
void table_free(table *t);

table_item *table_find(const table *t, const char *name);

// Makes sure that the next table_add cannot fail.
bool table_reserve(table *t);
void table_add(table *t, table_item *item);
void table_remove(table *t, table_item *item);

// Walks the items in no particular order, from `item` = NULL until it returns NULL.
table_item *table_next(const table *t, const table_item *item);
