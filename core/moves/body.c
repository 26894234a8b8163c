#include "moves/body.h"

#include <string.h>

static void make_disc(grid_body *body, double radius) {
    body->radius = radius;
    body->core = radius - BODY_SLACK;
    if (body->core <= 0.5) {
        body->kind = BODY_SMALL_DISC;
        if (body->rule != NAV_DIAGONAL_NEVER) body->rule = NAV_DIAGONAL_NO_CORNER_CUTTING;
        return;
    }
    body->kind = BODY_DISC;
    body->reach = (int32_t)radius + 3;
    // The key is the core's bits. The lowest two make room for the rule.
    memcpy(&body->key, &body->core, sizeof body->key);
    body->key &= ~(uint64_t)3;
    memcpy(&body->core, &body->key, sizeof body->key);
}

grid_body nav_body_create(const nav_grid *grid, double radius, int32_t size) {
    grid_body body = {.rule = grid->def.diagonal, .size = MAX(size, 1)};
    if (MAX(2 * (radius - BODY_SLACK), (double)size) > MIN(grid->def.cols, grid->def.rows))
        return (grid_body){.kind = BODY_TOO_LARGE};
    body.reach = body.size;
    body.key = (uint64_t)body.size << 2;
    if (size)
        body.kind = BODY_SQUARE;
    else if (radius > BODY_SLACK)
        make_disc(&body, radius);
    body.key |= body.rule;
    return body;
}
