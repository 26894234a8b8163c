// Brings an any-angle field's aims in line with its distances.
#pragma once

#include "field/field.h"

typedef struct {
    tile_sweep *sweep; // finished; its queue orders the tiles
    nav_field *field;
    const nav_field *old; // NULL in a build
    const tile_list *dirty;
    size_t queued; // of `dirty`
    box changed;   // holds every cell whose aim differs from `old`
} aim_update;

// `dirty` holds every tile whose ways or moves may differ from those of `old`.
void nav_aim_update_begin(aim_update *state, tile_sweep *sweep, nav_field *field,
                          const nav_field *old, const tile_list *dirty);
nav_result nav_aim_update_step(nav_search *search, aim_update *state);
