// Scan conversion with a depth buffer. A face costs the rows that it spans and the cells that it
// covers, however it lies. Two faces compute their common edge alike, so no cast slips between.
#include "nav/mesh.h"
#include "base/input.h"
#include "nav/steer.h"

#include <float.h>

// In cells: a centre this close to a face is on it.
static const double GRAZE = 1e-9;

enum { FACE_COST = 60, ROW_COST = 15, CELL_COST = 2 };

// x and z are in cells from the centre of the first cell, and y is in world units.
typedef struct {
    double x, y, z;
} corner;

// A triangle, by rising z, or a box as its low and high corners.
typedef struct {
    corner corners[3];
    bool is_box, is_steep;
    int32_t row, end_row;
} face;

typedef struct {
    nav_mesh mesh;
    nav_mesh_rules rules;
    float bottom, top; // of the cast, rounded as the corners are
    nav_grid_def def;
    float *heights;
    bool *is_steep; // for each cell: the highest surface so far
    int32_t rows_cleared, rows_finished;
    size_t next_face;
    face face;
} casting;

static corner read_corner(const void *floats, size_t index) {
    float xyz[3];
    memcpy(xyz, (const char *)floats + index * sizeof xyz, sizeof xyz);
    return (corner){xyz[0], xyz[1], xyz[2]};
}

static nav_result place_corner(nav_search *search, const casting *task, bool is_box, size_t index,
                               corner *out) {
    const nav_grid_def *def = &task->def;
    corner given = read_corner(is_box ? task->mesh.boxes : task->mesh.vertices, index);
    if (!isfinite(given.x) || !isfinite(given.z) || !(fabs(given.y) <= NAV_MAX_HEIGHT))
        return nav_fail(search, NAV_INVALID,
                        "mesh.%s: entry %zu has (%g, %g, %g); it must be finite, with y within %g "
                        "of zero",
                        is_box ? "boxes" : "vertices", index >> is_box, given.x, given.y, given.z,
                        NAV_MAX_HEIGHT);
    *out = (corner){(given.x - def->origin.x) / def->cell_size - def->first_cell.col - 0.5, given.y,
                    (given.z - def->origin.y) / def->cell_size - def->first_cell.row - 0.5};
    return NAV_OK;
}

static int32_t first_centre(double from, int32_t count) {
    return (int32_t)ceil(MIN(MAX(from - GRAZE, 0.0), (double)count));
}

static int32_t end_centre(double to, int32_t count) {
    return (int32_t)floor(MIN(MAX(to + GRAZE + 1, 0.0), (double)count));
}

static void order(corner *a, corner *b) {
    if (a->z < b->z || (a->z == b->z && a->x <= b->x)) return;
    corner lower = *b;
    *b = *a;
    *a = lower;
}

static nav_result open_triangle(nav_search *search, casting *task, size_t number) {
    corner *c = task->face.corners;
    for (size_t i = 0; i < 3; i++) {
        size_t at = 3 * number + i;
        uint32_t index = (uint32_t)at;
        if (task->mesh.indices)
            memcpy(&index, (const char *)task->mesh.indices + at * sizeof index, sizeof index);
        if (index >= task->mesh.vertex_count)
            return nav_fail(search, NAV_INVALID,
                            "mesh.indices[%zu] is %u, but there are %zu vertices", at, index,
                            task->mesh.vertex_count);
        TRY(place_corner(search, task, false, index, &c[i]));
    }
    order(&c[0], &c[1]);
    order(&c[1], &c[2]);
    order(&c[0], &c[1]);
    corner u = {c[1].x - c[0].x, c[1].y - c[0].y, c[1].z - c[0].z};
    corner v = {c[2].x - c[0].x, c[2].y - c[0].y, c[2].z - c[0].z};
    corner normal = {u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
    // The margin keeps a ramp of exactly the greatest slope, whose corners were rounded to floats.
    double most = normal.y * task->def.cell_size * task->rules.max_face_slope * (1 + 1e-4);
    task->face.is_steep = normal.x * normal.x + normal.z * normal.z > most * most;
    task->face.row = first_centre(c[0].z, task->def.rows);
    task->face.end_row = normal.y == 0 ? 0 : end_centre(c[2].z, task->def.rows);
    return NAV_OK;
}

static nav_result open_box(nav_search *search, casting *task, size_t number) {
    corner *low = &task->face.corners[0], *high = low + 1;
    TRY(place_corner(search, task, true, 2 * number, low));
    TRY(place_corner(search, task, true, 2 * number + 1, high));
    if (low->x > high->x || low->y > high->y || low->z > high->z)
        return nav_fail(search, NAV_INVALID,
                        "mesh.boxes: entry %zu is inside out; give its low x,y,z, then its high",
                        number);
    bool is_above = low->y >= task->top && high->y > task->top;
    task->face.is_steep = high->y > task->top;
    low->y = high->y = MIN(high->y, (double)task->top);
    task->face.row = first_centre(low->z, task->def.rows);
    task->face.end_row = is_above ? 0 : end_centre(high->z, task->def.rows);
    return NAV_OK;
}

static nav_result open_next_face(nav_search *search, casting *task) {
    size_t number = task->next_face++, triangles = task->mesh.triangle_count;
    task->face.is_box = number >= triangles;
    return task->face.is_box ? open_box(search, task, number - triangles)
                             : open_triangle(search, task, number);
}

// `level` is the end to take if the edge lies along the row.
static corner cross_edge(corner a, corner b, double z, corner level) {
    if (a.z == b.z) return level;
    double part = MIN(MAX((z - a.z) / (b.z - a.z), 0.0), 1.0);
    return (corner){a.x + part * (b.x - a.x), a.y + part * (b.y - a.y), z};
}

// Returns how many cells it looked at.
static int32_t draw_span(casting *task, int32_t row, corner west, corner east) {
    int32_t first = first_centre(west.x, task->def.cols), end = end_centre(east.x, task->def.cols);
    double width = east.x - west.x, slope = width > GRAZE ? (east.y - west.y) / width : 0;
    size_t start = (size_t)row * (size_t)task->def.cols;
    float *heights = task->heights + start;
    bool *is_steep = task->is_steep + start;
    for (int32_t col = first; col < end; col++) {
        float y = (float)(west.y + slope * MIN(MAX(col - west.x, 0.0), width));
        if (y < task->bottom || y > task->top) continue;
        if (y < heights[col]) continue;
        is_steep[col] =
            task->face.is_steep && (y > heights[col] || is_steep[col] || task->face.is_box);
        heights[col] = y;
    }
    return MAX(end - first, 0);
}

static int32_t draw_next_row(casting *task) {
    const corner *c = task->face.corners;
    int32_t row = task->face.row++;
    if (task->face.is_box) return draw_span(task, row, c[0], c[1]);
    corner a = cross_edge(c[0], c[2], row, c[0]);
    corner b = row < c[1].z ? cross_edge(c[0], c[1], row, c[1]) : cross_edge(c[1], c[2], row, c[1]);
    return a.x <= b.x ? draw_span(task, row, a, b) : draw_span(task, row, b, a);
}

static void clear_row(casting *task, size_t row) {
    size_t cols = (size_t)task->def.cols;
    for (size_t i = row * cols; i < (row + 1) * cols; i++) task->heights[i] = -INFINITY;
    memset(task->is_steep + row * cols, true, cols);
}

static void finish_row(casting *task, size_t row) {
    size_t cols = (size_t)task->def.cols;
    for (size_t i = row * cols; i < (row + 1) * cols; i++)
        if (task->is_steep[i]) task->heights[i] = NAN;
}

static nav_result step(nav_search *search, void *state) {
    casting *task = state;
    int64_t cost;
    do {
        cost = task->def.cols;
        if (task->rows_cleared < task->def.rows) {
            clear_row(task, (size_t)task->rows_cleared++);
        } else if (task->face.row < task->face.end_row) {
            cost = ROW_COST + CELL_COST * draw_next_row(task);
        } else if (task->next_face < task->mesh.triangle_count + task->mesh.box_count) {
            TRY(open_next_face(search, task));
            cost = FACE_COST;
        } else if (task->rows_finished < task->def.rows) {
            finish_row(task, (size_t)task->rows_finished++);
        } else {
            return NAV_OK;
        }
    } while (!spend(search, cost));
    return NAV_PENDING;
}

static const task_kind kind = {step, NULL, sizeof(casting)};

static nav_result begin(nav_search *search, const nav_mesh *mesh, nav_mesh_rules rules,
                        const nav_grid_def *def, float *heights) {
    casting *task = nav_task_start(search, &kind, NULL);
    if (!task) return NAV_NO_MEMORY;
    TRY(nav_check_range(search, "cols", def->cols, 1, NAV_MAX_SIDE));
    TRY(nav_check_range(search, "rows", def->rows, 1, NAV_MAX_SIDE));
    TRY(nav_check_range(search, "cellSize", def->cell_size, 1e-6, 1e9));
    TRY(nav_check_range(search, "origin.x", def->origin.x, -FLT_MAX, FLT_MAX));
    TRY(nav_check_range(search, "origin.y", def->origin.y, -FLT_MAX, FLT_MAX));
    TRY(nav_check_range(search, "maxHeight", rules.max_height, rules.min_height, INFINITY));
    TRY(check_not_negative(search, "maxFaceSlope", rules.max_face_slope));
    *task = (casting){.mesh = *mesh, .rules = rules, .def = *def};
    task->bottom = (float)rules.min_height;
    task->top = (float)rules.max_height;
    task->heights = heights;
    task->is_steep = arena_take(&search->scratch, (size_t)def->cols * (size_t)def->rows);
    return NAV_OK;
}

nav_result nav_mesh_begin(nav_search *search, const nav_mesh *mesh, nav_mesh_rules rules,
                          const nav_grid_def *def, float *heights) {
    return nav_task_begun(search, begin(search, mesh, rules, def, heights));
}

nav_mesh_rules nav_mesh_defaults(void) {
    return (nav_mesh_rules){-INFINITY, INFINITY, 1};
}

static void take_in(const void *corners, size_t count, nav_point *low, nav_point *high) {
    for (size_t i = 0; i < count; i++) {
        corner c = read_corner(corners, i);
        if (!isfinite(c.x) || !isfinite(c.z)) continue;
        *low = (nav_point){MIN(low->x, c.x), MIN(low->y, c.z)};
        *high = (nav_point){MAX(high->x, c.x), MAX(high->y, c.z)};
    }
}

bool nav_mesh_bounds(const nav_mesh *mesh, nav_point *low, nav_point *high) {
    *low = (nav_point){INFINITY, INFINITY};
    *high = (nav_point){-INFINITY, -INFINITY};
    take_in(mesh->vertices, mesh->vertex_count, low, high);
    take_in(mesh->boxes, 2 * mesh->box_count, low, high);
    return low->x <= high->x;
}
