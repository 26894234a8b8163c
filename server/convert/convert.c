#include "convert/convert.h"

#include <inttypes.h>
#include <math.h>

_Static_assert(sizeof(nav_point) == 2 * sizeof(double), "points are flat x,y");
_Static_assert(sizeof(nav_cell) == 2 * sizeof(int32_t), "cells are flat col,row");

static bool is_name_character(char c) {
    return (ascii_lower(c) >= 'a' && ascii_lower(c) <= 'z') || (c >= '0' && c <= '9') || c == '_' ||
           c == '-' || c == '.' || c == ':';
}

bool check_name(const char *field, const char *name, failure *error) {
    size_t size = 0;
    while (size < MAX_NAME_SIZE && is_name_character(name[size])) size++;
    if (size && !name[size] && *name != '.') return true;
    return fail_invalid(error,
                        "%s: \"%.64s\" is not a name; use 1 to %d of A-Z a-z 0-9 _ - . : and do "
                        "not start with a dot",
                        field, name, MAX_NAME_SIZE);
}

bool check_key(const char *field, const char *key, failure *error) {
    size_t size = strlen(key);
    return (size >= 1 && size <= MAX_KEY_SIZE) ||
           fail_invalid(error, "%s: has %zu bytes, but must have 1 to %d", field, size,
                        MAX_KEY_SIZE);
}

bool check_limit(const char *what, uint64_t count, uint64_t most, const char *flag,
                 failure *error) {
    return count <= most || fail(error, CODE_RESOURCE_EXHAUSTED,
                                 "%" PRIu64 " %s is over the limit of %" PRIu64 " (see %s)", count,
                                 what, most, flag);
}

bool read_place(const char *field, const Navd__V1__Place *given, nav_place *place, failure *error) {
    if (!given)
        return fail_invalid(error, "%s: is missing; give {\"x\",\"y\"} or {\"col\",\"row\"}",
                            field);
    int of_point = (given->has_x_case != 0) + (given->has_y_case != 0);
    int of_cell = (given->has_col_case != 0) + (given->has_row_case != 0);
    if (of_point + of_cell != 2 || of_point == 1)
        return fail_invalid(error, "%s: give either both x and y, or both col and row", field);
    *place = of_cell ? nav_place_cell(given->col, given->row) : nav_place_point(given->x, given->y);
    if (given->has_height_case) *place = nav_place_at_height(*place, given->height);
    return true;
}

bool read_places(const char *field, Navd__V1__Place *const *given, size_t count, arena *a,
                 const nav_place **places, failure *error) {
    nav_place *items = arena_array(a, count, sizeof *items);
    if (!(*places = items)) return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        if (!read_place("", given[i], &items[i], error))
            return failure_prefix(error, "%s[%zu]", field, i);
    return true;
}

bool read_points(const char *field, const double *flat, size_t size, const nav_point **points,
                 size_t *count, failure *error) {
    *points = (const nav_point *)flat;
    *count = size / 2;
    return size % 2 == 0 ||
           fail_invalid(error, "%s: has %zu numbers, but must be pairs of x,y", field, size);
}

static int32_t side_or_one(bool is_given, uint32_t side) {
    return !is_given ? 1 : side > INT32_MAX ? INT32_MAX : (int32_t)side;
}

static bool read_outline(const char *field, const Navd__V1__Shape *given, nav_shape *shape,
                         failure *error) {
    switch (given ? given->kind_case : NAVD__V1__SHAPE__KIND__NOT_SET) {
    case NAVD__V1__SHAPE__KIND_CELLS: {
        const Navd__V1__Shape__Cells *cells = given->cells;
        *shape =
            (nav_shape){NAV_SHAPE_CELLS, .cells = {cells->col, cells->row,
                                                   side_or_one(cells->has_cols_case, cells->cols),
                                                   side_or_one(cells->has_rows_case, cells->rows)}};
        return true;
    }
    case NAVD__V1__SHAPE__KIND_RECT: {
        const Navd__V1__Shape__Rect *rect = given->rect;
        *shape = (nav_shape){NAV_SHAPE_RECT, .rect = {rect->x, rect->y, rect->width, rect->height}};
        return true;
    }
    case NAVD__V1__SHAPE__KIND_CIRCLE: {
        const Navd__V1__Shape__Circle *circle = given->circle;
        *shape = (nav_shape){NAV_SHAPE_CIRCLE, .circle = {circle->x, circle->y, circle->radius}};
        return true;
    }
    case NAVD__V1__SHAPE__KIND_POLYGON:
        shape->kind = NAV_SHAPE_POLYGON;
        return read_points("polygon.points", given->polygon->points, given->polygon->n_points,
                           &shape->polygon.points, &shape->polygon.count, error) ||
               failure_prefix(error, "%s.", field);
    default: return fail_invalid(error, "%s: give one of cells, rect, circle and polygon", field);
    }
}

bool read_shape(const char *field, const Navd__V1__Shape *given, nav_shape *shape, failure *error) {
    if (!read_outline(field, given, shape, error)) return false;
    shape->has_heights = given->has_min_height_case || given->has_max_height_case;
    shape->min_height = given->has_min_height_case ? given->min_height : -INFINITY;
    shape->max_height = given->has_max_height_case ? given->max_height : INFINITY;
    return true;
}

bool read_point_heights(const float *given, size_t count, size_t points, const float **heights,
                        failure *error) {
    *heights = count ? given : NULL;
    for (size_t i = 0; i < count; i++)
        if (!isfinite(given[i]))
            return fail_invalid(error, "heights[%zu]: is not a finite number", i);
    return !count || count == points ||
           fail_invalid(error, "heights: has %zu numbers, but there are %zu points", count, points);
}

bool read_floor(const nav_grid *grid, uint32_t given, int32_t *floor, failure *error) {
    *floor = (int32_t)given;
    return given < (uint32_t)nav_grid_floor_count(grid) ||
           fail_invalid(error, "floor: is %u, but the grid has floors 0 to %d", given,
                        nav_grid_floor_count(grid) - 1);
}

static bool read_shapes(const char *field, Navd__V1__Shape *const *given, size_t count, arena *a,
                        const nav_shape **shapes, failure *error) {
    if (!count) return true;
    if (count > NAV_MAX_PLACES)
        return fail_invalid(error, "%s: has %zu shapes, but may have %d", field, count,
                            NAV_MAX_PLACES);
    nav_shape *items = arena_array(a, count, sizeof *items);
    if (!(*shapes = items)) return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        if (!read_shape("", given[i], &items[i], error))
            return failure_prefix(error, "%s[%zu]", field, i);
    return true;
}

bool read_avoid(Navd__V1__Shape *const *given, size_t count, arena *a, const nav_shape **shapes,
                failure *error) {
    return read_shapes("avoid", given, count, a, shapes, error);
}

bool read_stops(stop_source given, arena *a, nav_stops *stops, failure *error) {
    *stops =
        (nav_stops){.no_stop_count = given.no_stop_count, .must_stop_count = given.must_stop_count};
    return read_shapes("noStop", given.no_stop, given.no_stop_count, a, &stops->no_stop, error) &&
           read_shapes("mustStop", given.must_stop, given.must_stop_count, a, &stops->must_stop,
                       error);
}

// Checked as a double, because as a float a tiny cost would turn into a wall.
bool read_cost(double given, float *cost, failure *error) {
    if (given != 0 && (given < NAV_MIN_COST || given > NAV_MAX_COST))
        return fail_invalid(error, "cost: is %.15g, but must be 0 for a wall, or from %g to %g",
                            given, NAV_MIN_COST, NAV_MAX_COST);
    *cost = given == 0 ? 0 : (float)given;
    return true;
}

static bool read_side(const char *field, size_t given, int32_t *side, failure *error) {
    *side = (int32_t)given;
    return (given >= 1 && given <= NAV_MAX_SIDE) ||
           fail_invalid(error, "%s: is %zu, but must be from 1 to %d", field, given, NAV_MAX_SIDE);
}

static bool read_text_row(const char *row, size_t index, size_t cols, uint8_t *costs,
                          failure *error) {
    size_t col = 0;
    for (char c; col < cols && (c = row[col]); col++) {
        if (c != '.' && c != '#' && c != '@' && (c < '0' || c > '9'))
            return fail_invalid(error, "text[%zu]: has '%c' at col %zu; use . # @ or a digit",
                                index, c, col);
        costs[col] = c == '.' ? 1 : c == '#' || c == '@' ? 0 : (uint8_t)(c - '0');
    }
    return (col == cols && !row[col]) ||
           fail_invalid(error, "text[%zu]: has %zu cells, but the first row has %zu", index,
                        strlen(row), cols);
}

static bool read_text(cell_source source, arena *a, nav_rect *area, nav_costs *costs,
                      failure *error) {
    size_t cols = strlen(source.text[0]), rows = source.text_rows;
    if (!read_side("text's width", cols, &area->cols, error) ||
        !read_side("text's height", rows, &area->rows, error))
        return false;
    if ((source.cols && source.cols != cols) || (source.rows && source.rows != rows))
        return fail_invalid(error, "text: has %zu cols and %zu rows, but cols is %u and rows is %u",
                            cols, rows, source.cols, source.rows);
    uint8_t *bytes = arena_array(a, cols, rows);
    if (!bytes) return fail_memory(error);
    for (size_t row = 0; row < rows; row++)
        if (!read_text_row(source.text[row], row, cols, bytes + row * cols, error)) return false;
    costs->bytes = bytes;
    return true;
}

static bool check_packed(const char *field, size_t size, size_t expected, failure *error) {
    return !size || size == expected ||
           fail_invalid(error, "%s: has %zu bytes, but cols and rows ask for %zu", field, size,
                        expected);
}

bool read_cells(cell_source source, arena *a, nav_rect *area, nav_costs *costs, failure *error) {
    *costs = (nav_costs){source.bytes.len ? source.bytes.data : NULL,
                         source.floats.len ? source.floats.data : NULL};
    if ((source.text_rows > 0) + (source.bytes.len > 0) + (source.floats.len > 0) > 1)
        return fail_invalid(error, "text, costBytes and costFloats: give at most one");
    if (source.text_rows) return read_text(source, a, area, costs, error);
    return read_side("cols", source.cols, &area->cols, error) &&
           read_side("rows", source.rows, &area->rows, error) &&
           check_packed("costBytes", source.bytes.len, area_cells(*area), error) &&
           check_packed("costFloats", source.floats.len, area_cells(*area) * sizeof(float), error);
}

bool read_numbers(numbers given, size_t group, const void **values, size_t *count, failure *error) {
    size_t total = given.list_count + given.packed.len / sizeof(float);
    *values = given.list_count ? given.list : given.packed.len ? given.packed.data : NULL;
    *count = total / group;
    if (given.list_count && given.packed.len)
        return fail_invalid(error, "%s and %s are both set; give one", given.list_name,
                            given.packed_name);
    if (given.packed.len % (group * sizeof(float)))
        return fail_invalid(error, "%s: has %zu bytes, but must have a multiple of %zu",
                            given.packed_name, given.packed.len, group * sizeof(float));
    return total % group == 0 ||
           fail_invalid(error, "%s: has %zu numbers, but must have a multiple of %zu",
                        given.list_name, total, group);
}

bool read_heights(numbers given, size_t cells, const void **heights, failure *error) {
    size_t count;
    return read_numbers(given, 1, heights, &count, error) &&
           (!count || count == cells ||
            fail_invalid(error, "%s: has %zu heights, but cols and rows ask for %zu",
                         given.list_count ? given.list_name : given.packed_name, count, cells));
}

nav_rect grid_area(const nav_grid *grid) {
    const nav_grid_def *def = nav_grid_definition(grid);
    return (nav_rect){def->first_cell.col, def->first_cell.row, def->cols, def->rows};
}

Navd__V1__Point *write_point(nav_point point, Navd__V1__Point *out) {
    navd__v1__point__init(out);
    out->x = point.x;
    out->y = point.y;
    return out;
}

Navd__V1__Cell *write_cell(nav_cell cell, Navd__V1__Cell *out) {
    navd__v1__cell__init(out);
    out->col = cell.col;
    out->row = cell.row;
    return out;
}

void write_epoch(const nav_grid *grid, char epoch[EPOCH_SIZE]) {
    write_epoch_bits(nav_grid_definition(grid)->epoch, epoch);
}

bool check_epoch(const nav_grid *grid, const char *if_epoch, failure *error) {
    if (!*if_epoch) return true;
    char epoch[EPOCH_SIZE];
    write_epoch(grid, epoch);
    return strcmp(epoch, if_epoch) == 0 ||
           fail(error, CODE_ABORTED, "ifEpoch: is \"%.64s\", but the grid has \"%s\"", if_epoch,
                epoch);
}

void write_epoch_bits(uint64_t bits, char epoch[EPOCH_SIZE]) {
    for (int i = EPOCH_SIZE - 1; i-- > 0; bits >>= 4) epoch[i] = "0123456789abcdef"[bits & 15];
    epoch[EPOCH_SIZE - 1] = '\0';
}

static bool cut_span(const int32_t *given, uint32_t count, int32_t *first, int32_t *size) {
    int64_t from = given ? *given : *first, to = (int64_t)*first + *size;
    if (count && from + count < to) to = from + count;
    if (from < *first) from = *first;
    if (from >= to) return false;
    *first = (int32_t)from;
    *size = (int32_t)(to - from);
    return true;
}

bool read_window(const nav_grid *grid, window given, nav_rect *area, failure *error) {
    nav_rect all = *area = grid_area(grid);
    return (cut_span(given.col, given.cols, &area->col, &area->cols) &&
            cut_span(given.row, given.rows, &area->row, &area->rows)) ||
           fail_invalid(error,
                        "col, row, cols and rows miss the grid, which is %d by %d cells from %d,%d",
                        all.cols, all.rows, all.col, all.row);
}

// The members of a oneof share their storage.
message *batch_call_request(const Navd__V1__BatchCall *given) {
    return given->call_case ? (message *)given->edit : NULL;
}
