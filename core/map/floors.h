// How a grid keeps several floors. They lie side by side in one profile map, with walls between
// them, so that all that reads a map reads them. A position in that map is a *stored* one; the same
// position on floor 0 is *flat*, and is what callers give and get.
//
// Each piece of ground has one home floor, and neighbouring floors hold copies of it. A *seam*
// joins a copy to its original, wherever the copy touches ground that is at home on its floor.
// Solvers take a seam as a link that costs nothing.
#pragma once

#include "base/box.h"
#include "base/counted.h"

typedef struct {
    box area;                   // stored; holds all the copies
    uint64_t copies[CHUNK];     // by row
    uint8_t homes[CHUNK_CELLS]; // row by row
} home_block;

typedef struct {
    nav_cell ends[2]; // stored
} floor_seam;

// Seams that lie together between the same two floors, as on one flight of stairs.
typedef struct {
    box areas[2]; // stored; that on the lower-numbered floor comes first
} floor_crossing;

enum { MAX_FLOOR_CROSSINGS = 1024 };

typedef struct {
    counted head;
    int count, across; // floors in all, and in each row of them
    box bounds;        // flat
    box chunks;        // stored, of all floors
    nav_cell corner;   // where floor 0's share of the map begins, in the walls round it
    nav_cell pitch;    // from one floor to the next; whole chunks
    double agent_height;
    size_t seam_count, bytes;
    floor_seam *seams;
    size_t crossing_count; // if over MAX_FLOOR_CROSSINGS, some seams are in none
    floor_crossing *crossings;
    home_block *homes[]; // for each chunk; NULL if it has no copies
} floor_layout;

// From a flat position to the stored one on a floor.
static inline nav_cell floor_offset(const floor_layout *floors, int floor) {
    if (!floor) return (nav_cell){0};
    if (floor < floors->across) return (nav_cell){floor * floors->pitch.col, 0};
    return (nav_cell){floor % floors->across * floors->pitch.col,
                      floor / floors->across * floors->pitch.row};
}

static inline nav_cell cell_plus(nav_cell cell, nav_cell offset) {
    return (nav_cell){cell.col + offset.col, cell.row + offset.row};
}

// In these functions, `floors` is NULL for a grid of one floor.

static inline int floor_count(const floor_layout *floors) {
    return floors ? floors->count : 1;
}

// The floor on which a stored cell lies.
static inline int floor_of(const floor_layout *floors, nav_cell stored) {
    if (!floors) return 0;
    int32_t x = stored.col - floors->corner.col, y = stored.row - floors->corner.row;
    return (x < floors->pitch.col ? 0 : x / floors->pitch.col) +
           (y < floors->pitch.row ? 0 : y / floors->pitch.row * floors->across);
}

// `stored` lies on one floor.
static inline int floor_of_box(const floor_layout *floors, box stored) {
    return floor_of(floors, (nav_cell){stored.x0, stored.y0});
}

static inline nav_cell stored_cell(const floor_layout *floors, int floor, nav_cell flat) {
    return cell_plus(flat, floor_offset(floors, floor));
}

static inline nav_cell flat_cell(const floor_layout *floors, nav_cell stored) {
    if (!floors) return stored;
    return (nav_cell){floors->corner.col + (stored.col - floors->corner.col) % floors->pitch.col,
                      floors->corner.row + (stored.row - floors->corner.row) % floors->pitch.row};
}

static inline box stored_box(const floor_layout *floors, int floor, box flat) {
    nav_cell by = floor_offset(floors, floor);
    return (box){flat.x0 + by.col, flat.y0 + by.row, flat.x1 + by.col, flat.y1 + by.row};
}

// `stored` lies on one floor.
static inline box flat_box(const floor_layout *floors, box stored) {
    nav_cell first = flat_cell(floors, (nav_cell){stored.x0, stored.y0});
    return (box){first.col, first.row, first.col + stored.x1 - stored.x0,
                 first.row + stored.y1 - stored.y0};
}

static inline int floor_of_point(const floor_layout *floors, nav_point stored) {
    return floors ? floor_of(floors, (nav_cell){(int32_t)stored.x, (int32_t)stored.y}) : 0;
}

static inline nav_point stored_point(const floor_layout *floors, int floor, nav_point flat) {
    nav_cell offset = floor_offset(floors, floor);
    return floor ? (nav_point){flat.x + offset.col, flat.y + offset.row} : flat;
}

static inline nav_point flat_point(const floor_layout *floors, nav_point stored) {
    if (!floors) return stored;
    int32_t x = (int32_t)stored.x - floors->corner.col, y = (int32_t)stored.y - floors->corner.row;
    if (x >= floors->pitch.col) stored.x -= x - x % floors->pitch.col;
    if (y >= floors->pitch.row) stored.y -= y - y % floors->pitch.row;
    return stored;
}

// NULL if the chunk has no copies.
static inline const home_block *homes_in(const floor_layout *floors, nav_cell chunk_pos) {
    if (!floors || !box_holds(floors->chunks, chunk_pos)) return NULL;
    return floors->homes[box_index(floors->chunks, chunk_pos)];
}

// The same chunk's rows of copies, or NULL.
static inline const uint64_t *copies_in(const floor_layout *floors, nav_cell chunk_pos) {
    const home_block *block = homes_in(floors, chunk_pos);
    return block ? block->copies : NULL;
}

static inline bool is_copy(const floor_layout *floors, nav_cell stored) {
    const home_block *block = homes_in(floors, chunk_of(stored));
    return block && has_bit(block->copies[stored.row & CHUNK_MASK], stored.col & CHUNK_MASK);
}

// The home floor of the ground that a stored cell holds.
static inline int home_of(const floor_layout *floors, nav_cell stored) {
    const home_block *block = homes_in(floors, chunk_of(stored));
    return block ? block->homes[(stored.row & CHUNK_MASK) * CHUNK + (stored.col & CHUNK_MASK)]
                 : floor_of(floors, stored);
}

// The original of a copy, or else the cell itself.
static inline nav_cell home_cell(const floor_layout *floors, nav_cell stored) {
    if (!is_copy(floors, stored)) return stored;
    return stored_cell(floors, home_of(floors, stored), flat_cell(floors, stored));
}
