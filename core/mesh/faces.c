#include "mesh/faces.h"

#include "nav/steer.h"

#include <float.h>

static corner read_corner(const void *floats, size_t index) {
    float xyz[3];
    memcpy(xyz, (const char *)floats + index * sizeof xyz, sizeof xyz);
    return (corner){xyz[0], xyz[1], xyz[2]};
}

static nav_result place_corner(nav_search *search, const mesh_input *input, bool is_box,
                               size_t index, corner *out) {
    const nav_grid_def *def = &input->def;
    corner given = read_corner(is_box ? input->mesh.boxes : input->mesh.vertices, index);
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

static void order(corner *a, corner *b) {
    if (a->z < b->z || (a->z == b->z && a->x <= b->x)) return;
    corner lower = *b;
    *b = *a;
    *a = lower;
}

static nav_result read_triangle(nav_search *search, const mesh_input *input, size_t number,
                                mesh_face *face) {
    corner *c = face->corners;
    for (size_t i = 0; i < 3; i++) {
        size_t at = 3 * number + i;
        uint32_t index = (uint32_t)at;
        if (input->mesh.indices)
            memcpy(&index, (const char *)input->mesh.indices + at * sizeof index, sizeof index);
        if (index >= input->mesh.vertex_count)
            return nav_fail(search, NAV_INVALID,
                            "mesh.indices[%zu] is %u, but there are %zu vertices", at, index,
                            input->mesh.vertex_count);
        TRY(place_corner(search, input, false, index, &c[i]));
    }
    order(&c[0], &c[1]);
    order(&c[1], &c[2]);
    order(&c[0], &c[1]);
    corner u = {c[1].x - c[0].x, c[1].y - c[0].y, c[1].z - c[0].z};
    corner v = {c[2].x - c[0].x, c[2].y - c[0].y, c[2].z - c[0].z};
    corner normal = face->normal =
        (corner){u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
    // The margin keeps a ramp of exactly the greatest slope, whose corners were rounded to floats.
    double most = normal.y * input->def.cell_size * input->rules.max_face_slope * (1 + 1e-4);
    face->is_steep = normal.x * normal.x + normal.z * normal.z > most * most;
    return NAV_OK;
}

static nav_result read_box(nav_search *search, const mesh_input *input, size_t number,
                           mesh_face *face) {
    corner *low = &face->corners[0], *high = low + 1;
    TRY(place_corner(search, input, true, 2 * number, low));
    TRY(place_corner(search, input, true, 2 * number + 1, high));
    if (low->x > high->x || low->y > high->y || low->z > high->z)
        return nav_fail(search, NAV_INVALID,
                        "mesh.boxes: entry %zu is inside out; give its low x,y,z, then its high",
                        number);
    face->is_steep = false;
    return NAV_OK;
}

nav_result nav_read_face(nav_search *search, const mesh_input *input, size_t number,
                         mesh_face *face) {
    size_t triangles = input->mesh.triangle_count;
    face->is_box = number >= triangles;
    return face->is_box ? read_box(search, input, number - triangles, face)
                        : read_triangle(search, input, number, face);
}

nav_result nav_check_mesh_input(nav_search *search, const mesh_input *input) {
    if (input->def.layout)
        return nav_fail(search, NAV_INVALID,
                        "mesh needs square cells, but the grid's layout is hexagonal");
    const nav_grid_def *def = &input->def;
    TRY(nav_check_range(search, "cols", def->cols, 1, NAV_MAX_SIDE));
    TRY(nav_check_range(search, "rows", def->rows, 1, NAV_MAX_SIDE));
    TRY(nav_check_range(search, "cellSize", def->cell_size, 1e-6, 1e9));
    TRY(nav_check_range(search, "origin.x", def->origin.x, -FLT_MAX, FLT_MAX));
    TRY(nav_check_range(search, "origin.y", def->origin.y, -FLT_MAX, FLT_MAX));
    TRY(nav_check_range(search, "maxHeight", input->rules.max_height, input->rules.min_height,
                        INFINITY));
    TRY(check_not_negative(search, "maxFaceSlope", input->rules.max_face_slope));
    return NAV_OK;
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
