// The inside of a flow field.
#pragma once

#include "field/aims.h"
#include "field/change.h"
#include "nav/field.h"
#include "sweep/sweep.h"

// Goal cells in one row of one tile, and the distance that they start with.
typedef struct {
    nav_cell first; // the row's first cell
    uint64_t cells;
    uint64_t distance;
} seed;

typedef struct {
    counted head;
    size_t count;
    seed items[];
} seed_list;

typedef struct {
    counted head;
    nav_field_def def;
    bool is_for_bake; // so it has no directions, and is reversible if the map is
    char profile[NAV_MAX_ID_BYTES + 1], sight_profile[NAV_MAX_ID_BYTES + 1];
    nav_goal goals[];
} field_spec;

typedef struct {
    counted head;
    uint16_t reached; // a bit for each tile that holds anything
    void *distances;  // tile by tile; it points into `storage`
    uint8_t directions[CHUNK_CELLS];
    uint8_t storage[];
} field_chunk;

// What changed from the version at one revision to the next version.
typedef struct {
    uint64_t revision;
    changed_area changed;
} field_change;

struct nav_field {
    counted head;
    const nav_grid *grid;
    const profile_map *map;
    const field_spec *spec;
    const seed_list *seeds;
    const nav_field *threats;  // of a fleeing field: the one that leads to its threats
    const sweep_kernel *lanes; // for its lane size and unreached value only
    tree chunks;
    size_t chunk_count;
    // These three are for an any-angle field.
    tree aims;
    size_t aim_bytes;
    double corner_clearance; // in cells
    size_t change_count;
    field_change changes[NAV_FIELD_HISTORY]; // newest first
};

// A field with no cells yet. NULL if memory runs out.
nav_field *nav_field_create(const nav_grid *grid, const profile_map *map, const field_spec *spec);

// As `nav_field_begin`.
nav_result nav_landmark_field_begin(nav_search *search, const nav_grid *grid,
                                    const nav_field_def *def);

// These serve as a `sweep_store`, with the field as context.
const void *nav_field_find_tile(void *field, nav_cell first);
void *nav_field_claim_tile(void *context, nav_cell first);

// The distances of the 3x3 tiles about one, row by row, with `none` for those not reached.
void nav_field_find_around(const nav_field *field, nav_cell first, const void *none,
                           const void *around[9]);

// The directions of a tile that is reached, or NULL.
uint8_t *nav_field_tile_directions(const nav_field *field, nav_cell first);

uint8_t nav_field_direction(const nav_field *field, nav_cell cell);
float nav_field_distance(const nav_field *field, nav_cell cell);

// In the sweep's own units.
uint64_t nav_field_lane(const nav_field *field, nav_cell cell);

// For an any-angle field: the point that a cell heads for, in cells from that cell's low corner.
nav_point nav_field_aim(const nav_field *field, nav_cell cell);

// The first link from a cell that accounts for its distance, or NULL.
const directed_link *nav_field_directed_link(const nav_field *field, nav_cell cell);

// The copy of a stored cell's ground from which the field's way goes on, by anything but a seam.
nav_cell nav_field_past_seams(const nav_field *field, nav_cell cell);
