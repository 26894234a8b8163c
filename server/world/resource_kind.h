// The kinds of named resource. Each kind has its own names, so a grid and a graph may share one.
#pragma once

typedef enum resource_kind { RESOURCE_GRID, RESOURCE_GRAPH, RESOURCE_KIND_COUNT } resource_kind;

// What messages call the kind. It is also the field of a request that names the resource.
static inline const char *resource_noun(resource_kind kind) {
    static const char *const nouns[] = {[RESOURCE_GRID] = "grid", [RESOURCE_GRAPH] = "graph"};
    return nouns[kind];
}
