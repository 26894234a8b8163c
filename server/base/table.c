#include "base/table.h"

#include <stdint.h>
#include <string.h>

// FNV-1a, folded because its low bits alone mix poorly.
static size_t bucket_of(const table *t, const char *name) {
    uint64_t hash = 0xcbf29ce484222325;
    for (; *name; name++) hash = (hash ^ (uint8_t)*name) * 0x100000001b3;
    return (size_t)(hash ^ hash >> 32) & (t->bucket_count - 1);
}

void table_free(table *t) {
    nav_free(t->buckets);
    *t = (table){.memory = t->memory};
}

table_item *table_find(const table *t, const char *name) {
    table_item *item = t->count ? t->buckets[bucket_of(t, name)] : NULL;
    while (item && strcmp(item->name, name) != 0) item = item->next;
    return item;
}

bool table_reserve(table *t) {
    if (t->count < t->bucket_count) return true;
    table larger = {.memory = t->memory, .bucket_count = t->bucket_count ? t->bucket_count * 2 : 4};
    larger.buckets = nav_alloc_zeroed(t->memory, larger.bucket_count, sizeof *larger.buckets);
    if (!larger.buckets) return false;
    for (table_item *item = table_next(t, NULL), *next; item; item = next) {
        next = table_next(t, item);
        table_add(&larger, item);
    }
    table_free(t);
    *t = larger;
    return true;
}

void table_add(table *t, table_item *item) {
    table_item **bucket = &t->buckets[bucket_of(t, item->name)];
    item->next = *bucket;
    *bucket = item;
    t->count++;
}

void table_remove(table *t, table_item *item) {
    table_item **link = &t->buckets[bucket_of(t, item->name)];
    while (*link != item) link = &(*link)->next;
    *link = item->next;
    t->count--;
}

table_item *table_next(const table *t, const table_item *item) {
    if (item && item->next) return item->next;
    for (size_t i = item ? bucket_of(t, item->name) + 1 : 0; i < t->bucket_count; i++)
        if (t->buckets[i]) return t->buckets[i];
    return NULL;
}
