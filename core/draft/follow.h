// The last part of a draft: bringing the grid's following profiles up to date with its default map.
#pragma once

#include "map/grid.h"

// What an edit did to one chunk of the default map or of a follower.
typedef struct {
    nav_cell pos;
    box dirty, walls; // around the cells that were written, and those that opened or closed
    bool is_cheaper;
    area_set areas; // of the terrain and the obstacles in `dirty`
} chunk_change;

typedef ARRAY(chunk_change) change_list;

// Zeroed, it has not begun.
typedef struct {
    change_list changes;  // of the default map
    change_list composed; // of the follower in hand
    bool is_all_cheaper;  // by a link or a rule, which every follower feels
    bool has_new_walls;   // some follower has, or the list of them changed
    // A draft that is made for one query leaves out the profiles that the query does not read.
    bool is_for_one_profile;
    int profile;
    box reach;      // in chunks: an edit does nothing to the own chunks outside it
    area_set areas; // of all `changes`
    size_t next_survey;
    int next_follower;
    enum { FOLLOW_START, FOLLOW_COMPOSE, FOLLOW_SURROUND, FOLLOW_RETIRE } stage;
    size_t next_chunk;
    const follower *old; // the follower in hand, in the base; NULL if it is new
    bool is_rebuilt;     // it is made again for every chunk, and not just for `changes`
    bool feels_cheaper;
} follow_state;

struct grid_draft;
nav_result nav_follow_step(nav_search *search, struct grid_draft *draft);

// follow_chunk.c. Those that return a bool fail if memory runs out.

// Adds the areas of the chunk's terrain and obstacles within `area`, and perhaps of some near it.
void nav_survey_areas(const map_chunk *chunk, box area, area_set *found);

// Makes the follower's chunk for `change` from the default map's, and says in `change` what that
// did to the follower. `old` is what the follower had there in the base.
map_chunk *nav_follow_chunk(struct grid_draft *draft, const follower *item, const map_chunk *old,
                            chunk_change *change);

// Gives the follower its own chunks in the halo of one that changed, and drops the derived data
// that depended on its old walls.
bool nav_follow_surround(nav_grid *grid, follower *item, const chunk_change *change);

// Removes the own chunks at and around `chunk_pos` that the follower no longer needs. Increases up
// to the edit `horizon` do not count.
bool nav_follow_retire(nav_grid *grid, follower *item, nav_cell chunk_pos, uint64_t horizon);

// Takes over `chunk`, which may be NULL after a failure, as one of the follower's own.
bool nav_follower_keep(nav_memory *memory, follower *item, map_chunk *chunk);
