// A local copy of a flow field. The look-ups are inline, give the same answers as SampleField and
// only read, so any number of threads may use them at once. For answers that match to the last
// bit, compile with -ffp-contract=off.
#pragma once

#include <nav/hex.h>
#include <string.h>

#include "navd/client.h"

#ifdef __cplusplus
extern "C" {
#endif

// Read it freely, and leave changing it to navd_field_update.
// On a grid with several floors, `area` is empty and the cells are in `floors`.
typedef struct navd_field {
    uint8_t *directions; // row by row over `area`
    float *distances;    // likewise; -1 where there is no way
    uint8_t *shut_steps; // likewise, as GetField gives them
    nav_rect area;
    nav_point origin;
    double cell_size;
    uint64_t revision;
    char *epoch, *grid, *name;

    double scale; // see navd_field_index
    nav_point offset;

    float *aims; // two for each cell of an any-angle field, as GetField gives them; else NULL
    double corner_clearance;

    nav_frame frame; // its `layout` says whether the cells are hexagons

    float *heights;            // row by row over `area`, if the grid has heights; else NULL
    uint8_t *copies;           // likewise, as GetField gives them, on a grid with several floors
    struct navd_field *floors; // NULL on a grid of one floor
    uint32_t floor_count;
} navd_field;

// Downloads a field that the daemon has. Returns NULL on failure.
navd_field *navd_field_fetch(navd_client *client, const char *grid, const char *name);

// Brings the copy to the current revision, downloading only what changed. No other thread may read
// it meanwhile. On failure it stays as it was.
bool navd_field_update(navd_client *client, navd_field *field);

// `field` may be NULL.
void navd_field_destroy(navd_field *field);

// The floor whose ground at a point is nearest to a height, or for NAN the highest. Every look-up
// takes it in place of `field`, for that point and until the next update. It is never NULL, and on
// a grid of one floor it is `field`. Look-ups by point on `field` itself read the highest ground.
__attribute__((pure)) const navd_field *navd_field_floor(const navd_field *field, double x,
                                                         double y, double height);

// The height of the ground at a point, blended between the centres of the cells that have a way. It
// is NAN where there is no ground, and 0 on a grid without heights.
__attribute__((pure)) float navd_field_height(const navd_field *field, double x, double y);

// Adding this to a small double leaves that number, rounded, in the low bits.
#define NAVD_FIELD_ROUNDER 0x1.8p52
#define NAVD_FIELD_ROUNDER_BITS UINT64_C(0x4338000000000000)
enum { NAVD_FIELD_FRACTION_BITS = 16, NAVD_FIELD_EDGE = 2 };

// Where a cell is in `directions` and `distances`, or -1 if it is off the grid.
static inline ptrdiff_t navd_field_cell_index(const navd_field *field, int64_t col, int64_t row) {
    uint64_t x = (uint64_t)col - (uint64_t)field->area.col, cols = (uint32_t)field->area.cols;
    uint64_t y = (uint64_t)row - (uint64_t)field->area.row, rows = (uint32_t)field->area.rows;
    return x < cols && y < rows ? (ptrdiff_t)(y * cols + x) : -1;
}

// navd_field_index by the daemon's own arithmetic.
__attribute__((pure, cold)) ptrdiff_t navd_field_exact_index(const navd_field *field, double x,
                                                             double y);

// The same for the cell that holds a point. One multiply-add puts each coordinate in fixed point,
// which settles every point on the grid that is not within rounding of a cell's edge.
static inline ptrdiff_t navd_field_index(const navd_field *field, double x, double y) {
    double scaled_x = x * field->scale + field->offset.x;
    double scaled_y = y * field->scale + field->offset.y;
    uint64_t fixed_x, fixed_y, inner = (1 << NAVD_FIELD_FRACTION_BITS) - 2 * NAVD_FIELD_EDGE;
    memcpy(&fixed_x, &scaled_x, sizeof fixed_x);
    memcpy(&fixed_y, &scaled_y, sizeof fixed_y);
    uint64_t col = (fixed_x - NAVD_FIELD_ROUNDER_BITS) >> NAVD_FIELD_FRACTION_BITS;
    uint64_t row = (fixed_y - NAVD_FIELD_ROUNDER_BITS) >> NAVD_FIELD_FRACTION_BITS;
    uint64_t cols = (uint32_t)field->area.cols, rows = (uint32_t)field->area.rows;
    if (col >= cols || row >= rows || !(fixed_x & inner) || !(fixed_y & inner))
        return navd_field_exact_index(field, x, y);
    return (ptrdiff_t)(row * cols + col);
}

// A cell's direction byte, as GetField gives it. Off the grid it is NAV_NO_DIRECTION.
static inline uint8_t navd_field_cell_direction(const navd_field *field, int64_t col, int64_t row) {
    ptrdiff_t index = navd_field_cell_index(field, col, row);
    return index < 0 ? (uint8_t)NAV_NO_DIRECTION : field->directions[index];
}

// navd_field_direction on hexagons, or if `smooth`, navd_field_steer.
__attribute__((pure, cold)) nav_point navd_field_hexagon_way(const navd_field *field, double x,
                                                             double y, bool smooth);

// The way to go from a point: a unit vector, or zero.
static inline nav_point navd_field_direction(const navd_field *field, double x, double y) {
    if (field->frame.layout) return navd_field_hexagon_way(field, x, y, false);
    ptrdiff_t index = navd_field_index(field, x, y);
    return nav_direction_vector(index < 0 ? (uint8_t)NAV_NO_DIRECTION : field->directions[index]);
}

// The cost from a point's cell to the cheapest goal, or -1 where there is no way.
static inline float navd_field_distance(const navd_field *field, double x, double y) {
    ptrdiff_t index = navd_field_index(field, x, y);
    return index < 0 ? -1 : field->distances[index];
}

// As navd_field_direction, blended with the nearest cells, or in an any-angle field along the true
// way. It never points into a wall.
static inline nav_point navd_field_steer(const navd_field *field, double x, double y) {
    if (field->frame.layout) return navd_field_hexagon_way(field, x, y, true);
    if (field->floors) field = navd_field_floor(field, x, y, NAN);
    x = nav_to_cells(x, field->origin.x, field->cell_size);
    y = nav_to_cells(y, field->origin.y, field->cell_size);
    double col = floor(x), row = floor(y);
    uint8_t around[9];
    for (int i = 0; i < 9; i++)
        around[i] =
            navd_field_cell_direction(field, (int64_t)col + i % 3 - 1, (int64_t)row + i / 3 - 1);
    ptrdiff_t index = navd_field_cell_index(field, (int64_t)col, (int64_t)row);
    if (index >= 0) nav_steer_shut_off(around, field->shut_steps[index]);
    if (index < 0 || !field->aims) return nav_steer(around, x - col, y - row);
    nav_point at = {x - col, y - row}, aim = {field->aims[2 * index], field->aims[2 * index + 1]};
    return nav_steer_to_aim(around, at, aim, field->corner_clearance);
}

#ifdef __cplusplus
}
#endif
