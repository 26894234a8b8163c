// The state of a PNG picture while it is painted, and the passes that paint it.
#pragma once

#include "draw/picture.h"

#define LAYER(name) NAVD__V1__DRAW_GRID_REQUEST__LAYER__##name

// The inspector's colours.
enum {
    GROUND = 0x182030,
    WALL = 0x7585a3,
    MUD = 0xa8702f,
    ROAD = 0x1f8a8a,
    OBSTACLE = 0xe0605a,
    AVOIDED = 0x8a4a9e,
    ARROW = 0xdfe8f7,
    PATH = 0xffd95a,
    FAILED_PATH = 0xff8a5c,
    START = 0x4ade80,
    GOAL = 0xff5c93,
    AGENT = 0x6ee7ff,
    THIN_WALL = 0xe4eaf5,
    ONE_WAY = 0xffa94d,
    LINK = 0xc79bff,
};

typedef struct painter {
    const drawing *drawing;
    const nav_grid *grid;
    const Navd__V1__GetFieldResponse *field;
    const Navd__V1__Path *path;
    Navd__V1__DrawGridRequest__Layer layer;
    int32_t scale;
    raster image;
    float lowest, highest; // of the layer's values
    nav_link *links;
    uint32_t *link_profiles; // a mask for each link
    size_t link_count;
    size_t pass, piece; // what is painted next
    nav_frame frame;
    nav_point tips; // how far the first line of hexagons reaches before `frame.zero`
} painter;

// Paints one kind of thing, in pieces that are small enough to pause between.
typedef struct paint_pass {
    size_t (*count)(const painter *);
    int64_t (*paint)(painter *, size_t piece); // returns about how many pixels that took
} paint_pass;

static inline size_t count_cells(const painter *p) {
    return area_cells(p->drawing->area);
}

static inline nav_cell cell_of(const painter *p, size_t index) {
    nav_rect area = p->drawing->area;
    return (nav_cell){area.col + (int32_t)index % area.cols, area.row + (int32_t)index / area.cols};
}

static inline bool is_in_picture(const painter *p, nav_cell cell) {
    nav_rect area = p->drawing->area;
    return cell.col >= area.col && cell.col < area.col + area.cols && cell.row >= area.row &&
           cell.row < area.row + area.rows;
}

// paint_cells.c

// Paints nothing, but finds `lowest` and `highest` for the passes after it.
extern const paint_pass layer_range_pass;
extern const paint_pass squares_pass, hexagons_pass;
colour cell_colour(const painter *p, nav_cell cell);

// paint_overlays.c

extern const paint_pass arrows_pass, cliffs_pass, sides_pass, links_pass, path_pass, agents_pass,
    path_ends_pass;
