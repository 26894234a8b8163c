// Places, shapes and bodies. Cells are absolute; other lengths are in world units.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
    NAV_MAX_BODY_CELLS = 56,       // a disc's radius or a square's side, in cells
    NAV_MAX_POLYGON_POINTS = 4096, // corners of one polygon
    NAV_MAX_PLACES = 65536,        // in any one list of places, goals or segments
};

typedef struct {
    double x, y;
} nav_point;

typedef struct {
    int32_t col, row;
} nav_cell;

typedef struct {
    int32_t col, row, cols, rows;
} nav_rect;

// A point of the world, or a cell: its centre, or for a disc the point that its routes use.
typedef struct {
    bool is_cell;
    nav_cell cell;
    nav_point point;
    // On a grid with several floors it means the one nearest to `height`, or without one the top.
    bool has_height;
    float height;
} nav_place;

static inline nav_place nav_place_cell(int32_t col, int32_t row) {
    nav_place place = {true, {col, row}, {0, 0}, false, 0};
    return place;
}

static inline nav_place nav_place_point(double x, double y) {
    nav_place place = {false, {0, 0}, {x, y}, false, 0};
    return place;
}

static inline nav_place nav_place_at_height(nav_place place, float height) {
    place.has_height = true;
    place.height = height;
    return place;
}

typedef enum {
    NAV_SHAPE_CELLS,
    NAV_SHAPE_RECT,
    NAV_SHAPE_CIRCLE,
    NAV_SHAPE_POLYGON,
} nav_shape_kind;

// Covers the cells that it overlaps with positive area. The part off the grid is ignored.
typedef struct {
    nav_shape_kind kind;
    union {
        nav_rect cells;
        struct {
            double x, y, width, height; // x and y are the low corner
        } rect;
        struct {
            double x, y, radius;
        } circle;
        struct {
            const nav_point *points; // at least 3; filled by the even-odd rule
            size_t count;
        } polygon;
    };
    // If set, it covers only the ground between these heights, which may be infinite.
    bool has_heights;
    float min_height, max_height;
} nav_shape;

// Who walks. Zeroed, it is a disc of the grid's default radius, which is a point if that is 0.
typedef struct {
    bool has_radius;
    double radius;
    int32_t size; // if above 0, a square of this many cells, anchored at its lowest col and row
    const char *profile; // the movement map that it walks on; NULL or "" for "default"
} nav_body;

typedef enum {
    NAV_DIAGONAL_NO_CORNER_CUTTING, // both cells beside the step are open
    NAV_DIAGONAL_ONE_CORNER,        // at least one is
    NAV_DIAGONAL_ALWAYS,
    NAV_DIAGONAL_NEVER,
} nav_diagonal;

#ifdef __cplusplus
}
#endif
