// Immutable, counted objects under names: a grid's crowds, or its behaviour trees.
#pragma once

#include "base/arena.h"
#include "base/table.h"

struct world;

typedef struct name_map_kind {
    const char *noun, *plural, *flag; // for errors; `flag` is the setting that limits them
    const void *(*retain)(const void *object);
    void (*discard)(struct world *, const void *object);
} name_map_kind;

extern const name_map_kind crowd_kind, tree_kind;

// Any thread may fill one that is not yet a grid's.
typedef struct name_map {
    const name_map_kind *kind;
    table entries;
} name_map;

static inline name_map name_map_of(const name_map_kind *kind, nav_memory *memory) {
    return (name_map){kind, {.memory = memory}};
}

void name_map_clear(struct world *w, name_map *r);

// NULL if there is none.
const void *name_map_find(const name_map *r, const char *name);

// These retain what they store, and return false when out of memory. Replacing never fails.
bool name_map_add(name_map *r, const char *name, const void *object); // under a name that is free
bool name_map_put(struct world *w, name_map *r, const char *name, const void *object);
bool name_map_copy(name_map *empty, const name_map *source);

// Returns whether the name was there.
bool name_map_remove(struct world *w, name_map *r, const char *name);

// What a name_map held at one moment, retained and in order of name, for a worker to read.
typedef struct name_list {
    const name_map_kind *kind;
    struct name_list_entry {
        char *name;
        const void *object;
    } * entries;
    size_t count;
} name_list;

// Returns false when out of memory. Release it either way; a zeroed one may be released too.
bool name_list_take(name_list *taken, const name_map *r, arena *a);
void name_list_release(struct world *w, const name_list *taken);
