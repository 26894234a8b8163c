#include "body/body.h"

#include <string.h>

static void make_disc(body *walker, double radius) {
    walker->radius = radius;
    walker->core = radius - BODY_SLACK;
    if (walker->core <= 0.5) {
        walker->kind = BODY_SMALL_DISC;
        if (walker->rule != NAV_DIAGONAL_NEVER) walker->rule = NAV_DIAGONAL_NO_CORNER_CUTTING;
        return;
    }
    walker->kind = BODY_DISC;
    walker->reach = (int32_t)radius + 3;
    // The key is the core's bits. The lowest two make room for the rule.
    memcpy(&walker->key, &walker->core, sizeof walker->key);
    walker->key &= ~(uint64_t)3;
    memcpy(&walker->core, &walker->key, sizeof walker->key);
}

body nav_body_create(const nav_grid *grid, double radius, int32_t size) {
    body walker = {.rule = grid->def.diagonal, .size = MAX(size, 1)};
    if (MAX(2 * (radius - BODY_SLACK), (double)size) > MIN(grid->def.cols, grid->def.rows))
        return (body){.kind = BODY_TOO_LARGE};
    walker.reach = walker.size;
    walker.key = (uint64_t)walker.size << 2;
    if (size)
        walker.kind = BODY_SQUARE;
    else if (radius > BODY_SLACK)
        make_disc(&walker, radius);
    walker.key |= walker.rule;
    return walker;
}
