// Walks the scene's nodes, lists where each primitive stands, and writes them all as one mesh.
#include <float.h>
#include <math.h>
#include <stdio.h>

#include "import/mesh/gltf.h"
#include "import/mesh/polygon.h"
#include "import/rule.h"

enum { TRIANGLES = 4, TRIANGLE_STRIP, TRIANGLE_FAN, MAX_DEPTH = 256, MAX_NODE_PATH = 256 };

typedef struct transform {
    double rows[3][4];
} transform;

typedef struct primitive {
    const gltf_accessor *positions, *indices; // the second may be NULL
    size_t mode, triangles;
    struct primitive *next;
} primitive;

typedef struct placement {
    const primitive *first;
    transform to_world;
    struct placement *next;
} placement;

typedef struct scene {
    gltf *g;
    placement *placements;
    size_t vertices, triangles, skinned;
    uint64_t used_layers;
    name_list names;
} scene;

// Transforms

static transform combined(const transform *outer, const transform *inner) {
    transform result;
    for (int r = 0; r < 3; r++)
        for (int c = 0; c < 4; c++) {
            result.rows[r][c] = c == 3 ? outer->rows[r][3] : 0;
            for (int k = 0; k < 3; k++) result.rows[r][c] += outer->rows[r][k] * inner->rows[k][c];
        }
    return result;
}

// Translation, rotation as a quaternion, and scale. Each may be NULL.
static transform transform_of_parts(const double *const parts[3]) {
    const double *q = parts[1] ? parts[1] : (const double[]){0, 0, 0, 1};
    double x = q[0], y = q[1], z = q[2], w = q[3];
    transform result = {{{1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)},
                         {2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)},
                         {2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)}}};
    for (int r = 0; r < 3; r++) {
        for (int c = 0; parts[2] && c < 3; c++) result.rows[r][c] *= parts[2][c];
        result.rows[r][3] = parts[0] ? parts[0][r] : 0;
    }
    return result;
}

// `*values` is NULL if there is no such member.
static bool read_vector(gltf *g, const cJSON *node, const char *name, size_t count,
                        const double **values) {
    const gltf_accessor *numbers = gltf_numbers(g, node, name);
    *values = numbers && numbers->count ? numbers->values : NULL;
    return numbers && (!numbers->count || numbers->count == count ||
                       fail_invalid(g->im->error, "\"%s\" has %zu numbers, but must have %zu", name,
                                    numbers->count, count));
}

static bool read_transform(gltf *g, const cJSON *node, transform *own) {
    const double *parts[3], *matrix;
    if (!read_vector(g, node, "translation", 3, &parts[0]) ||
        !read_vector(g, node, "rotation", 4, &parts[1]) ||
        !read_vector(g, node, "scale", 3, &parts[2]) ||
        !read_vector(g, node, "matrix", 16, &matrix))
        return false;
    *own = transform_of_parts(parts);
    for (int r = 0; matrix && r < 3; r++)
        for (int c = 0; c < 4; c++) own->rows[r][c] = matrix[4 * c + r];
    return true;
}

// Meshes

// Points, lines and primitives with no positions are passed over.
static bool add_primitive(gltf *g, const cJSON *json, primitive **first) {
    const cJSON *attributes = member(json, "attributes");
    primitive read = {.next = *first};
    if (!gltf_size(g, json, "mode", TRIANGLES, &read.mode)) return false;
    if (read.mode < TRIANGLES || read.mode > TRIANGLE_FAN || !member(attributes, "POSITION"))
        return true;
    if (!(read.positions = gltf_read_accessor(g, attributes, "POSITION", 3)) ||
        (member(json, "indices") && !(read.indices = gltf_read_accessor(g, json, "indices", 1))))
        return false;
    size_t corners = (read.indices ? read.indices : read.positions)->count;
    if (corners < 3) return true;
    read.triangles = read.mode == TRIANGLES ? corners / 3 : corners - 2;
    if ((*first = importer_allocate(g->im, 1, sizeof read))) **first = read;
    return *first;
}

// The place where the list of a node's primitives begins.
static primitive **primitives_of(gltf *g, const cJSON *node) {
    gltf_item *item = gltf_item_named(g, &g->meshes, node, "mesh");
    if (!item || item->made) return item ? item->made : NULL;
    primitive **first = importer_allocate(g->im, 1, sizeof(primitive *));
    EACH_ITEM(json, member(item->json, "primitives")) {
        if (!first || !add_primitive(g, json, first)) return NULL;
    }
    return item->made = first;
}

// A small file can place a large mesh very often, so each placing counts against --max-import.
static bool place(scene *s, const primitive *first, transform to_world) {
    for (const primitive *each = first; each; each = each->next) {
        s->vertices += each->positions->count;
        s->triangles += each->triangles;
        if (!importer_charge(s->g->im, 12 * (each->positions->count + each->triangles)))
            return false;
    }
    placement *added = importer_allocate(s->g->im, 1, sizeof *added);
    if (!added) return false;
    *added = (placement){first, to_world, s->placements};
    s->placements = added;
    return true;
}

static bool place_instances(scene *s, const primitive *first, const cJSON *attributes,
                            const transform *to_world) {
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    const gltf_accessor *given[3] = {0};
    size_t count = SIZE_MAX;
    for (int i = 0; i < 3; i++) {
        if (!member(attributes, names[i])) continue;
        if (!(given[i] = gltf_read_accessor(s->g, attributes, names[i], i == 1 ? 4 : 3)))
            return false;
        if (given[i]->count < count) count = given[i]->count;
    }
    if (count == SIZE_MAX) count = 1;
    for (size_t instance = 0; instance < count; instance++) {
        const double *parts[3];
        for (int i = 0; i < 3; i++)
            parts[i] = given[i] ? given[i]->values + instance * given[i]->width : NULL;
        transform own = transform_of_parts(parts);
        if (!place(s, first, combined(to_world, &own))) return false;
    }
    return true;
}

// Nodes

// What a node hands down to its children.
typedef struct branch {
    transform to_world;
    char path[MAX_NODE_PATH];
    bool is_picked;
    int depth;
} branch;

static bool place_mesh(scene *s, const cJSON *node, const branch *own) {
    if (!own->is_picked || !member(node, "mesh")) return true;
    if (member(node, "skin")) return ++s->skinned;
    primitive **first = primitives_of(s->g, node);
    const cJSON *instancing = member(member(node, "extensions"), "EXT_mesh_gpu_instancing");
    return first && place_instances(s, *first, member(instancing, "attributes"), &own->to_world);
}

static bool visit_listed(scene *s, const cJSON *object, const char *name, const branch *parent);

static bool visit(scene *s, gltf_item *node, const branch *parent) {
    importer *im = s->g->im;
    if (node->made || parent->depth == MAX_DEPTH)
        return fail_invalid(im->error, "nodes[%td] has two parents, or is over %d levels deep",
                            node - s->g->nodes.items, MAX_DEPTH);
    node->made = node;
    const char *name = member_string(node->json, "name");
    branch own = {.depth = parent->depth + 1};
    if (snprintf(own.path, sizeof own.path, "%s%s%s", parent->path, *parent->path ? "/" : "",
                 name) < 0)
        return false;
    if (*name) name_list_add(&s->names, name);
    own.is_picked = name_layer(im, name, own.path, &s->used_layers).by_layer || parent->is_picked;
    if (!read_transform(s->g, node->json, &own.to_world)) return false;
    own.to_world = combined(&parent->to_world, &own.to_world);
    return place_mesh(s, node->json, &own) && visit_listed(s, node->json, "children", &own);
}

static bool visit_listed(scene *s, const cJSON *object, const char *name, const branch *parent) {
    const gltf_accessor *indices = gltf_numbers(s->g, object, name);
    for (size_t i = 0; indices && i < indices->count; i++) {
        gltf_item *node = gltf_item_at(s->g, &s->g->nodes, indices->values[i]);
        if (!node || !visit(s, node, parent)) return false;
    }
    return indices;
}

// The result

static size_t corner_of(const primitive *p, size_t triangle, size_t corner) {
    if (p->mode == TRIANGLES) return 3 * triangle + corner;
    return p->mode == TRIANGLE_FAN && !corner ? 0 : triangle + corner;
}

static bool write_primitive(importer *im, const primitive *p, const transform *to_world,
                            Navd__V1__Mesh *mesh) {
    size_t first = mesh->n_vertices / 3, count = p->positions->count;
    for (const double *at = p->positions->values; at < p->positions->values + 3 * count; at += 3)
        for (int r = 0; r < 3; r++) {
            const double *row = to_world->rows[r];
            double value = row[0] * at[0] + row[1] * at[1] + row[2] * at[2] + row[3];
            if (!(fabs(value) <= FLT_MAX)) return fail_invalid(im->error, "a vertex is not finite");
            mesh->vertices[mesh->n_vertices++] = (float)value;
        }
    for (size_t i = 0; i < 3 * p->triangles; i++) {
        size_t corner = corner_of(p, i / 3, i % 3);
        double index = p->indices ? p->indices->values[corner] : (double)corner;
        if (!(index >= 0 && index < (double)count))
            return fail_invalid(im->error, "an index is %g, but its primitive has %zu vertices",
                                index, count);
        mesh->indices[mesh->n_indices++] = (uint32_t)(first + (size_t)index);
    }
    return importer_charge(im, 0);
}

static bool write_mesh(const scene *s, Navd__V1__Mesh *mesh) {
    importer *im = s->g->im;
    if (!s->triangles)
        return fail_invalid(im->error,
                            "it has no triangles in its scene, or in the nodes that layer picks");
    if (s->vertices > UINT32_MAX)
        return fail_invalid(im->error, "it has over %u vertices", UINT32_MAX);
    mesh->vertices = arena_array(im->result, 3 * s->vertices, sizeof *mesh->vertices);
    mesh->indices = arena_array(im->result, 3 * s->triangles, sizeof *mesh->indices);
    if (!mesh->vertices || !mesh->indices) return fail_memory(im->error);
    for (const placement *at = s->placements; at; at = at->next)
        for (const primitive *each = at->first; each; each = each->next)
            if (!write_primitive(im, each, &at->to_world, mesh)) return false;
    return true;
}

bool gltf_read_scene(gltf *g, Navd__V1__Mesh *mesh) {
    scene s = {.g = g};
    branch root = {transform_of_parts((const double *[3]){0}),
                   .is_picked = !g->im->options->n_layer};
    size_t index;
    if (!g->scenes.count) return fail_invalid(g->im->error, "it has no scene");
    gltf_item *shown = gltf_size(g, g->root, "scene", 0, &index)
                           ? gltf_item_at(g, &g->scenes, (double)index)
                           : NULL;
    if (!shown || !visit_listed(&s, shown->json, "nodes", &root) ||
        !check_layers_found(g->im, s.used_layers, &s.names) || !write_mesh(&s, mesh))
        return false;
    explain_mesh(g->im);
    if (s.skinned) importer_explain(g->im, "%zu skinned meshes are left out", s.skinned);
    return true;
}
