#include "moves/storey.h"

#include "moves/cast.h"

// In cells. The lines to all the cells in a range take time that grows with the cube of this.
static const double LONGEST_LINE = 256;

storey nav_storey_at(const nav_grid *grid, nav_point flat, float height) {
    if (!grid_floors(grid)) return (storey){0};
    float ground = grid_height(grid, cell_holding(nav_point_on_floor(grid, flat, height)));
    bool is_in_block = fabsf(ground - height) >= grid_floors(grid)->agent_height &&
                       height < nav_nearest_ground(grid, cell_holding(flat), NAN).height;
    return (storey){grid, flat, isnan(ground) || is_in_block ? height : ground};
}

static nav_point kept_within(box bounds, nav_point point) {
    return (nav_point){MIN(MAX(point.x, (double)bounds.x0), bounds.x1 - 1e-6),
                       MIN(MAX(point.y, (double)bounds.y0), bounds.y1 - 1e-6)};
}

// The line takes the height of each cell's ground that is level with it, and otherwise keeps its
// own.
float nav_storey_height(const storey *own, nav_point flat, int64_t *spent) {
    const floor_layout *floors = grid_floors(own->grid);
    if (squared_distance(own->point, flat) > LONGEST_LINE * LONGEST_LINE) return NAN;
    float height = own->height;
    map_reader reader;
    reader_open(&reader, &own->grid->default_map);
    nav_cell offset = {0}; // to the floor that had the last ground, and likely has the next
    cell_walk walk =
        nav_walk_begin(kept_within(floors->bounds, own->point), kept_within(floors->bounds, flat));
    for (; nav_walk_next(&walk); *spent += 10) {
        float ground = read_height(&reader, cell_plus(walk.cell, offset));
        if (is_level(floors, ground, height)) {
            height = ground;
            continue;
        }
        floor_ground nearest = nav_nearest_ground(own->grid, walk.cell, height);
        *spent += 10 * (int64_t)floors->count;
        if (!isnan(height) && !is_level(floors, nearest.height, height)) continue;
        height = nearest.height;
        offset = floor_offset(floors, nearest.floor);
    }
    return height;
}

bool nav_storey_holds(const storey *own, nav_point flat, float height, int64_t *spent) {
    const floor_layout *floors = grid_floors(own->grid);
    return is_level(floors, own->height, height) ||
           is_level(floors, nav_storey_height(own, flat, spent), height);
}
