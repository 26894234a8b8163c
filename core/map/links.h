// The links of one profile, indexed by the cells at either end. A two-way link is two directed
// links.
#pragma once

#include "base/box.h"
#include "base/registry.h"
#include "base/sort.h"
#include "map/floors.h"
#include "nav/edit.h"

typedef struct {
    record record;
    nav_link link;
    nav_cell ends[2];
    uint32_t profiles;
    char text[]; // its kind and data
} link_record;

enum { LINK_FROM, LINK_TO };

typedef struct {
    nav_cell ends[2];
    double cost;
    const nav_link *definition; // the registry of the same revision owns it; NULL for a seam
    bool reversed;
} directed_link;

static inline bool is_seam(const directed_link *link) {
    return link && !link->definition;
}

typedef struct {
    uint64_t key; // orders cells by chunk, then by tile
    const directed_link *link;
} link_entry;

typedef struct {
    counted head;
    size_t count;
    size_t seam_count; // the last of `items` are seams between floors
    bool one_way;      // some link has no reverse
    double max_cost;
    link_entry *by_end[2];
    directed_link items[];
} link_index;

typedef struct {
    const link_entry *next, *end;
} link_range;

// Makes an index in slices. Zeroed, it is at the start.
typedef struct {
    link_index *index; // the caller's to release; it stays NULL if the profile has no links
    registry_cursor counting, listing;
    size_t count;
    int sorted_ends;
    sorter sort;
} link_indexer;

nav_result nav_link_index_step(nav_search *search, link_indexer *indexer, nav_memory *memory,
                               const registry *links, int profile, const floor_layout *floors);

// The links whose end `end` is in the cell (`span` 1), tile (TILE_CELLS) or chunk (CHUNK_CELLS)
// that holds `cell`. `list` may be NULL.
link_range nav_links_at(const link_index *list, int end, nav_cell cell, uint64_t span);

#define EACH_LINK(name, list, which, cell, span)                                                   \
    for (link_range left = (list) ? nav_links_at(list, which, cell, span) : (link_range){0};       \
         left.next != left.end; left.next++)                                                       \
        for (const directed_link *name = left.next->link; name; (name) = NULL)

// The cheapest, or NULL.
const directed_link *nav_link_between(const link_index *list, nav_cell from, nav_cell to);

// Never 0, so that following distances downhill cannot go round in a circle.
static inline uint64_t link_weight(const directed_link *link, double unit) {
    return (uint64_t)MAX(MIN(link->cost * unit + 0.5, 0x1p61), 1.0);
}
