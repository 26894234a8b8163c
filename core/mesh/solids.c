// Conservative rasterisation, as in Mononen's Recast: a face is cut into rows and then into cells,
// and fills its range of heights in every cell that it touches, however thin it is.
#include "mesh/solids.h"

#include <math.h>

// In cells: a face that reaches less far into a cell than this is only rounded into it.
static const double GRAZE = 1e-4;

enum { FACE_COST = 60, ROW_COST = 40, CELL_COST = 10 };

static uint32_t new_solid(nav_search *search, solid_columns *columns) {
    uint32_t number = columns->unused;
    if (number != NO_SOLID) {
        columns->unused = columns->solids.items[number].above;
        return number;
    }
    columns->is_too_deep |= columns->solids.count == MAX_SOLIDS;
    if (columns->is_too_deep || !ARRAY_PUSH(&search->scratch, &columns->solids, (solid){0}))
        return NO_SOLID;
    return (uint32_t)columns->solids.count - 1;
}

static void fill(nav_search *search, solid_columns *columns, int32_t col, int32_t row,
                 solid added) {
    uint32_t number = new_solid(search, columns);
    if (number == NO_SOLID) return;
    solid *solids = columns->solids.items;
    uint32_t *place = &columns->lowest[(size_t)row * (size_t)columns->input.def.cols + (size_t)col];
    for (int depth = 1; *place && added.bottom - solids[*place].top >= columns->headroom; depth++) {
        place = &solids[*place].above;
        columns->is_too_deep |= depth == MAX_COLUMN_SOLIDS;
    }
    added.above = *place;
    while (added.above && solids[added.above].bottom - added.top < columns->headroom) {
        solid *merged = &solids[added.above];
        uint32_t freed = added.above;
        added = (solid){MIN(added.bottom, merged->bottom), MAX(added.top, merged->top),
                        MAX(added.ground, merged->ground), merged->above};
        merged->above = columns->unused;
        columns->unused = freed;
    }
    solids[number] = added;
    *place = number;
}

typedef struct {
    int32_t first, end;
} cell_range;

// The cells that an interval reaches into. One with no length is in one cell.
static cell_range cells_between(double low, double high, int32_t count) {
    double first = floor(low + 0.5 + GRAZE), end = MAX(ceil(high + 0.5 - GRAZE), first + 1);
    return (cell_range){(int32_t)MIN(MAX(first, 0.0), (double)count),
                        (int32_t)MIN(MAX(end, 0.0), (double)count)};
}

// The part of a triangle that lies in one row.
typedef struct {
    corner corners[6];
    int count;
    corner low, high;
} strip;

static corner corner_between(corner a, corner b, double share) {
    return (corner){a.x + share * (b.x - a.x), a.y + share * (b.y - a.y),
                    a.z + share * (b.z - a.z)};
}

static void add_corner(strip *part, corner c) {
    part->corners[part->count++] = c;
    part->low = (corner){MIN(part->low.x, c.x), MIN(part->low.y, c.y), MIN(part->low.z, c.z)};
    part->high = (corner){MAX(part->high.x, c.x), MAX(part->high.y, c.y), MAX(part->high.z, c.z)};
}

// Sets `shares` to the part of an edge, from `a` to `b` on some axis, that is within the cell
// centred on `centre`. False if there is none.
static bool clip_edge(double a, double b, int32_t centre, double shares[2]) {
    double low = centre - 0.5 - GRAZE, high = centre + 0.5;
    if (MAX(a, b) < low || MIN(a, b) > high) return false;
    shares[0] = a == b ? 0 : (MIN(MAX(a, low), high) - a) / (b - a);
    shares[1] = a == b ? 1 : (MIN(MAX(b, low), high) - a) / (b - a);
    return true;
}

static strip strip_in_row(const corner corners[3], int32_t row) {
    strip part = {.low = {INFINITY, INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY, -INFINITY}};
    for (int i = 0; i < 3; i++) {
        corner a = corners[i], b = corners[(i + 1) % 3];
        double shares[2];
        if (!clip_edge(a.z, b.z, row, shares)) continue;
        add_corner(&part, corner_between(a, b, shares[0]));
        add_corner(&part, corner_between(a, b, shares[1]));
    }
    return part;
}

static solid steep_solid(const strip *part, int32_t col) {
    solid result = {INFINITY, -INFINITY, -INFINITY, NO_SOLID};
    for (int i = 0, before = part->count - 1; i < part->count; before = i++) {
        corner a = part->corners[before], b = part->corners[i];
        double shares[2];
        if (!clip_edge(a.x, b.x, col, shares)) continue;
        for (int end = 0; end < 2; end++) {
            float y = (float)(a.y + shares[end] * (b.y - a.y));
            result.bottom = MIN(result.bottom, y);
            result.top = MAX(result.top, y);
        }
    }
    return result;
}

// Ground has the height of the cell's centre, so that a ramp's heights lie on the ramp.
static solid ground_solid(const mesh_face *face, const strip *part, int32_t col, int32_t row) {
    corner on = face->corners[0];
    double east = -face->normal.x / face->normal.y, south = -face->normal.z / face->normal.y;
    double y = on.y + east * (col - on.x) + south * (row - on.z);
    float top = (float)MIN(MAX(y, part->low.y), part->high.y);
    float bottom = (float)MAX(top - (fabs(east) + fabs(south)) / 2, part->low.y);
    return (solid){bottom, top, top, NO_SOLID};
}

static int32_t fill_triangle_row(nav_search *search, solid_columns *columns, int32_t row) {
    const mesh_face *face = &columns->face;
    strip part = strip_in_row(face->corners, row);
    if (!part.count) return 0;
    cell_range cols = cells_between(part.low.x, part.high.x, columns->input.def.cols);
    for (int32_t col = cols.first; col < cols.end; col++) {
        solid added =
            face->is_steep ? steep_solid(&part, col) : ground_solid(face, &part, col, row);
        if (added.bottom <= added.top) fill(search, columns, col, row, added);
    }
    return cols.end - cols.first;
}

static int32_t fill_box_row(nav_search *search, solid_columns *columns, int32_t row) {
    corner low = columns->face.corners[0], high = columns->face.corners[1];
    cell_range cols = cells_between(low.x, high.x, columns->input.def.cols);
    for (int32_t col = cols.first; col < cols.end; col++)
        fill(search, columns, col, row,
             (solid){(float)low.y, (float)high.y, (float)high.y, NO_SOLID});
    return cols.end - cols.first;
}

static nav_result open_next_face(nav_search *search, solid_columns *columns) {
    mesh_face *face = &columns->face;
    TRY(nav_read_face(search, &columns->input, columns->next_face++, face));
    cell_range rows = cells_between(face->corners[0].z, face->corners[face->is_box ? 1 : 2].z,
                                    columns->input.def.rows);
    bool has_area = face->is_box || face->is_steep || face->normal.y != 0;
    columns->row = rows.first;
    columns->end_row = has_area ? rows.end : 0;
    return NAV_OK;
}

nav_result nav_solids_step(nav_search *search, solid_columns *columns) {
    const nav_grid_def *def = &columns->input.def;
    if (!columns->lowest) {
        size_t cells = (size_t)def->cols * (size_t)def->rows;
        columns->lowest = arena_take_zeroed(&search->scratch, cells * sizeof *columns->lowest);
        ARRAY_PUSH(&search->scratch, &columns->solids, (solid){0}); // stands for NO_SOLID
        if (spend(search, (int64_t)cells)) return NAV_PENDING;
    }
    while (!columns->is_too_deep) {
        int64_t cost = FACE_COST;
        if (columns->row < columns->end_row)
            cost = ROW_COST + CELL_COST * (columns->face.is_box ? fill_box_row : fill_triangle_row)(
                                              search, columns, columns->row++);
        else if (columns->next_face < face_count(&columns->input.mesh))
            TRY(open_next_face(search, columns));
        else
            return NAV_OK;
        if (spend(search, cost)) return NAV_PENDING;
    }
    return nav_fail(search, NAV_LIMIT,
                    "the mesh has over %d surfaces above one cell, or %d in all; raise agentHeight "
                    "or cellSize",
                    MAX_COLUMN_SOLIDS, MAX_SOLIDS);
}
