#include "moves/storey.h"

#include "moves/cast.h"

storey nav_storey_at(const nav_grid *grid, nav_point flat, float height) {
    if (!grid_floors(grid)) return (storey){0};
    float ground = grid_height(grid, cell_holding(nav_point_on_floor(grid, flat, height)));
    bool is_off_ground = isnan(ground) || fabsf(ground - height) >= grid_floors(grid)->agent_height;
    return (storey){grid, flat, is_off_ground ? height : ground};
}

static nav_point kept_within(box bounds, nav_point point) {
    return (nav_point){MIN(MAX(point.x, (double)bounds.x0), bounds.x1 - 1e-6),
                       MIN(MAX(point.y, (double)bounds.y0), bounds.y1 - 1e-6)};
}

// The line takes the height of each cell's ground that is level with it, and otherwise keeps its
// own.
static float height_reached(const storey *own, nav_point to, int64_t *spent) {
    const nav_grid *grid = own->grid;
    const floor_layout *floors = grid_floors(grid);
    float height = own->height;
    int floor = 0;
    cell_walk walk =
        nav_walk_begin(kept_within(floors->bounds, own->point), kept_within(floors->bounds, to));
    for (; nav_walk_next(&walk); *spent += 10) {
        float ground = grid_height(grid, stored_cell(floors, floor, walk.cell));
        if (rise_between(grid, ground, height) != 0) {
            floor = nav_floor_near(grid, walk.cell, height);
            ground = grid_height(grid, stored_cell(floors, floor, walk.cell));
            *spent += 10 * (int64_t)floors->count;
        }
        if (isnan(height) || rise_between(grid, ground, height) == 0) height = ground;
    }
    return height;
}

bool nav_storey_holds(const storey *own, nav_point flat, float height, int64_t *spent) {
    return rise_between(own->grid, own->height, height) == 0 ||
           rise_between(own->grid, height_reached(own, flat, spent), height) == 0;
}
