#include "moves/body.h"

#include <string.h>

// A disc's route points lie on the lattice of half cells, as do the corners of walls. So its moves
// can change only at a radius that is the distance between two such points, or from one to a step
// between two others. This gives the least such radius that is not below `core`.
static double next_threshold(double core) {
    // Up to 1.5, only these squares occur between walls, thin walls and the points that a disc
    // picks.
    static const double SMALL[] = {4. / 13, 9. / 20, 1. / 2,   9. / 17, 5. / 8, 4. / 5, 49. / 52,
                                   1,       9. / 8,  16. / 13, 5. / 4,  8. / 5, 2,      9. / 4};
    for (size_t i = 0; i < sizeof SMALL / sizeof *SMALL; i++)
        if (core * core <= SMALL[i]) return sqrt(SMALL[i]);
    // The squared lengths of the steps, in half cells, without common factors.
    static const int LENGTHS[] = {2, 5, 10, 13, 17, 25};
    double least = sqrt(ceil(4 * core * core)) / 2;
    for (size_t i = 0; i < sizeof LENGTHS / sizeof *LENGTHS; i++) {
        double per_cell = 2 * sqrt(LENGTHS[i]);
        least = MIN(least, ceil(core * per_cell) / per_cell);
    }
    return least;
}

// Up to a radius of 1.5, most thresholds only change which steps round a corner a disc may take.
// These close a gap.
double nav_widest_radius_like(double radius) {
    static const double SQUARED_GAPS[] = {2, 4, 4.5, 5, 8, 9};
    double core = radius - BODY_SLACK;
    for (size_t i = 0; i < sizeof SQUARED_GAPS / sizeof *SQUARED_GAPS; i++)
        if (4 * core * core <= SQUARED_GAPS[i]) return sqrt(SQUARED_GAPS[i]) / 2;
    return next_threshold(core);
}

grid_body nav_body_for_moves(const grid_body *body) {
    grid_body typical = *body;
    uint64_t bits = body->key & ~(uint64_t)3;
    if (body->kind != BODY_DISC) return typical;
    memcpy(&typical.core, &bits, sizeof bits);
    typical.radius = typical.core + BODY_SLACK;
    return typical;
}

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
    // The key is the bits of a core that stands for all with the same moves. The lowest two make
    // room for the rule.
    double typical = next_threshold(body->core) - BODY_SLACK / 8;
    memcpy(&body->key, &typical, sizeof body->key);
    body->key &= ~(uint64_t)3;
}

// No body on hexagons is wider than a cell, and all have the same moves: those of a point that cuts
// corners, less the diagonals that hexagons lack.
static grid_body hex_body(double radius) {
    grid_body body = {.rule = NAV_DIAGONAL_ALWAYS, .size = 1, .reach = 1};
    body.key = 1 << 2 | body.rule;
    if (radius <= BODY_SLACK) return body;
    body.kind = BODY_SMALL_DISC;
    body.radius = radius;
    body.core = radius - BODY_SLACK;
    return body;
}

grid_body nav_body_create(const nav_grid *grid, double radius, int32_t size) {
    if (has_hexagons(&grid->default_map)) return hex_body(radius);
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

void nav_body_share_moves(const nav_grid *grid, grid_body *body) {
    if (body->kind != BODY_DISC) return;
    grid_body widest = nav_body_create(grid, nav_widest_radius_like(body->radius), 0);
    if (widest.kind != BODY_DISC || widest.radius > NAV_MAX_BODY_CELLS) return;
    body->key = widest.key;
    body->reach = widest.reach;
}
