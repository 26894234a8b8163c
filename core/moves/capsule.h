// Whether a disc has room along a segment. A capsule is the shape that the disc sweeps.
#pragma once

#include "map/grid.h"

typedef enum {
    NO_ROOM, // the body touches a barrier
    ROOM,    // it does not, but a one-way side or a diagonal cliff may still stop it
    ROOM_AND_NO_SHUT_SIDE,
} segment_room;

// In cells. Rounding would decide what a smaller disc touches.
static const double MIN_CAPSULE_RADIUS = 1e-3;

// Both ends are on a grid of squares.
segment_room nav_capsule_room(map_reader *reader, nav_point from, nav_point to, double radius);
