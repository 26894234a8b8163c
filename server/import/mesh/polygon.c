// Ear clipping (Meisters, 1975), in the polygon's own plane.
#include "import/mesh/polygon.h"

typedef struct vector {
    double x, y, z;
} vector;

typedef struct polygon {
    const float *vertices;
    uint32_t *corners;
    size_t count;
    vector normal;
} polygon;

static vector between(const float *vertices, uint32_t from, uint32_t to) {
    const float *a = vertices + 3 * (size_t)from, *b = vertices + 3 * (size_t)to;
    return (vector){(double)b[0] - a[0], (double)b[1] - a[1], (double)b[2] - a[2]};
}

static vector normal_of(const float *vertices, uint32_t a, uint32_t b, uint32_t c) {
    vector u = between(vertices, a, b), v = between(vertices, a, c);
    return (vector){u.y * v.z - u.z * v.y, u.z * v.x - u.x * v.z, u.x * v.y - u.y * v.x};
}

// Above 0 if the triangle winds as the polygon does.
static double winding(const polygon *p, uint32_t a, uint32_t b, uint32_t c) {
    vector own = normal_of(p->vertices, a, b, c);
    return own.x * p->normal.x + own.y * p->normal.y + own.z * p->normal.z;
}

static bool is_at(const polygon *p, uint32_t a, uint32_t b) {
    vector apart = between(p->vertices, a, b);
    return apart.x == 0 && apart.y == 0 && apart.z == 0;
}

// A polygon with a hole passes some of its corners twice.
static bool is_ear(const polygon *p, const uint32_t ear[3]) {
    double own = winding(p, ear[0], ear[1], ear[2]);
    for (size_t i = 0; own > 0 && i < p->count; i++) {
        bool is_inside = true;
        for (int k = 0; k < 3 && is_inside; k++)
            is_inside = !is_at(p, ear[k], p->corners[i]) &&
                        winding(p, ear[k], ear[(k + 1) % 3], p->corners[i]) >= 0;
        if (is_inside) return false;
    }
    return own >= 0;
}

// A polygon that crosses itself may have no ear, and then loses any corner.
static bool clip_ears(importer *im, polygon *p, uint32_t *out) {
    for (size_t at = 0, tried = 0; p->count > 2; at %= p->count) {
        uint32_t ear[] = {p->corners[(at + p->count - 1) % p->count], p->corners[at],
                          p->corners[(at + 1) % p->count]};
        if (!importer_charge(im, p->count)) return false;
        if (!is_ear(p, ear) && ++tried < p->count) {
            at++;
            continue;
        }
        memcpy(out, ear, sizeof ear);
        out += 3;
        tried = 0;
        memmove(p->corners + at, p->corners + at + 1, (--p->count - at) * sizeof *p->corners);
    }
    return true;
}

bool mend_concave_fan(importer *im, const float *vertices, uint32_t *triangles, size_t corners) {
    polygon p = {vertices, .count = corners};
    const uint32_t *end = triangles + 3 * (corners - 2);
    for (const uint32_t *t = triangles; t < end; t += 3) {
        vector own = normal_of(vertices, t[0], t[1], t[2]);
        p.normal = (vector){p.normal.x + own.x, p.normal.y + own.y, p.normal.z + own.z};
    }
    bool is_folded = false;
    for (const uint32_t *t = triangles; t < end; t += 3)
        is_folded |= winding(&p, t[0], t[1], t[2]) < 0;
    if (!is_folded) return true;
    if (!(p.corners = importer_allocate(im, corners, sizeof *p.corners))) return false;
    for (size_t i = 0; i < corners; i++) p.corners[i] = triangles[i < 2 ? i : 3 * (i - 2) + 2];
    return clip_ears(im, &p, triangles);
}

void explain_mesh(importer *im) {
    const Navd__V1__Mesh *mesh = im->map->mesh;
    if (im->options->has_agent_height_case || mesh->has_agent_height_case)
        importer_explain(
            im, "%zu triangles are solid, and floors are those with %g of room above them",
            mesh->n_indices / 3,
            im->options->has_agent_height_case ? im->options->agent_height : mesh->agent_height);
    else
        importer_explain(im, "walls are the cells with no floor among %zu triangles",
                         mesh->n_indices / 3);
}
