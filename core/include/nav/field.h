// Flow fields. A `nav_field` is immutable and counted, and belongs to one revision of a grid.
#pragma once

#include "nav/edit.h"
#include "nav/eye.h"
#include "nav/steer.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { NAV_FIELD_HISTORY = 64 }; // earlier versions that `nav_field_changed_since` knows

typedef struct nav_field nav_field;

typedef struct {
    nav_place at;
    double influence; // a goal starts at the highest influence of all less its own
} nav_goal;

// Goals where the body does not fit are ignored for as long as that lasts.
typedef struct {
    const nav_goal *goals;
    size_t goal_count;
    uint32_t group; // instead of `goals`: a mask of one bit, to follow the grid's targets
    nav_body body;
    double snap;     // move a blocked goal up to this far
    double within;   // every cell whose centre is this close to a goal is a goal too
    bool any_angle;  // smooth samples point along the true shortest way
    bool need_sight; // with `within`: only cells whose centre sees the goal count
    nav_eye eye;     // with `need_sight`
    // The goals are threats. The field leads to the cells that are furthest from them, and past a
    // threat rather than into a shallow dead end.
    bool flee;
} nav_field_def;

// Builds a field. It keeps a copy of `def` and a reference to `grid`.
nav_result nav_field_begin(nav_search *search, const nav_grid *grid, const nav_field_def *def);

// As `nav_field_begin`, but the result has no cells, like that of `nav_field_without_data`.
nav_result nav_field_define_begin(nav_search *search, const nav_grid *grid,
                                  const nav_field_def *def);

// Makes the version of `field` for another revision of its grid, or of a clone, by repairing only
// what differs. The result equals a fresh build bit for bit, and shares the rest with `field`.
nav_result nav_field_update_begin(nav_search *search, const nav_grid *grid, const nav_field *field);

// The caller owns one reference to the result.
nav_field *nav_field_result(nav_search *search);

// A field with the same definition and no cells, on another revision of its grid. It is good only
// for `nav_field_update_begin`, which builds it anew. NULL if memory runs out.
nav_field *nav_field_without_data(const nav_field *field, const nav_grid *grid);

nav_field *nav_field_retain(const nav_field *field);
// `field` may be NULL.
void nav_field_release(const nav_field *field);

const nav_grid *nav_field_grid(const nav_field *field);
const nav_field_def *nav_field_definition(const nav_field *field);
// The bytes that its cells hold, shared with other versions or not.
size_t nav_field_bytes(const nav_field *field);

// A rectangle, possibly empty, outside which nothing differs from the version that this one was
// updated from at `revision`. If that version is not known, the whole grid.
nav_rect nav_field_changed_since(const nav_field *field, uint64_t revision);
// The same for one floor of the grid.
nav_rect nav_field_floor_changed_since(const nav_field *field, int32_t floor, uint64_t revision);

// Copies `area`, which lies on the grid, row by row. Either output may be NULL. A distance is the
// cost to the cheapest goal, or -1. The time grows with the area, so read a large one in bands.
void nav_field_read(const nav_field *field, nav_rect area, uint8_t *directions, float *distances);

// The same for the steps that a thin wall, a ledge or a cliff shuts, as a bit for each direction.
// Smooth sampling keeps off them.
bool nav_field_has_shut_steps(const nav_field *field);
void nav_field_read_shut_steps(const nav_field *field, nav_rect area, uint8_t *steps);

// The same for an any-angle field's aims: two floats for each cell, which are the point that it
// heads for, in cells from the cell's own low corner. `nav_steer_to_aim` takes an aim and the
// clearance.
void nav_field_read_aims(const nav_field *field, nav_rect area, float *aims);
double nav_field_corner_clearance(const nav_field *field);

// The link to take from a cell whose direction is NAV_TAKE_LINK, and the cell where it ends; else
// NULL.
const nav_link *nav_field_link(const nav_field *field, nav_cell cell, nav_cell *end);
// For a cell that has such a link: the heights of the ground where it starts and where it ends.
void nav_field_link_heights(const nav_field *field, nav_cell cell, float heights[2]);

typedef struct {
    nav_point direction; // a unit vector, or zero
    float distance;
} nav_sample;

// Reads the cell that holds a finite `point`. `smooth` steers as `nav_steer` does, or for an
// any-angle field as `nav_steer_to_aim` does.
nav_sample nav_field_sample(const nav_field *field, nav_point point, bool smooth);
// The same on one floor of the grid, and not on the top one.
nav_sample nav_field_sample_floor(const nav_field *field, int32_t floor, nav_point point,
                                  bool smooth);

#ifdef __cplusplus
}
#endif
