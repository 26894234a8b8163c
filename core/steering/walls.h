// Keeps discs out of walls, which here include thin walls and cliffs.
#pragma once

#include "moves/cast.h"
#include "steering/vec.h"

// A disc for casts, which need nothing of a body but its size.
static inline grid_body disc_of(double radius) {
    return (grid_body){.kind = radius <= 0.5 + BODY_SLACK ? BODY_SMALL_DISC : BODY_DISC,
                       .size = 1,
                       .radius = radius,
                       .core = radius - BODY_SLACK,
                       .reach = (int32_t)radius + 3};
}

// Whether a body passes along a line that starts on the reader's floor and goes on to others.
bool nav_passes_across_floors(const map_reader *reader, const grid_body *body, nav_point from,
                              nav_point to);

// Whether the ground along a line from the reader's floor leads to `to` on `floor`. Walls aside.
bool nav_leads_to_floor(const map_reader *reader, nav_point from, nav_point to, int floor);

static inline bool disc_passes(map_reader *reader, double radius, nav_point from, nav_point to) {
    grid_body body = disc_of(radius);
    return nav_is_clear(reader, &body, from, to) ||
           (reader->map->floors && nav_passes_across_floors(reader, &body, from, to));
}

// Whether a disc may cut straight across: it passes, and meets no ground dearer than at its ends.
bool nav_is_shortcut(map_reader *reader, double radius, nav_point from, nav_point to);

// How much of a straight way of some length lies before the first ground dearer than its start.
float nav_length_before_dearer(map_reader *reader, nav_point from, vec way, float length);

// The same, before the first of any other cost.
float nav_length_at_one_cost(map_reader *reader, nav_point from, vec way, float length);

// Whether no wall is within `reach` of a point, along either axis. It may say no when unsure.
bool nav_is_open_around(map_reader *reader, nav_point point, double reach);

// How far a point is from the first wall in a straight direction, or INFINITY if beyond `reach`.
double nav_wall_distance(map_reader *reader, nav_point point, int direction, double reach);

// The nearest point of any wall, if one is nearer than `reach`.
bool nav_nearest_wall(map_reader *reader, nav_point point, double reach, nav_point *contact);

// Moves a disc that overlaps walls a little to where it touches them. False if that fails.
bool nav_push_out(map_reader *reader, double radius, nav_point *point);

// Where a disc that fits at `from` ends up when it heads for `to` and slides along what it meets.
nav_point nav_slide(map_reader *reader, double radius, nav_point from, nav_point to);
