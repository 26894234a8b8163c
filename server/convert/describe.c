#include "convert/describe.h"

#include <math.h>

#define CREATE(a, name) message_create((a), &navd__v1__##name##__descriptor)

Navd__V1__Place *describe_place(arena *a, nav_place place) {
    Navd__V1__Place *out = CREATE(a, place);
    if (out && place.is_cell) {
        SET_OPTIONAL(out, col, place.cell.col);
        SET_OPTIONAL(out, row, place.cell.row);
    } else if (out) {
        SET_OPTIONAL(out, x, place.point.x);
        SET_OPTIONAL(out, y, place.point.y);
    }
    if (out && place.has_height) SET_OPTIONAL(out, height, place.height);
    return out;
}

static bool describe_cells(arena *a, nav_rect cells, Navd__V1__Shape *out) {
    out->kind_case = NAVD__V1__SHAPE__KIND_CELLS;
    if (!(out->cells = CREATE(a, shape__cells))) return false;
    out->cells->col = cells.col;
    out->cells->row = cells.row;
    SET_OPTIONAL(out->cells, cols, (uint32_t)cells.cols);
    SET_OPTIONAL(out->cells, rows, (uint32_t)cells.rows);
    return true;
}

static bool describe_rect(arena *a, const nav_shape *shape, Navd__V1__Shape *out) {
    out->kind_case = NAVD__V1__SHAPE__KIND_RECT;
    if (!(out->rect = CREATE(a, shape__rect))) return false;
    *out->rect = (Navd__V1__Shape__Rect){out->rect->base, shape->rect.x, shape->rect.y,
                                         shape->rect.width, shape->rect.height};
    return true;
}

static bool describe_circle(arena *a, const nav_shape *shape, Navd__V1__Shape *out) {
    out->kind_case = NAVD__V1__SHAPE__KIND_CIRCLE;
    if (!(out->circle = CREATE(a, shape__circle))) return false;
    *out->circle = (Navd__V1__Shape__Circle){out->circle->base, shape->circle.x, shape->circle.y,
                                             shape->circle.radius};
    return true;
}

static bool describe_polygon(arena *a, const nav_shape *shape, Navd__V1__Shape *out) {
    out->kind_case = NAVD__V1__SHAPE__KIND_POLYGON;
    if (!(out->polygon = CREATE(a, shape__polygon))) return false;
    out->polygon->n_points = 2 * shape->polygon.count;
    out->polygon->points = (double *)shape->polygon.points;
    return true;
}

static Navd__V1__Shape *describe_shape(arena *a, const nav_shape *shape) {
    Navd__V1__Shape *out = CREATE(a, shape);
    if (!out) return NULL;
    if (shape->has_heights && isfinite(shape->min_height))
        SET_OPTIONAL(out, min_height, shape->min_height);
    if (shape->has_heights && isfinite(shape->max_height))
        SET_OPTIONAL(out, max_height, shape->max_height);
    switch (shape->kind) {
    case NAV_SHAPE_CELLS: return describe_cells(a, shape->cells, out) ? out : NULL;
    case NAV_SHAPE_RECT: return describe_rect(a, shape, out) ? out : NULL;
    case NAV_SHAPE_CIRCLE: return describe_circle(a, shape, out) ? out : NULL;
    default: return describe_polygon(a, shape, out) ? out : NULL;
    }
}

static Navd__V1__Heightfield *describe_relief(arena *a, const nav_relief *relief) {
    Navd__V1__Heightfield *out = CREATE(a, heightfield);
    if (!out) return NULL;
    if (isfinite(relief->max_step)) SET_OPTIONAL(out, max_step, relief->max_step);
    if (isfinite(relief->max_slope)) SET_OPTIONAL(out, max_slope, relief->max_slope);
    if (isfinite(relief->min_height)) SET_OPTIONAL(out, min_height, relief->min_height);
    if (relief->max_face_slope > 0) SET_OPTIONAL(out, max_face_slope, relief->max_face_slope);
    out->slope_penalty = relief->slope_penalty;
    return out;
}

static Navd__V1__Heightfield__Floors *describe_floors(arena *a, const nav_grid *grid) {
    Navd__V1__Heightfield__Floors *out = CREATE(a, heightfield__floors);
    nav_floor_block *blocks =
        arena_array(a, nav_grid_floors(grid, NULL).block_count, sizeof *blocks);
    if (!out || !blocks) return NULL;
    nav_floors floors = nav_grid_floors(grid, blocks);
    out->count = (uint32_t)floors.floor_count;
    out->agent_height = floors.agent_height;
    out->blocks = (ProtobufCBinaryData){floors.block_count * sizeof *blocks, (uint8_t *)blocks};
    return out;
}

Navd__V1__PutGridRequest *describe_ground(arena *a, const nav_grid *grid) {
    const nav_grid_def *def = nav_grid_definition(grid);
    Navd__V1__PutGridRequest *out = CREATE(a, put_grid_request);
    if (!out || !(out->origin = CREATE(a, point)) || !(out->first_cell = CREATE(a, cell)))
        return NULL;
    out->cols = (uint32_t)def->cols;
    out->rows = (uint32_t)def->rows;
    if (def->diagonal) SET_OPTIONAL(out, diagonal, (Navd__V1__Grid__Diagonal)def->diagonal);
    write_point(def->origin, out->origin);
    write_cell(def->first_cell, out->first_cell);
    SET_OPTIONAL(out, cell_size, def->cell_size);
    SET_OPTIONAL(out, radius, def->radius);
    out->layout = (Navd__V1__Grid__Layout)def->layout;
    if (def->layout) SET_OPTIONAL(out, line_spacing, def->line_spacing);
    if (def->relief.enabled && !(out->heightfield = describe_relief(a, &def->relief))) return NULL;
    if (nav_grid_floor_count(grid) > 1 && !(out->heightfield->floors = describe_floors(a, grid)))
        return NULL;
    return out;
}

void describe_bake(const nav_grid *grid, Navd__V1__PutGridRequest *ground) {
    ground->bake = nav_grid_bake_state(grid) != NAV_BAKE_NONE;
    if (nav_grid_deep_outcome(grid) != NAV_DEEP_NOT_ASKED)
        ground->bake_level = NAVD__V1__GRID__BAKE_LEVEL__DEEP;
}

static bool are_all_equal(const float *costs, size_t count) {
    for (size_t i = 1; i < count; i++)
        if (costs[i] != *costs) return false;
    return true;
}

static bool fit_bytes(const float *costs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (costs[i] > UINT8_MAX || costs[i] != (float)(int)costs[i]) return false;
    return true;
}

static bool copy_values(arena *a, const void *values, size_t size, ProtobufCBinaryData *out) {
    *out = (ProtobufCBinaryData){size, arena_copy(a, values, size)};
    return out->data != NULL;
}

static bool pack_costs(arena *a, const float *costs, size_t count, Navd__V1__EditOp__Patch *patch) {
    if (!fit_bytes(costs, count))
        return copy_values(a, costs, count * sizeof *costs, &patch->cost_floats);
    uint8_t *bytes = arena_allocate(a, count);
    for (size_t i = 0; bytes && i < count; i++) bytes[i] = (uint8_t)costs[i];
    patch->cost_bytes = (ProtobufCBinaryData){count, bytes};
    return bytes != NULL;
}

static Navd__V1__EditOp *describe_set(arena *a, nav_rect block, float cost) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->set = CREATE(a, edit_op__set))) return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_SET;
    op->set->cost = cost;
    op->set->shape = describe_shape(a, &(nav_shape){NAV_SHAPE_CELLS, .cells = block});
    return op->set->shape ? op : NULL;
}

// It has no values yet.
static Navd__V1__EditOp *describe_patch(arena *a, nav_rect block) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->patch = CREATE(a, edit_op__patch))) return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_PATCH;
    WRITE_AREA(op->patch, block);
    return op;
}

Navd__V1__EditOp *describe_terrain(arena *a, nav_rect block, const void *costs) {
    if (are_all_equal(costs, area_cells(block))) return describe_set(a, block, *(float *)costs);
    return describe_costs(a, block, costs);
}

Navd__V1__EditOp *describe_areas(arena *a, nav_rect block, const void *areas) {
    Navd__V1__EditOp *op = describe_patch(a, block);
    return op && copy_values(a, areas, area_cells(block), &op->patch->area_bytes) ? op : NULL;
}

Navd__V1__EditOp *describe_costs(arena *a, nav_rect block, const void *costs) {
    Navd__V1__EditOp *op = describe_patch(a, block);
    return op && pack_costs(a, costs, area_cells(block), op->patch) ? op : NULL;
}

Navd__V1__EditOp *describe_heights(arena *a, nav_rect block, const void *heights) {
    Navd__V1__EditOp *op = describe_patch(a, block);
    size_t size = area_cells(block) * sizeof(float);
    return op && copy_values(a, heights, size, &op->patch->height_floats) ? op : NULL;
}

Navd__V1__EditOp *describe_exits(arena *a, nav_rect block, const void *exits) {
    Navd__V1__EditOp *op = describe_patch(a, block);
    return op && copy_values(a, exits, area_cells(block), &op->patch->exit_bytes) ? op : NULL;
}

Navd__V1__EditOp *describe_link(arena *a, const nav_link *link) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->put_link = CREATE(a, edit_op__put_link))) return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_PUT_LINK;
    Navd__V1__EditOp__PutLink *out = op->put_link;
    out->id = (char *)link->id;
    out->two_way = link->two_way;
    if (link->kind) out->kind = (char *)link->kind;
    if (link->data) out->data = (char *)link->data;
    SET_OPTIONAL(out, cost, link->cost);
    out->from = describe_place(a, link->from);
    out->to = describe_place(a, link->to);
    return out->from && out->to ? op : NULL;
}

#define SET_PROFILES(m, names, count) ((m)->profiles = (names), (m)->n_profiles = (count))

Navd__V1__EditOp *describe_op_profiles(arena *a, const nav_grid *grid, uint32_t profiles,
                                       Navd__V1__EditOp *op) {
    if (!op || profiles == 1) return op;
    char **names = arena_array(a, (size_t)__builtin_popcount(profiles), sizeof *names);
    if (!names) return NULL;
    size_t count = 0;
    for (; profiles; profiles &= profiles - 1)
        names[count++] = (char *)nav_grid_profile(grid, (size_t)__builtin_ctz(profiles));
    switch (op->op_case) {
    case NAVD__V1__EDIT_OP__OP_SET: SET_PROFILES(op->set, names, count); break;
    case NAVD__V1__EDIT_OP__OP_PATCH: SET_PROFILES(op->patch, names, count); break;
    case NAVD__V1__EDIT_OP__OP_PUT_LINK: SET_PROFILES(op->put_link, names, count); break;
    default: SET_PROFILES(op->put_obstacle, names, count);
    }
    return op;
}

Navd__V1__EditOp *describe_obstacle(arena *a, const nav_obstacle *obstacle) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->put_obstacle = CREATE(a, edit_op__put_obstacle))) return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_PUT_OBSTACLE;
    op->put_obstacle->id = (char *)obstacle->id;
    op->put_obstacle->cost = obstacle->cost;
    op->put_obstacle->area = obstacle->area;
    op->put_obstacle->shape = describe_shape(a, &obstacle->shape);
    return op->put_obstacle->shape ? op : NULL;
}

Navd__V1__EditOp *describe_following_profile(arena *a, const nav_following_profile *profile) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->put_profile = CREATE(a, edit_op__put_profile))) return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_PUT_PROFILE;
    Navd__V1__EditOp__PutProfile *out = op->put_profile;
    out->id = arena_string(a, text_of(profile->id));
    out->areas = message_create_list(a, &navd__v1__edit_op__put_profile__area_cost__descriptor,
                                     profile->count);
    if (!out->id || !out->areas) return NULL;
    for (; out->n_areas < profile->count; out->n_areas++) {
        out->areas[out->n_areas]->area = profile->areas[out->n_areas].area;
        out->areas[out->n_areas]->cost = profile->areas[out->n_areas].cost;
    }
    return op;
}

Navd__V1__EditOp *describe_target(arena *a, const nav_target *target) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->put_target = CREATE(a, edit_op__put_target))) return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_PUT_TARGET;
    op->put_target->id = (char *)target->id;
    op->put_target->influence = target->influence;
    SET_OPTIONAL(op->put_target, groups, target->groups);
    op->put_target->at = describe_place(a, target->at);
    return op->put_target->at ? op : NULL;
}

Navd__V1__PutFieldRequest *describe_field_def(arena *a, char *name, const nav_field_def *def) {
    Navd__V1__PutFieldRequest *out = CREATE(a, put_field_request);
    if (!out ||
        !(out->goals = message_create_list(a, &navd__v1__goal__descriptor, def->goal_count)))
        return NULL;
    out->field = name;
    out->group = def->group;
    out->snap = def->snap;
    if (def->body.profile) out->profile = (char *)def->body.profile;
    out->within = def->within;
    out->need_sight = def->need_sight;
    if (def->eye.profile) out->sight_profile = (char *)def->eye.profile;
    if (def->eye.has_height) SET_OPTIONAL(out, eye_height, def->eye.height);
    out->flee = def->flee;
    out->any_angle = def->any_angle;
    out->agent_size = (uint32_t)def->body.size;
    if (def->body.has_radius) SET_OPTIONAL(out, radius, def->body.radius);
    out->n_goals = def->goal_count;
    for (size_t i = 0; i < def->goal_count; i++) {
        out->goals[i]->influence = def->goals[i].influence;
        if (!(out->goals[i]->at = describe_place(a, def->goals[i].at))) return NULL;
    }
    return out;
}
