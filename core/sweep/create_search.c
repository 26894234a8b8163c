// Making a search. It is here because the search's SIMD level picks the tile kernel.
#include "moves/grid_task.h"

nav_search *nav_search_create(nav_memory *memory, nav_simd simd) {
    grid_search *owner =
        nav_simd_supported(simd) ? nav_alloc_zeroed(memory, 1, sizeof *owner) : NULL;
    if (!owner) return NULL;
    nav_grid_search_init(owner, memory, simd == NAV_SIMD_AUTO ? nav_simd_best() : simd);
    return &owner->search;
}
