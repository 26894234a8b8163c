// Keeps discs out of walls, which here include thin walls and cliffs.
#pragma once

#include "body/cast.h"
#include "crowd/crowd.h"

// A disc for casts, which need nothing of a body but its size.
static inline body disc_of(double radius) {
    return (body){.kind = radius <= 0.5 + BODY_SLACK ? BODY_SMALL_DISC : BODY_DISC,
                  .size = 1,
                  .radius = radius,
                  .core = radius - BODY_SLACK,
                  .reach = (int32_t)radius + 3};
}

static inline bool disc_passes(reader *cursor, double radius, nav_point from, nav_point to) {
    body walker = disc_of(radius);
    return nav_is_clear(cursor, &walker, from, to);
}

// Whether a disc may cut straight across: it passes, and meets no ground dearer than at its ends.
bool nav_is_shortcut(reader *cursor, double radius, nav_point from, nav_point to);

// Whether no wall is within `reach` of a point, along either axis. It may say no when unsure.
bool nav_is_open_around(reader *cursor, nav_point point, double reach);

// How far a point is from the first wall in a straight direction, or INFINITY if beyond `reach`.
double nav_wall_distance(reader *cursor, nav_point point, int direction, double reach);

// The nearest point of any wall, if one is nearer than `reach`.
bool nav_nearest_wall(reader *cursor, nav_point point, double reach, nav_point *contact);

// Moves a disc that overlaps walls a little to where it touches them. False if that fails.
bool nav_push_out(reader *cursor, double radius, nav_point *point);

// Where a disc that fits at `from` ends up when it heads for `to` and slides along what it meets.
nav_point nav_slide(reader *cursor, double radius, nav_point from, nav_point to);
