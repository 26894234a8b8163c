// The links of one movement map, as directed hops that can be looked up by either end.
#pragma once

#include "base/box.h"
#include "base/registry.h"
#include "nav/edit.h"

typedef struct {
    record record;
    nav_link link;
    nav_cell ends[2];
    uint32_t profiles;
    char text[]; // its kind and data
} link_record;

enum { HOP_FROM, HOP_TO };

typedef struct {
    nav_cell ends[2];
    double cost;
    const nav_link *link; // the registry of the same revision owns it
    bool reversed;
} hop;

typedef struct {
    uint64_t key; // orders cells by chunk, then by tile
    const hop *hop;
} hop_entry;

typedef struct {
    counted head;
    size_t count;
    bool one_way; // some hop has no twin
    double max_cost;
    hop_entry *by_end[2];
    hop items[];
} hop_list;

typedef struct {
    const hop_entry *next, *end;
} hop_range;

// Sets `list` to NULL if the profile has no links. False if memory runs out.
bool nav_hops_create(nav_memory *memory, const registry *links, int profile, const hop_list **list);

// The hops whose end `end` is in the cell (`span` 1), tile (TILE_CELLS) or chunk (CHUNK_CELLS) that
// holds `cell`. `list` may be NULL.
hop_range nav_hops_at(const hop_list *list, int end, nav_cell cell, uint64_t span);

#define EACH_HOP(name, list, which, cell, span)                                                    \
    for (hop_range left = (list) ? nav_hops_at(list, which, cell, span) : (hop_range){0};          \
         left.next != left.end; left.next++)                                                       \
        for (const hop *name = left.next->hop; name; (name) = NULL)

// The cheapest, or NULL.
const hop *nav_hop_between(const hop_list *list, nav_cell from, nav_cell to);

// Never 0, so that following distances downhill cannot go round in a circle.
static inline uint64_t hop_weight(const hop *jump, double unit) {
    return (uint64_t)MAX(MIN(jump->cost * unit + 0.5, 0x1p61), 1.0);
}
