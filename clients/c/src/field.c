#include "navd/field.h"

#include <stdlib.h>

#include "client.h"

// Further than this many cells from the world's zero, rounding outgrows NAVD_FIELD_EDGE.
static const double FARTHEST_FIXED_POINT = 1e9;

static const size_t AIM_SIZE = 2 * sizeof(float);

ptrdiff_t navd_field_exact_index(const navd_field *field, double x, double y) {
    nav_point at = nav_frame_to_cells(&field->frame, (nav_point){x, y});
    if (!field->frame.layout)
        return navd_field_cell_index(field, (int64_t)floor(at.x), (int64_t)floor(at.y));
    nav_cell cell = nav_hexagon_at(field->frame.layout, at);
    return navd_field_cell_index(field, cell.col, cell.row);
}

nav_point navd_field_hexagon_way(const navd_field *field, double x, double y, bool smooth) {
    nav_point at = nav_frame_to_cells(&field->frame, (nav_point){x, y});
    nav_cell cell = nav_hexagon_at(field->frame.layout, at);
    return nav_hexagon_steer(&field->frame, at,
                             navd_field_cell_direction(field, cell.col, cell.row), smooth);
}

// NAN sends every look-up the exact way.
static double fixed_point_offset(double origin, double cell_size, int32_t first) {
    if (!(fabs(origin / cell_size) + fabs((double)first) < FARTHEST_FIXED_POINT)) return NAN;
    double corner = ldexp(origin / cell_size + first, NAVD_FIELD_FRACTION_BITS);
    return NAVD_FIELD_ROUNDER + (NAVD_FIELD_EDGE - corner);
}

static void free_cells(navd_field *field) {
    free(field->directions);
    free(field->distances);
    free(field->shut_steps);
    free(field->aims);
    free(field->epoch);
}

void navd_field_destroy(navd_field *field) {
    if (!field) return;
    free_cells(field);
    free(field->grid);
    free(field->name);
    free(field);
}

static nav_rect area_of(const Navd__V1__Grid *grid) {
    return (nav_rect){grid->first_cell->col, grid->first_cell->row, (int32_t)grid->cols,
                      (int32_t)grid->rows};
}

static nav_frame frame_of(const Navd__V1__Grid *grid) {
    return nav_frame_of(grid->has_layout_case ? (nav_layout)grid->layout : NAV_LAYOUT_SQUARE,
                        (nav_point){grid->origin->x, grid->origin->y}, grid->cell_size,
                        grid->line_spacing);
}

static bool describes(const navd_field *field, const Navd__V1__Grid *grid) {
    nav_rect area = area_of(grid);
    nav_frame frame = frame_of(grid);
    return field->frame.layout == frame.layout && field->frame.unit.x == frame.unit.x &&
           field->frame.unit.y == frame.unit.y && strcmp(field->epoch, grid->epoch) == 0 &&
           field->cell_size == grid->cell_size && field->origin.x == grid->origin->x &&
           field->origin.y == grid->origin->y && memcmp(&field->area, &area, sizeof area) == 0;
}

// Gives the field the grid's geometry, and cells that are yet to be filled.
static bool reshape(navd_field *field, const Navd__V1__Grid *grid, bool has_aims) {
    size_t count = (size_t)grid->cols * grid->rows;
    navd_field shaped = *field;
    shaped.directions = malloc(count);
    shaped.distances = malloc(count * sizeof(float));
    shaped.shut_steps = malloc(count);
    shaped.aims = has_aims ? malloc(count * AIM_SIZE) : NULL;
    shaped.epoch = strdup(grid->epoch);
    if (!shaped.directions || !shaped.distances || !shaped.shut_steps || !shaped.epoch ||
        (has_aims && !shaped.aims)) {
        free_cells(&shaped);
        return false;
    }
    shaped.area = area_of(grid);
    shaped.origin = (nav_point){grid->origin->x, grid->origin->y};
    shaped.cell_size = grid->cell_size;
    shaped.scale = ldexp(1 / grid->cell_size, NAVD_FIELD_FRACTION_BITS);
    shaped.offset.x = fixed_point_offset(shaped.origin.x, shaped.cell_size, shaped.area.col);
    shaped.offset.y = fixed_point_offset(shaped.origin.y, shaped.cell_size, shaped.area.row);
    shaped.frame = frame_of(grid);
    if (shaped.frame.layout) shaped.offset.x = NAN;
    free_cells(field);
    *field = shaped;
    return true;
}

static bool lies_on(const Navd__V1__GetFieldResponse *part, nav_rect area) {
    size_t count = (size_t)part->cols * part->rows;
    return part->directions.len == count && part->distances.len == count * sizeof(float) &&
           (!part->shut_steps.len || part->shut_steps.len == count) &&
           (!part->aims.len || part->aims.len == count * AIM_SIZE) &&
           (!count || (part->col >= area.col && part->row >= area.row &&
                       (int64_t)part->col - area.col + part->cols <= area.cols &&
                       (int64_t)part->row - area.row + part->rows <= area.rows));
}

static void paste(navd_field *field, const Navd__V1__GetFieldResponse *part) {
    size_t cols = part->cols;
    for (uint32_t y = 0; cols && y < part->rows; y++) {
        ptrdiff_t to = navd_field_cell_index(field, part->col, (int64_t)part->row + y);
        memcpy(field->directions + to, part->directions.data + y * cols, cols);
        memcpy(field->distances + to, part->distances.data + y * cols * sizeof(float),
               cols * sizeof(float));
        if (field->aims)
            memcpy(field->aims + 2 * to, part->aims.data + y * cols * AIM_SIZE, cols * AIM_SIZE);
        if (part->shut_steps.len)
            memcpy(field->shut_steps + to, part->shut_steps.data + y * cols, cols);
        else
            memset(field->shut_steps + to, 0, cols);
    }
    field->corner_clearance = part->corner_clearance;
    field->revision = part->revision;
}

typedef enum { DOWNLOADED, FAILED, MISMATCHED } download_result;

static download_result apply(navd_client *client, navd_field *field, const Navd__V1__Grid *grid,
                             const Navd__V1__GetFieldResponse *part, bool is_whole) {
    if (grid->has_floors_case && grid->floors > 1) {
        navd_fail(&client->error, "invalid_argument",
                  "a local field cannot hold several floors; use SampleField");
        return FAILED;
    }
    if (!grid->first_cell || !grid->origin || !lies_on(part, area_of(grid))) return MISMATCHED;
    if (is_whole ? part->cols != grid->cols || part->rows != grid->rows : !describes(field, grid))
        return MISMATCHED;
    if (!is_whole && part->directions.len && !part->aims.len != !field->aims) return MISMATCHED;
    if (is_whole && !reshape(field, grid, part->aims.len)) {
        navd_fail_memory(&client->error);
        return FAILED;
    }
    paste(field, part);
    return DOWNLOADED;
}

static download_result download(navd_client *client, navd_field *field, bool is_whole) {
    Navd__V1__GetGridRequest get_grid = NAVD__V1__GET_GRID_REQUEST__INIT;
    Navd__V1__GetFieldRequest get_field = NAVD__V1__GET_FIELD_REQUEST__INIT;
    get_grid.grid = get_field.grid = field->grid;
    get_field.field = field->name;
    get_field.distances = get_field.shut_steps = get_field.aims = true;
    if (!is_whole) {
        get_field.has_since_case = NAVD__V1__GET_FIELD_REQUEST__HAS_SINCE_SINCE;
        get_field.since = field->revision;
        get_field.epoch = field->epoch;
    }
    uint32_t first = navd_send(client, "GetGrid", &get_grid.base);
    Navd__V1__GetFieldResponse *part =
        first ? navd_call(client, "GetField", &get_field.base) : NULL;
    Navd__V1__Grid *grid = navd_wait(client, first);
    download_result result = grid && part ? apply(client, field, grid, part, is_whole) : FAILED;
    navd_free(grid);
    navd_free(part);
    return result;
}

bool navd_field_update(navd_client *client, navd_field *field) {
    download_result result = field->epoch ? download(client, field, false) : MISMATCHED;
    if (result == MISMATCHED) result = download(client, field, true);
    if (result == MISMATCHED)
        navd_fail(&client->error, "aborted",
                  "the grid \"%s\" changed its shape during the download", field->grid);
    return result == DOWNLOADED;
}

navd_field *navd_field_fetch(navd_client *client, const char *grid, const char *name) {
    navd_field *field = calloc(1, sizeof *field);
    if (!field || !(field->grid = strdup(grid)) || !(field->name = strdup(name)))
        navd_fail_memory(&client->error);
    else if (navd_field_update(client, field))
        return field;
    navd_field_destroy(field);
    return NULL;
}
