#include "api/describe.h"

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
    switch (shape->kind) {
    case NAV_SHAPE_CELLS: return describe_cells(a, shape->cells, out) ? out : NULL;
    case NAV_SHAPE_RECT: return describe_rect(a, shape, out) ? out : NULL;
    case NAV_SHAPE_CIRCLE: return describe_circle(a, shape, out) ? out : NULL;
    default: return describe_polygon(a, shape, out) ? out : NULL;
    }
}

Navd__V1__PutGridRequest *describe_ground(arena *a, const nav_grid *grid) {
    const nav_grid_def *def = nav_grid_definition(grid);
    Navd__V1__PutGridRequest *out = CREATE(a, put_grid_request);
    if (!out || !(out->origin = CREATE(a, point)) || !(out->first_cell = CREATE(a, cell)))
        return NULL;
    out->cols = (uint32_t)def->cols;
    out->rows = (uint32_t)def->rows;
    out->diagonal = (Navd__V1__Grid__Diagonal)def->diagonal;
    write_point(def->origin, out->origin);
    write_cell(def->first_cell, out->first_cell);
    SET_OPTIONAL(out, cell_size, def->cell_size);
    SET_OPTIONAL(out, radius, def->radius);
    return out;
}

bool terrain_is_all(float cost, nav_rect block, const float *costs, size_t stride) {
    for (int32_t row = 0; row < block.rows; row++, costs += stride)
        for (int32_t col = 0; col < block.cols; col++)
            if (costs[col] != cost) return false;
    return true;
}

static bool fits_bytes(nav_rect block, const float *costs, size_t stride) {
    for (int32_t row = 0; row < block.rows; row++, costs += stride)
        for (int32_t col = 0; col < block.cols; col++)
            if (costs[col] > UINT8_MAX || costs[col] != (float)(int)costs[col]) return false;
    return true;
}

static bool pack_costs(arena *a, nav_rect block, const float *costs, size_t stride,
                       Navd__V1__EditOp__Patch *patch) {
    bool is_bytes = fits_bytes(block, costs, stride);
    size_t cols = (size_t)block.cols, row_size = is_bytes ? cols : cols * sizeof *costs;
    ProtobufCBinaryData *packed = is_bytes ? &patch->cost_bytes : &patch->cost_floats;
    packed->len = row_size * (size_t)block.rows;
    if (!(packed->data = arena_allocate(a, packed->len))) return false;
    for (uint8_t *to = packed->data; to < packed->data + packed->len; to += row_size) {
        if (!is_bytes) memcpy(to, costs, row_size);
        for (size_t col = 0; is_bytes && col < cols; col++) to[col] = (uint8_t)costs[col];
        costs += to + row_size < packed->data + packed->len ? stride : 0;
    }
    return true;
}

Navd__V1__EditOp *describe_terrain(arena *a, nav_rect block, const float *costs, size_t stride) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op) return NULL;
    if (terrain_is_all(*costs, block, costs, stride)) {
        op->op_case = NAVD__V1__EDIT_OP__OP_SET;
        if (!(op->set = CREATE(a, edit_op__set))) return NULL;
        op->set->cost = *costs;
        op->set->shape = describe_shape(a, &(nav_shape){NAV_SHAPE_CELLS, .cells = block});
        return op->set->shape ? op : NULL;
    }
    op->op_case = NAVD__V1__EDIT_OP__OP_PATCH;
    if (!(op->patch = CREATE(a, edit_op__patch))) return NULL;
    WRITE_AREA(op->patch, block);
    return pack_costs(a, block, costs, stride, op->patch) ? op : NULL;
}

Navd__V1__EditOp *describe_obstacle(arena *a, const nav_obstacle *obstacle) {
    Navd__V1__EditOp *op = CREATE(a, edit_op);
    if (!op || !(op->put_obstacle = CREATE(a, edit_op__put_obstacle))) return NULL;
    op->op_case = NAVD__V1__EDIT_OP__OP_PUT_OBSTACLE;
    op->put_obstacle->id = (char *)obstacle->id;
    op->put_obstacle->cost = obstacle->cost;
    op->put_obstacle->shape = describe_shape(a, &obstacle->shape);
    return op->put_obstacle->shape ? op : NULL;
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
    out->within = def->within;
    out->agent_size = (uint32_t)def->body.size;
    if (def->body.has_radius) SET_OPTIONAL(out, radius, def->body.radius);
    out->n_goals = def->goal_count;
    for (size_t i = 0; i < def->goal_count; i++) {
        out->goals[i]->influence = def->goals[i].influence;
        if (!(out->goals[i]->at = describe_place(a, def->goals[i].at))) return NULL;
    }
    return out;
}
