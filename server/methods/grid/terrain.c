#include "methods/grid/terrain.h"

#include <math.h>

#include "convert/convert.h"

// How far, as a part of a side, an extent may miss a whole number of cells.
#define SLACK 1e-6

// Where the cells lie

typedef struct extent {
    const char *field; // that gave it; NULL if there is none
    bool is_loose;     // the cells must cover it, but may reach further
    nav_point low, size;
} extent;

static bool read_extent(const Navd__V1__Point *size, const Navd__V1__Point *centre,
                        const Navd__V1__Bounds *bounds, extent *out, failure *error) {
    *out = (extent){0};
    if (bounds && (size || centre))
        return fail_invalid(error, "bounds: is set beside size or centre; give one or the other");
    if (centre && !size) return fail_invalid(error, "centre: is set, but size is not");
    if (size) {
        nav_point middle = centre ? (nav_point){centre->x, centre->y} : (nav_point){0};
        *out = (extent){"size", .low = {middle.x - size->x / 2, middle.y - size->y / 2},
                        .size = {size->x, size->y}};
    } else if (bounds) {
        *out = (extent){"bounds", .low = {bounds->min_x, bounds->min_y},
                        .size = {bounds->max_x - bounds->min_x, bounds->max_y - bounds->min_y}};
    }
    return !out->field || (out->size.x > 0 && out->size.y > 0) ||
           fail_invalid(error, "%s: spans %g by %g, but both must be above 0", out->field,
                        out->size.x, out->size.y);
}

// Keeps a count that was given, if it suits.
static bool count_cells(const char *name, const extent *e, double length, double cell_size,
                        uint32_t *count, failure *error) {
    double exact = length / cell_size, needed = fmax(ceil(exact * (1 - SLACK)), 1);
    if (!(needed <= NAV_MAX_SIDE))
        return fail_invalid(error, "%s: needs %.0f %s of size %g, but a grid has at most %d",
                            e->field, needed, name, cell_size, NAV_MAX_SIDE);
    if (*count && !e->is_loose && fabs(*count - exact) > SLACK * exact)
        return fail_invalid(error, "%s: spans %g %s of size %g, but %s is %u; cells are square",
                            e->field, exact, name, cell_size, name, *count);
    if (!*count) *count = (uint32_t)needed;
    return true;
}

// Works out whichever of cols, rows and cellSize were left out.
static bool lay_out(const Navd__V1__PutGridRequest *given, const extent *e, nav_grid_def *def,
                    cell_source *cells, failure *error) {
    if (!e->field) return true;
    if (given->origin || given->first_cell)
        return fail_invalid(error, "%s: is set, but %s places the grid",
                            given->origin ? "origin" : "firstCell", e->field);
    double least =
        fmax(cells->cols ? e->size.x / cells->cols : 0, cells->rows ? e->size.y / cells->rows : 0);
    if (!given->has_cell_size_case && least > 0) def->cell_size = least;
    if (!(def->cell_size > 0))
        return fail_invalid(error, "cellSize: is %g, but must be above 0", def->cell_size);
    def->origin = e->low;
    return count_cells("cols", e, e->size.x, def->cell_size, &cells->cols, error) &&
           count_cells("rows", e, e->size.y, def->cell_size, &cells->rows, error);
}

static bool place_cells(task *t, const Navd__V1__PutGridRequest *given, const extent *e) {
    grid_builder *builder = t->call->state;
    cell_source cells = {.cols = given->cols, .rows = given->rows};
    nav_rect area = {.col = builder->def.first_cell.col, .row = builder->def.first_cell.row};
    if (given->n_text || given->cost_bytes.len || given->cost_floats.len ||
        (given->heightfield && given->mesh))
        return fail_invalid(&t->error,
                            "text, costBytes, costFloats, heightfield and mesh: give at most one");
    return lay_out(given, e, &builder->def, &cells, &t->error) &&
           read_cells(cells, t->arena, &area, &(nav_costs){0}, &t->error) &&
           grid_builder_set_area(t, area);
}

static size_t cell_count(const grid_builder *builder) {
    return (size_t)builder->def.cols * (size_t)builder->def.rows;
}

// Heightfields

static bool read_walls(task *t, ProtobufCBinaryData mask, size_t count, nav_costs *costs) {
    if (!mask.len) return true;
    if (mask.len != count)
        return fail_invalid(&t->error, "walls: has %zu bytes, but cols and rows ask for %zu",
                            mask.len, count);
    uint8_t *bytes = task_allocate(t, count, 1);
    for (size_t i = 0; bytes && i < count; i++) bytes[i] = !mask.data[i];
    return (costs->bytes = bytes) != NULL;
}

static nav_result blame(task *t, const char *field) {
    if (t->error.code == CODE_INVALID_ARGUMENT) failure_prefix(&t->error, "%s.", field);
    return NAV_INVALID;
}

static nav_result begin_saved_floors(task *t, nav_search *search,
                                     const Navd__V1__Heightfield *field) {
    grid_builder *builder = t->call->state;
    const Navd__V1__Heightfield__Floors *given = field->floors;
    builder->floors = (nav_floors){given->count > INT32_MAX ? INT32_MAX : (int32_t)given->count,
                                   given->agent_height, given->blocks.data,
                                   given->blocks.len / sizeof(nav_floor_block)};
    if (field->n_heights || field->height_floats.len || field->walls.len ||
        field->has_max_face_slope_case)
        fail_invalid(&t->error, "floors: is set beside heights, walls or maxFaceSlope");
    else if (given->blocks.len % sizeof(nav_floor_block))
        fail_invalid(&t->error, "floors.blocks: is cut short");
    else
        return nav_floors_begin(search, &builder->def, &builder->floors);
    return blame(t, "heightfield");
}

nav_result terrain_begin_heightfield(task *t, nav_search *search,
                                     const Navd__V1__PutGridRequest *given) {
    const Navd__V1__Heightfield *field = given->heightfield;
    grid_builder *builder = t->call->state;
    extent e;
    const void *heights;
    nav_costs costs = {0};
    if (!read_extent(field->size, field->centre, field->bounds, &e, &t->error))
        return blame(t, "heightfield");
    if (!place_cells(t, given, &e)) return NAV_INVALID;
    READ_RELIEF(&builder->def.relief, field);
    builder->def.relief.max_face_slope = FACE_SLOPE_OF(field);
    if (field->floors) return begin_saved_floors(t, search, field);
    if (!read_heights(HEIGHTS_OF(field), cell_count(builder), &heights, &t->error) ||
        !read_walls(t, field->walls, cell_count(builder), &costs))
        return blame(t, "heightfield");
    if (!heights && !(heights = arena_zeroed(t->arena, cell_count(builder), sizeof(float))))
        return NAV_NO_MEMORY;

    return nav_heightfield_begin(search, &builder->def, costs, heights);
}

// Meshes

static bool read_mesh(const Navd__V1__Mesh *given, nav_mesh *mesh, failure *error) {
    numbers vertices = {"vertices", "vertexFloats", given->vertices, given->n_vertices,
                        given->vertex_floats};
    numbers indices = {"indices", "indexInts", given->indices, given->n_indices, given->index_ints};
    numbers boxes = {"boxes", "boxFloats", given->boxes, given->n_boxes, given->box_floats};
    if (!read_numbers(vertices, 3, &mesh->vertices, &mesh->vertex_count, error) ||
        !read_numbers(indices, 3, &mesh->indices, &mesh->triangle_count, error) ||
        !read_numbers(boxes, 6, &mesh->boxes, &mesh->box_count, error))
        return false;
    if (mesh->indices) return true;
    mesh->triangle_count = mesh->vertex_count / 3;
    return mesh->vertex_count % 3 == 0 ||
           fail_invalid(error, "vertices: has %zu, but with no indices they are taken in threes",
                        mesh->vertex_count);
}

static nav_mesh_rules read_mesh_rules(const Navd__V1__Mesh *given) {
    nav_mesh_rules rules = nav_mesh_defaults();
    if (given->has_min_height_case) rules.min_height = given->min_height;
    if (given->has_max_height_case) rules.max_height = given->max_height;
    if (given->has_max_slope_case && given->max_slope >= 0) rules.max_face_slope = given->max_slope;
    if (given->has_max_face_slope_case) rules.max_face_slope = given->max_face_slope;
    return rules;
}

static extent extent_of_mesh(const nav_mesh *mesh) {
    nav_point low, high;
    if (!nav_mesh_bounds(mesh, &low, &high)) low = high = (nav_point){0};
    return (extent){"the mesh", true, low, {high.x - low.x, high.y - low.y}};
}

nav_result terrain_begin_mesh(task *t, nav_search *search, const Navd__V1__PutGridRequest *given) {
    const Navd__V1__Mesh *source = given->mesh;
    grid_builder *builder = t->call->state;
    nav_mesh mesh;
    extent e;
    if (!read_mesh(source, &mesh, &t->error) ||
        !read_extent(source->size, source->centre, source->bounds, &e, &t->error))
        return blame(t, "mesh");
    bool is_placed = (given->origin || given->first_cell) && given->cols && given->rows;
    if (!e.field && !is_placed) e = extent_of_mesh(&mesh);
    if (!place_cells(t, given, &e)) return NAV_INVALID;
    nav_mesh_rules rules = read_mesh_rules(source);
    // Just more than a diagonal step rises on the steepest floor, so that a box is an obstacle.
    builder->def.relief.max_step = 1.5 * builder->def.cell_size * rules.max_face_slope;
    builder->is_reading_solid = source->has_agent_height_case;
    if (builder->is_reading_solid)
        builder->def.relief.max_step =
            fmin(builder->def.relief.max_step, 0.75 * source->agent_height);
    READ_RELIEF(&builder->def.relief, source);
    if (builder->is_reading_solid)
        return nav_solid_begin(search, &mesh, rules, source->agent_height, &builder->def);
    builder->cast_heights = task_allocate(t, cell_count(builder), sizeof(float));
    if (!builder->cast_heights) return NAV_NO_MEMORY;
    return nav_mesh_begin(search, &mesh, rules, &builder->def, builder->cast_heights);
}
