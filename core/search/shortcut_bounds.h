// Lists of areas from which the rest of a route costs at least so much.
#pragma once

#include "base/arena.h"
#include "search/units.h"

enum { MAX_REMAINDER = 1 << 24 }; // more than any distance on a grid

// Areas where shortcuts begin, each with a lower bound on the cost from there to a goal. They are
// stored member by member, for the compiler's vectors. Costs are in octile units.
typedef struct shortcut_bounds {
    int32_t *x0, *y0, *x1, *y1; // the first and the last cells
    int32_t *remainders;
    int count;
    int32_t diagonal;
    // Shortcuts may count as free in the bounds, but cost this many sixteenths of the usual. So
    // that share of the estimate is the distance with no shortcuts.
    int direct_share;
} shortcut_bounds;

static inline bool allocate_areas(arena *scratch, shortcut_bounds *areas, size_t most,
                                  int32_t diagonal) {
    int32_t *all = arena_take(scratch, 5 * most * sizeof *all);
    if (all)
        *areas = (shortcut_bounds){
            all, all + most, all + 2 * most, all + 3 * most, all + 4 * most, 0, diagonal, 0};
    return all;
}

static inline box area_of(const shortcut_bounds *areas, int i) {
    return (box){areas->x0[i], areas->y0[i], areas->x1[i] + 1, areas->y1[i] + 1};
}

static inline void set_area(shortcut_bounds *areas, int i, box area, int32_t remainder) {
    areas->x0[i] = area.x0;
    areas->y0[i] = area.y0;
    areas->x1[i] = area.x1 - 1;
    areas->y1[i] = area.y1 - 1;
    areas->remainders[i] = remainder;
}

// Between one of the areas and another area.
ALWAYS_INLINE int32_t distance_to(const shortcut_bounds *areas, int i, box other) {
    int32_t dx = MAX(MAX(areas->x0[i] - (other.x1 - 1), other.x0 - areas->x1[i]), 0);
    int32_t dy = MAX(MAX(areas->y0[i] - (other.y1 - 1), other.y0 - areas->y1[i]), 0);
    return MAX(dx, dy) * OCTILE_STRAIGHT + MIN(dx, dy) * (areas->diagonal - OCTILE_STRAIGHT);
}
