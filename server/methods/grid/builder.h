// Making a grid aside, from whatever source, and putting it in place in one stage.
#pragma once

#include <nav/bake.h>
#include <nav/floors.h>

#include "methods/grid/saved_bakes.h"
#include "rpc/call.h"

// The state of a call that makes a grid, or the first member of that state.
typedef struct grid_builder {
    nav_grid_def def; // starts with the defaults and the right revision and epoch
    nav_grid *grid;
    table fields; // of field_entry
    name_map crowds, trees;
    lease *lease;
    const core_task *part;        // that grid_builder_build is running
    const uint8_t *exits;         // if set, grid_builder_build gives the grid these
    ProtobufCBinaryData areas;    // and these
    float *cast_heights;          // what a mesh is cast into
    nav_mesh_omissions omissions; // of that cast
    nav_floors floors;            // what a mesh is read into as solid
    bool is_reading_solid;
    const nav_grid *peers[32]; // whose bakes it may be able to share
    size_t peer_count;
    nav_bake_level bake_level;
    call_stage *after_bake;
    bool takes_turn_to_bake; // see world_bake_queue; recovery always does
    saved_bake saved_bake;
    bool has_new_bake;
    bool defers_fields; // a restore leaves them to be built when they are first read
} grid_builder;

// For a first stage. Makes call->state `size` bytes that start with a grid_builder, or fails the
// call and returns NULL.
void *grid_builder_start(call *c, size_t size, double ttl_seconds);

// For a request's ttlSeconds. It makes none for 0.
bool make_lease(call *c, double seconds, lease **made);

// Fails on hexagons, naming `field` as what does not work there.
bool require_squares(nav_layout layout, const char *field, failure *error);

// For a request with origin, diagonal and radius.
#define READ_RULES(def, m)                                                                         \
    ((def)->origin = (m)->origin ? (nav_point){(m)->origin->x, (m)->origin->y} : (nav_point){0},   \
     (def)->diagonal = (nav_diagonal)(m)->diagonal,                                                \
     (def)->radius = (m)->has_radius_case ? (m)->radius : 0)

// The halves of a core_task that makes the cells.
nav_result grid_builder_begin(task *t, nav_search *search, nav_rect area, nav_costs costs);
void grid_builder_take(task *t, nav_search *search);

// Runs `first`, whose `read` is grid_builder_take, and whatever else it takes to have the grid.
void grid_builder_build(call *c, uint64_t effort, const core_task *first, call_stage *then);

// Gives `def` its cells, if they are within the limit.
bool grid_builder_set_area(task *t, nav_rect area);

// As grid_builder_begin, with the geometry, the rules and the cells of a request.
nav_result grid_builder_begin_from(task *t, nav_search *search,
                                   const Navd__V1__PutGridRequest *given);

// Bakes the grid if that is wanted or a level is given, and goes on with `then`.
void grid_builder_bake(call *c, bool is_wanted, Navd__V1__Grid__BakeLevel level, call_stage *then);

// Sets the fields of a grid's description that are about its bake.
void write_bake_state(const nav_grid *grid, Navd__V1__Grid *out);

// The last stage, whose reply, if the call has one, is a Grid.
void grid_builder_install(call *c);

bool describe_grid(call *c, const char *name, const nav_grid *grid, const lease *ttl,
                   Navd__V1__Grid *out);
