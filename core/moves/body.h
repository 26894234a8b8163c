// A body in cell units, and what names the data derived for it.
#pragma once

#include "map/grid.h"

typedef enum {
    BODY_POINT,
    BODY_SMALL_DISC, // fits in one cell, so it moves like a point that cuts no corner
    BODY_DISC,
    BODY_SQUARE,
    BODY_TOO_LARGE, // wider than the grid
} body_kind;

typedef struct {
    body_kind kind;
    int profile;
    nav_diagonal rule;
    int32_t size;  // a square's side; 1 for the others
    double radius; // a disc's; 0 for the others
    double core;   // the radius less a rounding allowance: what must really stay clear
    int32_t reach; // walls further than this from a cell do not affect its moves
    uint64_t key;  // equal for bodies that have the same moves on every map
} grid_body;

// How far a body may overlap a wall on each side, in cells, and still fit.
static const double BODY_SLACK = 5e-7;

grid_body nav_body_create(const nav_grid *grid, double radius, int32_t size);

// The one body that stands for all with this key when their moves are worked out.
grid_body nav_body_for_moves(const grid_body *body);

// A radius, as great as this one or more, that passes the same gaps between walls. `radius` is over
// half a cell. Its routes suit all the discs that give the same result, though they may keep a
// little further from corners.
double nav_widest_radius_like(double radius);

// Gives a disc the moves of that radius. Its casts keep its own.
void nav_body_share_moves(const nav_grid *grid, grid_body *body);

static inline bool is_disc(const grid_body *body) {
    return body->kind == BODY_SMALL_DISC || body->kind == BODY_DISC;
}
