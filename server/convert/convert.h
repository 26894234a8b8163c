// From the schema's messages to core's types. These check what core cannot see, such as a missing
// field or a list of the wrong length; core checks the rest. A failure's message starts with the
// field's name, so a caller can put its own position in front.
#pragma once

#include <nav/nav.h>
#include <navd/v1/nav.pb-c.h>

#include "base/arena.h"
#include "base/failure.h"
#include "codec/message.h"

enum { MAX_NAME_SIZE = 128, MAX_KEY_SIZE = 256, EPOCH_SIZE = 17 };

// For the names of grids and of what they hold.
bool check_name(const char *field, const char *name, failure *error);

// For watch keys and request ids.
bool check_key(const char *field, const char *key, failure *error);

// Fails with resource_exhausted if `count` is over `most`, the setting named `flag`.
bool check_limit(const char *what, uint64_t count, uint64_t most, const char *flag, failure *error);

bool read_place(const char *field, const Navd__V1__Place *given, nav_place *place, failure *error);
bool read_shape(const char *field, const Navd__V1__Shape *given, nav_shape *shape, failure *error);
bool read_cost(double given, float *cost, failure *error);

// These allocate the list from `a`.
bool read_places(const char *field, Navd__V1__Place *const *given, size_t count, arena *a,
                 const nav_place **places, failure *error);
bool read_avoid(Navd__V1__Shape *const *given, size_t count, arena *a, const nav_shape **shapes,
                failure *error);

// For a message with radius, agent_size and profile.
#define BODY_OF(m)                                                                                 \
    ((nav_body){(m)->has_radius_case != 0, (m)->has_radius_case ? (m)->radius : 0,                 \
                (m)->agent_size > INT32_MAX ? INT32_MAX : (int32_t)(m)->agent_size, (m)->profile})

// Gives an `optional` field a value. protobuf-c marks presence with the field's number.
#define SET_OPTIONAL(m, name, value)                                                               \
    ((m)->name = (value),                                                                          \
     (m)->has_##name##_case = message_find_field((m)->base.descriptor, text_of(#name))->id)

// Sees flat x,y as points, in place.
bool read_points(const char *field, const double *flat, size_t size, const nav_point **points,
                 size_t *count, failure *error);

// The `heights` beside a flat list of points. They are NULL if there are none.
bool read_point_heights(const float *given, size_t count, size_t points, const float **heights,
                        failure *error);

bool read_floor(const nav_grid *grid, uint32_t given, int32_t *floor, failure *error);

// The ways to give a block of cells, which PutGrid and patches share.
typedef struct cell_source {
    uint32_t cols, rows;
    char *const *text;
    size_t text_rows;
    ProtobufCBinaryData bytes, floats;
} cell_source;

#define CELL_SOURCE(m)                                                                             \
    ((cell_source){(m)->cols, (m)->rows, (m)->text, (m)->n_text, (m)->cost_bytes, (m)->cost_floats})

// Sets area->cols and area->rows. `costs` is zeroed if there is no source.
bool read_cells(cell_source source, arena *a, nav_rect *area, nav_costs *costs, failure *error);

// Numbers of four bytes, which a message takes as a list or packed.
typedef struct numbers {
    const char *list_name, *packed_name;
    const void *list;
    size_t list_count;
    ProtobufCBinaryData packed;
} numbers;

#define HEIGHTS_OF(m)                                                                              \
    ((numbers){"heights", "heightFloats", (m)->heights, (m)->n_heights, (m)->height_floats})

// Counts them in groups of `group`. `values` is NULL if there are none, and need not be aligned.
bool read_numbers(numbers given, size_t group, const void **values, size_t *count, failure *error);
// None, or one for each cell.
bool read_heights(numbers given, size_t cells, const void **heights, failure *error);

static inline nav_cell cell_of_place(const nav_grid *grid, nav_place place) {
    return place.is_cell ? place.cell : nav_grid_cell_at(grid, place.point);
}

// ops.c
bool read_ops(const nav_grid *grid, Navd__V1__EditOp *const *given, size_t count, arena *a,
              const nav_op **ops, failure *error);
bool read_guard(const Navd__V1__Guard *given, arena *a, nav_guard *guard, failure *error);

// All the cells of a grid.
nav_rect grid_area(const nav_grid *grid);

// The part of a grid that a request asks for.
typedef struct window {
    const int32_t *col, *row; // NULL for the grid's first
    uint32_t cols, rows;      // 0 for all the rest
} window;

#define WINDOW_OF(m)                                                                               \
    ((window){(m)->has_col_case ? &(m)->col : NULL, (m)->has_row_case ? &(m)->row : NULL,          \
              (m)->cols, (m)->rows})

// Cuts it to the grid, and fails if nothing is left.
bool read_window(const nav_grid *grid, window given, nav_rect *area, failure *error);

// For a message with col, row, cols and rows.
#define WRITE_AREA(m, area)                                                                        \
    ((m)->col = (area).col, (m)->row = (area).row, (m)->cols = (uint32_t)(area).cols,              \
     (m)->rows = (uint32_t)(area).rows)

static inline size_t area_cells(nav_rect area) {
    return (size_t)area.cols * (size_t)area.rows;
}

static inline uint64_t revision_of(const nav_grid *grid) {
    return nav_grid_definition(grid)->revision;
}

// These fill `out` and return it.
Navd__V1__Point *write_point(nav_point point, Navd__V1__Point *out);
Navd__V1__Cell *write_cell(nav_cell cell, Navd__V1__Cell *out);

// Fails as aborted if a request's ifEpoch is set, and is not the grid's.
bool check_epoch(const nav_grid *grid, const char *if_epoch, failure *error);
void write_epoch_bits(uint64_t bits, char epoch[EPOCH_SIZE]);
void write_epoch(const nav_grid *grid, char epoch[EPOCH_SIZE]);

// NULL if the call is empty.
message *batch_call_request(const Navd__V1__BatchCall *given);

// An areaBytes for `block`. `*areas` is NULL if it is empty.
bool read_areas(ProtobufCBinaryData given, nav_rect block, const uint8_t **areas, failure *error);

typedef struct stop_source {
    Navd__V1__Shape *const *no_stop, *const *must_stop;
    size_t no_stop_count, must_stop_count;
} stop_source;

#define STOPS_OF(m) ((stop_source){(m)->no_stop, (m)->must_stop, (m)->n_no_stop, (m)->n_must_stop})

bool read_stops(stop_source given, arena *a, nav_stops *stops, failure *error);

// For a request with eyeHeight.
#define EYE_OF(m, profile) ((nav_eye){(profile), (m)->has_eye_height_case != 0, (m)->eye_height})
