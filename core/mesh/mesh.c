// Scan conversion with a depth buffer. A face costs the rows that it spans and the cells that it
// covers, however it lies. Two faces compute their common edge alike, so no cast slips between.
#include "mesh/faces.h"

#include <math.h>

// In cells: a centre this close to a face is on it.
static const double GRAZE = 1e-9;

enum { FACE_COST = 60, ROW_COST = 15, CELL_COST = 2 };

typedef struct {
    mesh_input input;
    float bottom, top; // of the cast, rounded as the corners are
    float *heights;
    bool *is_steep; // for each cell: the highest surface so far
    float *lowest;  // for each cell: the lowest surface that is not steep
    int32_t rows_cleared, rows_finished;
    size_t next_face;
    mesh_face face;
    int32_t row, end_row; // of that face
    nav_mesh_omissions omissions;
} casting;

static int32_t first_centre(double from, int32_t count) {
    return (int32_t)ceil(MIN(MAX(from - GRAZE, 0.0), (double)count));
}

static int32_t end_centre(double to, int32_t count) {
    return (int32_t)floor(MIN(MAX(to + GRAZE + 1, 0.0), (double)count));
}

static nav_result open_next_face(nav_search *search, casting *task) {
    mesh_face *face = &task->face;
    TRY(nav_read_face(search, &task->input, task->next_face++, face));
    corner *first = &face->corners[0], *last = &face->corners[face->is_box ? 1 : 2];
    bool is_unseen =
        face->is_box ? first->y >= task->top && last->y > task->top : face->normal.y == 0;
    task->omissions.steep_faces += face->is_steep;
    if (face->is_box) {
        face->is_steep = last->y > task->top;
        first->y = last->y = MIN(last->y, (double)task->top);
    }
    task->row = first_centre(first->z, task->input.def.rows);
    task->end_row = is_unseen ? 0 : end_centre(last->z, task->input.def.rows);
    return NAV_OK;
}

// `level` is the end to take if the edge lies along the row.
static corner cross_edge(corner a, corner b, double z, corner level) {
    if (a.z == b.z) return level;
    double part = MIN(MAX((z - a.z) / (b.z - a.z), 0.0), 1.0);
    return (corner){a.x + part * (b.x - a.x), a.y + part * (b.y - a.y), z};
}

// Returns how many cells it looked at.
static int32_t draw_span(casting *task, int32_t row, corner west, corner east) {
    int32_t first = first_centre(west.x, task->input.def.cols),
            end = end_centre(east.x, task->input.def.cols);
    double width = east.x - west.x, slope = width > GRAZE ? (east.y - west.y) / width : 0;
    size_t start = (size_t)row * (size_t)task->input.def.cols;
    float *heights = task->heights + start, *lowest = task->lowest + start;
    bool *is_steep = task->is_steep + start;
    for (int32_t col = first; col < end; col++) {
        float y = (float)(west.y + slope * MIN(MAX(col - west.x, 0.0), width));
        if (y < task->bottom || y > task->top) continue;
        if (!task->face.is_steep) lowest[col] = MIN(lowest[col], y);
        if (y < heights[col]) continue;
        is_steep[col] =
            task->face.is_steep && (y > heights[col] || is_steep[col] || task->face.is_box);
        heights[col] = y;
    }
    return MAX(end - first, 0);
}

static int32_t draw_next_row(casting *task) {
    const corner *c = task->face.corners;
    int32_t row = task->row++;
    if (task->face.is_box) return draw_span(task, row, c[0], c[1]);
    corner a = cross_edge(c[0], c[2], row, c[0]);
    corner b = row < c[1].z ? cross_edge(c[0], c[1], row, c[1]) : cross_edge(c[1], c[2], row, c[1]);
    return a.x <= b.x ? draw_span(task, row, a, b) : draw_span(task, row, b, a);
}

static void clear_row(casting *task, size_t row) {
    size_t cols = (size_t)task->input.def.cols;
    for (size_t i = row * cols; i < (row + 1) * cols; i++) {
        task->heights[i] = -INFINITY;
        task->lowest[i] = INFINITY;
    }
    memset(task->is_steep + row * cols, true, cols);
}

static void finish_row(casting *task, size_t row) {
    size_t cols = (size_t)task->input.def.cols;
    for (size_t i = row * cols; i < (row + 1) * cols; i++) {
        task->omissions.covered_cells +=
            task->heights[i] - task->lowest[i] >= NAV_DEFAULT_AGENT_HEIGHT;
        if (task->is_steep[i]) task->heights[i] = NAN;
    }
}

static nav_result step(nav_search *search, void *state) {
    casting *task = state;
    int64_t cost;
    do {
        cost = task->input.def.cols;
        if (task->rows_cleared < task->input.def.rows) {
            clear_row(task, (size_t)task->rows_cleared++);
        } else if (task->row < task->end_row) {
            cost = ROW_COST + CELL_COST * draw_next_row(task);
        } else if (task->next_face < face_count(&task->input.mesh)) {
            TRY(open_next_face(search, task));
            cost = FACE_COST;
        } else if (task->rows_finished < task->input.def.rows) {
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
    task->input = (mesh_input){*mesh, rules, *def};
    TRY(nav_check_mesh_input(search, &task->input));
    task->bottom = (float)rules.min_height;
    task->top = (float)rules.max_height;
    task->heights = heights;
    size_t cells = (size_t)def->cols * (size_t)def->rows;
    task->is_steep = arena_take(&search->scratch, cells);
    task->lowest = arena_take(&search->scratch, cells * sizeof *task->lowest);
    return NAV_OK;
}

nav_result nav_mesh_begin(nav_search *search, const nav_mesh *mesh, nav_mesh_rules rules,
                          const nav_grid_def *def, float *heights) {
    return nav_task_begun(search, begin(search, mesh, rules, def, heights));
}

nav_mesh_omissions nav_mesh_result(const nav_search *search) {
    return ((casting *)nav_task_finished(search, &kind))->omissions;
}
