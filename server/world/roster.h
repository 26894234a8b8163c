// Immutable, counted objects under names: a grid's crowds, or its behaviour trees.
#pragma once

#include "base/arena.h"
#include "base/table.h"

struct world;

typedef struct roster_kind {
    const char *noun, *plural, *flag; // for errors; `flag` is the setting that limits them
    const void *(*retain)(const void *object);
    void (*discard)(struct world *, const void *object);
} roster_kind;

extern const roster_kind crowd_kind, tree_kind;

// Any thread may fill one that is not yet a grid's.
typedef struct roster {
    const roster_kind *kind;
    table entries;
} roster;

static inline roster roster_of(const roster_kind *kind, nav_memory *memory) {
    return (roster){kind, {.memory = memory}};
}

void roster_clear(struct world *w, roster *r);

// NULL if there is none.
const void *roster_find(const roster *r, const char *name);

// These retain what they store, and return false when out of memory. Replacing never fails.
bool roster_add(roster *r, const char *name, const void *object); // under a name that is free
bool roster_put(struct world *w, roster *r, const char *name, const void *object);
bool roster_copy(roster *empty, const roster *source);

// Returns whether the name was there.
bool roster_remove(struct world *w, roster *r, const char *name);

// What a roster held at one moment, retained and in order of name, for a worker to read.
typedef struct roll {
    const roster_kind *kind;
    struct roll_entry {
        char *name;
        const void *object;
    } * entries;
    size_t count;
} roll;

// Returns false when out of memory. Release it either way; a zeroed one may be released too.
bool roll_take(roll *taken, const roster *r, arena *a);
void roll_release(struct world *w, const roll *taken);
