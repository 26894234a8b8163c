// Edits make a new revision that shares whatever they did not touch.
#pragma once

#include "nav/grid.h"

#ifdef __cplusplus
extern "C" {
#endif

enum { NAV_MAX_ID_BYTES = 256, NAV_MAX_LINKS = 65536, NAV_MAX_LINK_DATA_BYTES = 4096 };
#define NAV_MAX_LINK_COST 1e6
#define NAV_MAX_INFLUENCE 1e6

typedef struct {
    const char *id; // 1 to NAV_MAX_ID_BYTES
    nav_shape shape;
    // 0 blocks. Another cost replaces that of open terrain. Where obstacles overlap, a blocker
    // wins, then the highest cost.
    float cost;
    uint32_t area; // up to NAV_MAX_AREA
} nav_obstacle;

typedef struct {
    uint32_t area;
    float cost; // 0 blocks
} nav_area_cost;

// A profile that follows "default" through all edits, except that terrain and obstacles of these
// areas have these costs. It costs memory and edit time only where that makes it differ.
typedef struct {
    const char *id;
    const nav_area_cost *areas; // each area at most once
    size_t count;
} nav_following_profile;

// A destination for the fields that follow one of its groups.
typedef struct {
    const char *id;
    nav_place at;
    uint32_t groups;  // a bit mask
    double influence; // a head start in cost units, within NAV_MAX_INFLUENCE of zero
} nav_target;

// A ladder, jump or teleport between the cells of two places. A body takes it if it fits in both.
typedef struct {
    const char *id;
    nav_place from, to;
    double cost; // from 0 to NAV_MAX_LINK_COST, whatever the distance
    bool two_way;
    const char *kind; // up to NAV_MAX_ID_BYTES; NULL is ""
    const char *data; // the caller's, up to NAV_MAX_LINK_DATA_BYTES; NULL is ""
} nav_link;

// Names of profiles. None means "default".
typedef struct {
    const char *const *names;
    size_t count;
} nav_profiles;

typedef enum {
    NAV_OP_SET,
    NAV_OP_PATCH,
    NAV_OP_PUT_OBSTACLE,
    NAV_OP_REMOVE_OBSTACLE,
    NAV_OP_CLEAR_OBSTACLES,
    NAV_OP_PUT_TARGET,
    NAV_OP_REMOVE_TARGET,
    NAV_OP_PUT_LINK,
    NAV_OP_REMOVE_LINK,
    NAV_OP_SET_EXITS,
    NAV_OP_PATCH_EXITS,
    NAV_OP_PATCH_HEIGHTS,
    NAV_OP_MOVE_WINDOW,
    NAV_OP_SET_RULES,
    NAV_OP_PUT_PROFILE,
    NAV_OP_REMOVE_PROFILE,
} nav_op_kind;

typedef struct {
    nav_op_kind kind;
    union {
        struct {
            nav_shape shape;
            float cost;
            uint32_t area;
        } set; // paints terrain
        struct {
            nav_rect area; // the part off the grid is ignored
            nav_costs costs;
            const uint8_t *areas; // NAV_OP_PATCH: beside the costs or alone; NULL leaves them
            bool has_floor;       // without one, it reaches every floor
            int32_t floor;
        } patch; // replaces a block of terrain; of exits, from `bytes`; or of heights, from
                 // `floats`
        nav_obstacle obstacle;         // adds it, or moves the one with its id
        nav_target target;             // likewise
        nav_link link;                 // likewise
        nav_following_profile profile; // likewise
        const char *id;                // to remove; an unknown one is fine
        struct {
            nav_shape shape;
            uint8_t sides; // of NAV_EXIT_ALL
        } exits;
        // Moves the window. The cells that stay are kept, and new ones are walls with no floor.
        nav_cell first_cell;
        struct {
            bool has_diagonal, has_radius;
            nav_diagonal diagonal;
            double radius;
        } rules;
    };
    // The movement maps that painting, an obstacle or a link reaches. Naming a new one makes it, as
    // open ground. Clearing obstacles takes those that reach any of these, or with none, all. No
    // other op takes profiles, and none takes a following profile.
    nav_profiles profiles;
} nav_op;

// Holds when the body fits at every one of these places, and every `from` can reach some `to`.
typedef struct {
    const nav_place *from, *to;
    size_t from_count, to_count;
    nav_body body;
} nav_guard;

typedef struct {
    const nav_op *ops;
    size_t op_count;
    uint64_t if_revision;            // if not 0, fail with NAV_CONFLICT at any other revision
    const nav_guard *keep_connected; // if set, refuse unless it holds afterwards
    bool require_open; // refuse if a new obstacle covers a wall or an obstacle, or leaves the grid
    size_t max_obstacles, max_targets; // if not 0, fail with NAV_LIMIT to grow past these
} nav_edit;

typedef enum {
    NAV_EDIT_ACCEPTED,
    NAV_EDIT_NOT_OPEN,     // by `require_open`
    NAV_EDIT_COVERS_PLACE, // by `keep_connected`: the body would not fit at one of its places
    NAV_EDIT_CUTS_OFF,     // by `keep_connected`: some `from` would reach no `to`
} nav_edit_verdict;

typedef struct {
    nav_edit_verdict verdict;
    const nav_grid *grid;    // the next revision, or NULL if refused; retain it to keep it
    nav_rect changed;        // holds every cell whose effective cost changed; may be empty
    const uint32_t *cut_off; // indexes of the `from` places that would reach no `to`
    size_t cut_off_count;
} nav_edit_outcome;

// Applies the ops in order, all or none. `grid` itself never changes, so a dry run is an edit whose
// outcome is not kept.
nav_result nav_edit_begin(nav_search *search, const nav_grid *grid, const nav_edit *edit);
const nav_edit_outcome *nav_edit_result(const nav_search *search);

// Writes a byte for every cell, row by row: 1 where the cell is open and `guard` would hold with a
// one-cell obstacle on it.
nav_result nav_buildable_begin(nav_search *search, const nav_grid *grid, const nav_guard *guard,
                               uint8_t *mask);

// These fill an array as long as the count in `nav_grid_statistics`, in an order that depends on
// the ids alone. Text and polygons point into the grid. `profiles` may be NULL; it gets a mask for
// each, with a bit for each index of `nav_grid_profile`.
void nav_grid_obstacles(const nav_grid *grid, nav_obstacle *obstacles, uint32_t *profiles);
void nav_grid_links(const nav_grid *grid, nav_link *links, uint32_t *profiles);
void nav_grid_targets(const nav_grid *grid, nav_target *targets);
// These are in order of id, and each one's areas are in order too.
void nav_grid_following_profiles(const nav_grid *grid, nav_following_profile *profiles);

#ifdef __cplusplus
}
#endif
