// The inside of a crowd. Lengths are in cells and times in seconds. Saved crowds hold the numbers
// of the enums here, so new values go at the end.
#pragma once

#include "behaviour/behaviour.h"
#include "crowd/compact.h"
#include "moves/ground.h"
#include "steering/formation.h"
#include "steering/point_index.h"

// Only saves of format 1 hold fields to a place.
typedef enum { FIELD_TO_PLACE, FIELD_TO_GROUP, FIELD_NAMED } field_kind;

// What a field that agents share is made from. Members that its kind does not use are zero.
typedef struct {
    field_kind kind;
    uint32_t group;
    int profile;
    double radius;
    char name[NAV_MAX_NAME_BYTES + 1];
} field_key;

typedef struct {
    field_key def;
    const nav_field *field; // a cache; NULL if not built, or if the name has no field
    uint64_t fingerprint;   // of the field's definition at the last step, or 0
    size_t users;           // 0 for a free entry
} shared_field;

static const double WALL_MARGIN = 1.0 / 16; // that an agent with AGENT_CLEAR_OF_WALLS has at least

struct nav_crowd {
    counted head;
    nav_crowd_def def;
    const nav_grid *grid;
    bool is_behind;      // it has yet to see `grid`, as if that had been edited
    bool missed_opening; // and that edit opened a cell or made one cheaper
    uint64_t tick;
    uint32_t next_to_plan; // the id at which the queue for paths starts
    size_t count;
    atomic_size_t changed, events;
    bool has_no_paths;        // so none need be released; it may be false even so
    agent *agents;            // in order of id; NULL in the compact form
    const agent_array *array; // holds them, or in the compact form those of the last full crowd
    // The compact form.
    bool is_compact;
    size_t full_count; // of the agents in `array`
    motion_block **blocks;
    size_t slot_count;
    const slot_list *slots; // NULL if no slot is empty
    bool only_follows;      // so its next step may be compact; not saved
    char *tree_states;      // one for each agent
    size_t tree_state_size;
    size_t field_count, tree_count;
    shared_field *fields;
    size_t formation_count;
    formation *formations;
    point_index *targets; // a cache of the grid's, if a tree asks for a group; else NULL
    const nav_behaviour *trees[NAV_MAX_CROWD_TREES]; // NULL for a free entry
};

// An agent of a crowd in either form. The result may point to `spare`.
static inline const agent *agent_at(const nav_crowd *crowd, size_t index, agent *spare) {
    if (!crowd->is_compact) return &crowd->agents[index];
    nav_compact_read(crowd, index, spare);
    return spare;
}

// Likewise, for reading only what commands set, such as its id, team or tree.
static inline const agent *peek_agent(const nav_crowd *crowd, size_t index) {
    return crowd->is_compact ? nav_compact_peek(crowd, index) : &crowd->agents[index];
}

static inline size_t slot_count_of(const nav_crowd *crowd) {
    return crowd->is_compact ? crowd->slot_count : crowd->count;
}

static inline size_t slot_at(const nav_crowd *crowd, size_t index) {
    return crowd->slots ? crowd->slots->slots[index] : index;
}

static inline tree_state *tree_state_at(const nav_crowd *crowd, size_t index) {
    return (tree_state *)(void *)(crowd->tree_states + index * crowd->tree_state_size);
}

static inline tree_state *tree_state_of(const nav_crowd *crowd, const agent *self) {
    return tree_state_at(crowd, (size_t)(self - crowd->agents));
}

static inline const nav_behaviour *tree_of(const nav_crowd *crowd, const agent *self) {
    return self->tree ? crowd->trees[self->tree - 1] : NULL;
}

static inline formation *formation_of(const nav_crowd *crowd, const agent *self) {
    return &crowd->formations[self->formation - 1];
}

static inline nav_body disc_in_world(const nav_grid *grid, double radius, int profile) {
    return (nav_body){.has_radius = true,
                      .radius = radius * grid->def.cell_size,
                      .profile = nav_grid_profile(grid, (size_t)profile)};
}

// Whether the best path between two points in sight of each other is the straight line.
static inline bool is_plain(const profile_map *map) {
    return has_one_cost(map) && !map->links && !map->floors;
}

// Where the map stores a flat cell of an agent's floor.
static inline nav_cell on_floor_of(const nav_grid *grid, const agent *self, nav_cell cell) {
    return stored_cell(grid_floors(grid), self->floor, cell);
}

// `reader` is on the agent's profile and floor.
static inline float height_under(const nav_grid *grid, map_reader *reader, const agent *self) {
    return reader->map->has_relief ? nav_ground_height(reader, self->position)
                                   : grid_height(grid, cell_of(self));
}

// Two such grids may differ in what they have derived, and in nothing else.
static inline bool is_same_revision(const nav_grid *a, const nav_grid *b) {
    return a->def.revision == b->def.revision && a->def.epoch == b->def.epoch &&
           a->edit_number == b->edit_number;
}

// Brings a point that is far off the grid nearer, so that lengths to it stay small.
static inline nav_point kept_near(const nav_grid *grid, nav_point point) {
    box limit = box_grown(grid->default_map.bounds, NAV_MAX_SIDE);
    return (nav_point){MIN(MAX(point.x, (double)limit.x0), (double)limit.x1),
                       MIN(MAX(point.y, (double)limit.y0), (double)limit.y1)};
}

static inline nav_point point_of_place(const nav_grid *grid, nav_place place) {
    return kept_near(grid, place.is_cell ? centre_of(place.cell) : from_world(grid, place.point));
}

// Makes room for agents in a crowd that has none. False if memory runs out.
bool nav_crowd_reserve(nav_crowd *crowd, size_t agents, size_t state_bytes);

// The index of the agent with an id among the first `count`, or `count`.
size_t nav_crowd_find(const nav_crowd *crowd, size_t count, uint32_t id);

size_t nav_crowd_event_count(const nav_crowd *crowd, size_t index);

// The number of the entry with this definition, which is added if need be; or 0 if there is no
// room. The caller counts itself as a user.
uint8_t nav_crowd_share_field(nav_search *search, nav_crowd *crowd, const field_key *def);

// Whether a cell of `grid` may have opened or got cheaper since the crowd's last tick.
bool nav_crowd_missed_opening(const nav_crowd *crowd, const nav_grid *grid);

// An index, yet to be built, of the agents in some teams. Their numbers are their indexes in the
// crowd. NULL if memory runs out.
point_index *nav_crowd_list_teams(const nav_crowd *crowd, uint32_t teams);
