#include "support/check.h"

enum { SIDE = 24, TRIANGLES = 12, BOXES = 2 };

static float *cast(const nav_mesh *mesh, nav_mesh_rules rules, const nav_grid_def *def) {
    float *heights = scratch((size_t)def->cols * def->rows, sizeof *heights);
    FINISH(nav_mesh_begin(search, mesh, rules, def, heights));
    return heights;
}

// The height of a triangle at a point, by Cramer's rule, or NaN beside it.
static double hit_triangle(const float *t, double x, double z, double *slope) {
    double ux = (double)t[3] - t[0], uy = (double)t[4] - t[1], uz = (double)t[5] - t[2];
    double vx = (double)t[6] - t[0], vy = (double)t[7] - t[1], vz = (double)t[8] - t[2];
    double area = ux * vz - uz * vx;
    double u = ((x - t[0]) * vz - (z - t[2]) * vx) / area,
           v = (ux * (z - t[2]) - uz * (x - t[0])) / area;
    *slope = hypot(uy * vz - vy * uz, ux * vy - vx * uy) / fabs(area);
    return u >= 0 && v >= 0 && u + v <= 1 ? t[1] + u * uy + v * vy : NAN;
}

static double plain_cast(const nav_mesh *mesh, nav_mesh_rules rules, double x, double z) {
    double top = -INFINITY, slope, top_slope = INFINITY;
    for (size_t i = 0; i < TRIANGLES; i++) {
        double y = hit_triangle((const float *)mesh->vertices + 9 * i, x, z, &slope);
        if (!(y >= rules.min_height && y <= rules.max_height && y > top)) continue;
        top = y;
        top_slope = slope;
    }
    for (size_t i = 0; i < BOXES; i++) {
        const float *b = (const float *)mesh->boxes + 6 * i;
        if (x < b[0] || x > b[3] || z < b[2] || z > b[5] || b[1] > rules.max_height) continue;
        if (b[4] > rules.max_height) return NAN;
        if (b[4] < rules.min_height || b[4] < top) continue;
        top = b[4];
        top_slope = 0;
    }
    return top_slope <= rules.max_face_slope * (1 + 1e-4) ? top : NAN;
}

SEEDED_TEST(a_mesh_is_what_a_ray_through_each_cell_meets, 100) {
    float vertices[9 * TRIANGLES], boxes[6 * BOXES];
    for (size_t i = 0; i < COUNT(vertices); i++) vertices[i] = random_real(-10, 10);
    for (size_t i = 0; i < COUNT(boxes); i++)
        boxes[i] = i % 6 < 3 ? random_real(-10, 10) : boxes[i - 3] + random_real(0, 8);
    nav_mesh mesh = {vertices, 3 * TRIANGLES, NULL, TRIANGLES, boxes, BOXES};
    nav_mesh_rules rules = {random_real(-12, 0), random_real(0, 12), random_real(0.5, 4)};
    nav_grid_def def = {SIDE, SIDE, {-12, -9}, random_real(0.3, 1.5), {random_real(-2, 2), 1}};
    const float *heights = cast(&mesh, rules, &def);
    for (int i = 0; i < SIDE * SIDE; i++) {
        int col = i % SIDE - 12, row = i / SIDE - 9;
        double expected = plain_cast(&mesh, rules, def.origin.x + (col + 0.5) * def.cell_size,
                                     def.origin.y + (row + 0.5) * def.cell_size);
        CHECK(isnan(expected) ? isnan(heights[i]) : fabs(heights[i] - expected) < 1e-4);
    }
}

// Its corners lie on cells' centres and edges, where rounding decides.
SEEDED_TEST(no_cast_slips_between_the_faces_of_a_floor, 20) {
    float vertices[SIDE * SIDE * 3];
    uint32_t indices[SIDE * SIDE * 6];
    size_t count = 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        uint32_t col = i % SIDE, row = i / SIDE;
        memcpy(vertices + 3 * (size_t)i, (float[]){col * 0.3f, random_real(0, 0.1), row * 0.3f},
               12);
        if (!col || !row) continue;
        memcpy(indices + count, (uint32_t[]){i, i - 1, i - SIDE, i - 1, i - SIDE, i - SIDE - 1},
               24);
        count += 6;
    }
    nav_grid_def def = {SIDE, SIDE, .cell_size = 0.1 * random_between(1, 2)};
    def.origin.x = def.origin.y = random_between(0, 1) * def.cell_size / 2;
    nav_mesh mesh = {vertices, COUNT(vertices) / 3, indices, count / 3};
    const float *heights = cast(&mesh, nav_mesh_defaults(), &def);
    for (int i = 0; i < SIDE * SIDE; i++) CHECK(!isnan(heights[i]));
}

TEST(a_faulty_mesh_is_refused) {
    float height, corners[9] = {1, 0, 0, 0, 0, 0, NAN};
    nav_grid_def def = {1, 1, .cell_size = 1};
    nav_mesh_rules rules = nav_mesh_defaults();
    CHECK_FAILS(nav_mesh_begin(search, &(nav_mesh){corners, 3, NULL, 1}, rules, &def, &height),
                NAV_INVALID, "mesh.vertices: entry 2");
    CHECK_FAILS(nav_mesh_begin(search, &(nav_mesh){.boxes = corners, 1}, rules, &def, &height),
                NAV_INVALID, "inside out");
}
