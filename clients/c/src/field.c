// Downloading a local field, and keeping it current.
#include "navd/field.h"

#include <stdlib.h>

#include "client.h"

// Further than this many cells from the world's zero, rounding outgrows NAVD_FIELD_EDGE.
static const double FARTHEST_FIXED_POINT = 1e9;

typedef Navd__V1__GetFieldResponse field_reply;

static const size_t AIM_SIZE = 2 * sizeof(float);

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
    free(field->heights);
    free(field->copies);
    free(field->floors);
    free(field->epoch);
}

void navd_field_destroy(navd_field *field) {
    if (!field) return;
    free_cells(field);
    free(field->grid);
    free(field->name);
    free(field);
}

static uint32_t floors_of(const Navd__V1__Grid *grid) {
    return grid->has_floors_case && grid->floors > 1 ? grid->floors : 0;
}

// The `area` of a field on this grid.
static nav_rect area_of(const Navd__V1__Grid *grid) {
    if (floors_of(grid)) return (nav_rect){0};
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
    return field->floor_count == floors_of(grid) && field->frame.layout == frame.layout &&
           field->frame.unit.x == frame.unit.x && field->frame.unit.y == frame.unit.y &&
           strcmp(field->epoch, grid->epoch) == 0 && field->cell_size == grid->cell_size &&
           field->origin.x == grid->origin->x && field->origin.y == grid->origin->y &&
           memcmp(&field->area, &area, sizeof area) == 0;
}

// A reply's cells are those of its parts, one after another.
typedef struct {
    uint32_t floor;
    nav_rect area;
} field_part;

static size_t part_count(const field_reply *reply) {
    return reply->n_parts ? reply->n_parts : reply->cols && reply->rows;
}

static field_part part_of(const field_reply *reply, size_t index) {
    if (!reply->n_parts)
        return (field_part){0,
                            {reply->col, reply->row, (int32_t)reply->cols, (int32_t)reply->rows}};
    const Navd__V1__GetFieldResponse__Part *part = reply->parts[index];
    return (field_part){part->floor,
                        {part->col, part->row, (int32_t)part->cols, (int32_t)part->rows}};
}

static size_t cells_in(nav_rect area) {
    return (size_t)(uint32_t)area.cols * (uint32_t)area.rows;
}

static void set_area(navd_field *field, nav_rect area) {
    field->area = area;
    field->offset.x = fixed_point_offset(field->origin.x, field->cell_size, area.col);
    field->offset.y = fixed_point_offset(field->origin.y, field->cell_size, area.row);
    if (field->frame.layout) field->offset.x = NAN;
}

// Makes each floor a field whose cells are a stretch of the whole field's.
static void share_out_cells(navd_field *field, const field_reply *reply) {
    navd_field rest = *field;
    rest.floors = NULL;
    rest.floor_count = 0;
    for (uint32_t floor = 0; floor < field->floor_count; floor++) field->floors[floor] = rest;
    for (size_t i = 0; i < reply->n_parts; i++) {
        field_part part = part_of(reply, i);
        field->floors[part.floor] = rest;
        set_area(&field->floors[part.floor], part.area);
        size_t count = cells_in(part.area);
        rest.directions += count;
        rest.distances += count;
        rest.shut_steps += count;
        rest.heights += count;
        rest.copies += count;
    }
}

static void *allocate(size_t size, bool *has_failed) {
    void *block = size ? malloc(size) : NULL;
    *has_failed |= size && !block;
    return block;
}

// Gives the field the grid's geometry, and cells that are yet to be filled.
static bool reshape(navd_field *field, const Navd__V1__Grid *grid, const field_reply *reply) {
    navd_field shaped = *field;
    bool has_failed = false;
    shaped.floor_count = floors_of(grid);
    shaped.directions = allocate(reply->directions.len, &has_failed);
    shaped.distances = allocate(reply->distances.len, &has_failed);
    shaped.shut_steps = allocate(reply->directions.len, &has_failed);
    shaped.aims = allocate(reply->aims.len, &has_failed);
    shaped.heights = allocate(reply->heights.len, &has_failed);
    shaped.copies = allocate(reply->copies.len, &has_failed);
    shaped.floors = allocate(shaped.floor_count * sizeof shaped, &has_failed);
    shaped.epoch = strdup(grid->epoch);
    if (has_failed || !shaped.epoch) {
        free_cells(&shaped);
        return false;
    }
    shaped.origin = (nav_point){grid->origin->x, grid->origin->y};
    shaped.cell_size = grid->cell_size;
    shaped.scale = ldexp(1 / grid->cell_size, NAVD_FIELD_FRACTION_BITS);
    shaped.frame = frame_of(grid);
    set_area(&shaped, area_of(grid));
    if (shaped.floors) share_out_cells(&shaped, reply);
    free_cells(field);
    *field = shaped;
    return true;
}

static bool is_absent_or(ProtobufCBinaryData bytes, size_t size) {
    return !bytes.len || bytes.len == size;
}

static bool is_well_formed(const field_reply *reply, const Navd__V1__Grid *grid) {
    size_t count = 0;
    if (!grid->first_cell || !grid->origin) return false;
    if (floors_of(grid) ? reply->cols || reply->aims.len : reply->n_parts) return false;
    for (size_t i = 0; i < part_count(reply); i++) {
        field_part part = part_of(reply, i);
        if ((part.floor && part.floor >= floors_of(grid)) || part.area.cols < 1 ||
            part.area.rows < 1 || cells_in(part.area) > reply->directions.len)
            return false;
        count += cells_in(part.area);
    }
    return reply->directions.len == count && reply->distances.len == count * sizeof(float) &&
           is_absent_or(reply->shut_steps, count) && is_absent_or(reply->aims, count * AIM_SIZE) &&
           is_absent_or(reply->heights, count * sizeof(float)) &&
           is_absent_or(reply->copies, count);
}

static bool is_whole_field(const field_reply *reply, const Navd__V1__Grid *grid) {
    if (floors_of(grid)) return reply->heights.len && reply->copies.len;
    nav_rect area = area_of(grid), given = part_of(reply, 0).area;
    return memcmp(&area, &given, sizeof area) == 0;
}

static const navd_field *floor_for(const navd_field *field, field_part part) {
    return field->floors ? &field->floors[part.floor] : field;
}

// Whether a reply is of some of the field's cells, and of the same kind of field.
static bool fits(const navd_field *field, const field_reply *reply) {
    for (size_t i = 0; i < part_count(reply); i++) {
        field_part part = part_of(reply, i);
        const navd_field *floor = floor_for(field, part);
        nav_rect area = part.area;
        if (navd_field_cell_index(floor, area.col, area.row) < 0 ||
            navd_field_cell_index(floor, (int64_t)area.col + area.cols - 1,
                                  (int64_t)area.row + area.rows - 1) < 0)
            return false;
    }
    return !reply->directions.len || !reply->aims.len == !field->aims;
}

// A row of cells, by where it begins in a reply and in a floor.
typedef struct {
    size_t from, to, count;
} cell_row;

static void copy_row(void *cells, ProtobufCBinaryData bytes, size_t size, cell_row row) {
    if (cells && bytes.len)
        memcpy((char *)cells + row.to * size, bytes.data + row.from * size, row.count * size);
}

static void paste_row(const navd_field *floor, const field_reply *reply, cell_row row) {
    copy_row(floor->directions, reply->directions, 1, row);
    copy_row(floor->distances, reply->distances, sizeof(float), row);
    copy_row(floor->aims, reply->aims, AIM_SIZE, row);
    copy_row(floor->heights, reply->heights, sizeof(float), row);
    copy_row(floor->copies, reply->copies, 1, row);
    copy_row(floor->shut_steps, reply->shut_steps, 1, row);
    if (!reply->shut_steps.len) memset(floor->shut_steps + row.to, 0, row.count);
}

static void paste(navd_field *field, const field_reply *reply) {
    cell_row row = {0};
    for (size_t i = 0; i < part_count(reply); i++) {
        field_part part = part_of(reply, i);
        const navd_field *floor = floor_for(field, part);
        row.count = (size_t)part.area.cols;
        for (int64_t y = 0; y < part.area.rows; y++, row.from += row.count) {
            row.to = (size_t)navd_field_cell_index(floor, part.area.col, part.area.row + y);
            paste_row(floor, reply, row);
        }
    }
    field->corner_clearance = reply->corner_clearance;
    field->revision = reply->revision;
    for (uint32_t i = 0; i < field->floor_count; i++) field->floors[i].revision = reply->revision;
}

typedef enum { DOWNLOADED, FAILED, MISMATCHED } download_result;

static download_result apply(navd_client *client, navd_field *field, const Navd__V1__Grid *grid,
                             const field_reply *reply, bool is_whole) {
    if (!is_well_formed(reply, grid)) return MISMATCHED;
    if (is_whole ? !is_whole_field(reply, grid) : !describes(field, grid) || !fits(field, reply))
        return MISMATCHED;
    if (is_whole && !reshape(field, grid, reply)) {
        navd_fail_memory(&client->error);
        return FAILED;
    }
    paste(field, reply);
    return DOWNLOADED;
}

static download_result download(navd_client *client, navd_field *field, bool is_whole) {
    Navd__V1__GetGridRequest get_grid = NAVD__V1__GET_GRID_REQUEST__INIT;
    Navd__V1__GetFieldRequest get_field = NAVD__V1__GET_FIELD_REQUEST__INIT;
    get_grid.grid = get_field.grid = field->grid;
    get_field.field = field->name;
    get_field.distances = get_field.shut_steps = get_field.aims = get_field.all_floors = true;
    get_field.heights = is_whole || !field->floors; // those of several floors never change
    if (!is_whole) {
        get_field.has_since_case = NAVD__V1__GET_FIELD_REQUEST__HAS_SINCE_SINCE;
        get_field.since = field->revision;
        get_field.epoch = field->epoch;
    }
    uint32_t first = navd_send(client, "GetGrid", &get_grid.base);
    field_reply *reply = first ? navd_call(client, "GetField", &get_field.base) : NULL;
    Navd__V1__Grid *grid = navd_wait(client, first);
    download_result result = grid && reply ? apply(client, field, grid, reply, is_whole) : FAILED;
    navd_free(grid);
    navd_free(reply);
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
