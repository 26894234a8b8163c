// The parts of an edit, from the schema's messages to core's types.
#include <math.h>

#include "convert/convert.h"

#define PROFILES_OF(m) ((nav_profiles){(const char *const *)(m)->profiles, (m)->n_profiles})

static bool read_set(const Navd__V1__EditOp__Set *given, nav_op *op, failure *error) {
    *op = (nav_op){NAV_OP_SET, .set.area = given->area, .profiles = PROFILES_OF(given)};
    return read_shape("shape", given->shape, &op->set.shape, error) &&
           read_cost(given->cost, &op->set.cost, error);
}

bool read_areas(ProtobufCBinaryData given, nav_rect block, const uint8_t **areas, failure *error) {
    *areas = given.len ? given.data : NULL;
    return !given.len || given.len == area_cells(block) ||
           fail_invalid(error, "areaBytes: has %zu bytes, but cols and rows ask for %zu", given.len,
                        area_cells(block));
}

static bool read_patch(const Navd__V1__EditOp__Patch *given, arena *a, nav_op *op, failure *error) {
    *op = (nav_op){NAV_OP_PATCH, .patch.area = {.col = given->col, .row = given->row},
                   .profiles = PROFILES_OF(given)};
    op->patch.has_floor = given->has_floor_case;
    op->patch.floor = given->floor > INT32_MAX ? INT32_MAX : (int32_t)given->floor;
    bool has_costs = given->n_text || given->cost_bytes.len || given->cost_floats.len;
    bool has_heights = given->n_heights || given->height_floats.len;
    bool has_terrain = has_costs || given->area_bytes.len;
    if (has_terrain + has_heights + (given->exit_bytes.len > 0) != 1)
        return fail_invalid(
            error, "text, costBytes, costFloats, heights, heightFloats and exitBytes: give one%s",
            given->area_bytes.len ? "; areaBytes goes alone or with costs" : "");
    if (!read_cells(CELL_SOURCE(given), a, &op->patch.area, &op->patch.costs, error)) return false;
    if (has_terrain) return read_areas(given->area_bytes, op->patch.area, &op->patch.areas, error);
    size_t cells = area_cells(op->patch.area);
    op->kind = has_heights ? NAV_OP_PATCH_HEIGHTS : NAV_OP_PATCH_EXITS;
    if (has_heights) return read_heights(HEIGHTS_OF(given), cells, &op->patch.costs.floats, error);
    op->patch.costs.bytes = given->exit_bytes.data;
    return given->exit_bytes.len == cells ||
           fail_invalid(error, "exitBytes: has %zu bytes, but cols and rows ask for %zu",
                        given->exit_bytes.len, cells);
}

static bool read_obstacle(const Navd__V1__EditOp__PutObstacle *given, nav_op *op, failure *error) {
    *op = (nav_op){NAV_OP_PUT_OBSTACLE, .obstacle = {given->id, .area = given->area},
                   .profiles = PROFILES_OF(given)};
    return read_shape("shape", given->shape, &op->obstacle.shape, error) &&
           read_cost(given->cost, &op->obstacle.cost, error);
}

static bool read_target(const Navd__V1__EditOp__PutTarget *given, nav_op *op, failure *error) {
    *op =
        (nav_op){NAV_OP_PUT_TARGET, .target = {.id = given->id,
                                               .groups = given->has_groups_case ? given->groups : 1,
                                               .influence = given->influence}};
    return read_place("at", given->at, &op->target.at, error);
}

static double span_in_cells(const nav_grid *grid, const nav_link *link) {
    nav_cell from = cell_of_place(grid, link->from), to = cell_of_place(grid, link->to);
    double across = (double)to.col - from.col, down = (double)to.row - from.row;
    return fmin(sqrt(across * across + down * down), NAV_MAX_LINK_COST);
}

static bool read_link(const nav_grid *grid, const Navd__V1__EditOp__PutLink *given, nav_op *op,
                      failure *error) {
    *op = (nav_op){NAV_OP_PUT_LINK, .profiles = PROFILES_OF(given)};
    op->link = (nav_link){
        .id = given->id, .two_way = given->two_way, .kind = given->kind, .data = given->data};
    if (!read_place("from", given->from, &op->link.from, error) ||
        !read_place("to", given->to, &op->link.to, error))
        return false;
    op->link.cost = given->has_cost_case ? given->cost : span_in_cells(grid, &op->link);
    return true;
}

static bool read_exits(const Navd__V1__EditOp__SetExits *given, nav_op *op, failure *error) {
    *op = (nav_op){NAV_OP_SET_EXITS, .exits.sides = 0, .profiles = PROFILES_OF(given)};
    for (size_t i = 0; i < given->n_exits; i++) op->exits.sides |= (uint8_t)(1 << given->exits[i]);
    return read_shape("shape", given->shape, &op->exits.shape, error);
}

static bool read_move(const Navd__V1__Cell *first, nav_op *op, failure *error) {
    if (!first) return fail_invalid(error, "firstCell: is missing; give {\"col\",\"row\"}");
    *op = (nav_op){NAV_OP_MOVE_WINDOW, .first_cell = {first->col, first->row}};
    return true;
}

static nav_op read_rules(const Navd__V1__EditOp__SetRules *given) {
    return (nav_op){NAV_OP_SET_RULES,
                    .rules = {given->has_diagonal_case != 0, given->has_radius_case != 0,
                              (nav_diagonal)given->diagonal, given->radius}};
}

static bool read_profile(const Navd__V1__EditOp__PutProfile *given, arena *a, nav_op *op,
                         failure *error) {
    nav_area_cost *areas = arena_array(a, given->n_areas, sizeof *areas);
    if (!areas) return fail_memory(error);
    *op = (nav_op){NAV_OP_PUT_PROFILE, .profile = {given->id, areas, given->n_areas}};
    for (size_t i = 0; i < given->n_areas; i++) {
        areas[i].area = given->areas[i]->area;
        if (!read_cost(given->areas[i]->cost, &areas[i].cost, error))
            return failure_prefix(error, "areas[%zu].", i);
    }
    return true;
}

static bool read_op(const nav_grid *grid, const Navd__V1__EditOp *given, arena *a, nav_op *op,
                    failure *error) {
    switch (given->op_case) {
    case NAVD__V1__EDIT_OP__OP_SET:
        return read_set(given->set, op, error) || failure_prefix(error, ".set.");
    case NAVD__V1__EDIT_OP__OP_PATCH:
        return read_patch(given->patch, a, op, error) || failure_prefix(error, ".patch.");
    case NAVD__V1__EDIT_OP__OP_PUT_OBSTACLE:
        return read_obstacle(given->put_obstacle, op, error) ||
               failure_prefix(error, ".putObstacle.");
    case NAVD__V1__EDIT_OP__OP_REMOVE_OBSTACLE:
        *op = (nav_op){NAV_OP_REMOVE_OBSTACLE, .id = given->remove_obstacle->id};
        return true;
    case NAVD__V1__EDIT_OP__OP_CLEAR_OBSTACLES:
        *op = (nav_op){NAV_OP_CLEAR_OBSTACLES, .profiles = PROFILES_OF(given->clear_obstacles)};
        return true;
    case NAVD__V1__EDIT_OP__OP_PUT_TARGET:
        return read_target(given->put_target, op, error) || failure_prefix(error, ".putTarget.");
    case NAVD__V1__EDIT_OP__OP_REMOVE_TARGET:
        *op = (nav_op){NAV_OP_REMOVE_TARGET, .id = given->remove_target->id};
        return true;
    case NAVD__V1__EDIT_OP__OP_PUT_LINK:
        return read_link(grid, given->put_link, op, error) || failure_prefix(error, ".putLink.");
    case NAVD__V1__EDIT_OP__OP_REMOVE_LINK:
        *op = (nav_op){NAV_OP_REMOVE_LINK, .id = given->remove_link->id};
        return true;
    case NAVD__V1__EDIT_OP__OP_SET_EXITS:
        return read_exits(given->set_exits, op, error) || failure_prefix(error, ".setExits.");
    case NAVD__V1__EDIT_OP__OP_MOVE_WINDOW:
        return read_move(given->move_window->first_cell, op, error) ||
               failure_prefix(error, ".moveWindow.");
    case NAVD__V1__EDIT_OP__OP_SET_RULES: *op = read_rules(given->set_rules); return true;
    case NAVD__V1__EDIT_OP__OP_PUT_PROFILE:
        return read_profile(given->put_profile, a, op, error) ||
               failure_prefix(error, ".putProfile.");
    case NAVD__V1__EDIT_OP__OP_REMOVE_PROFILE:
        *op = (nav_op){NAV_OP_REMOVE_PROFILE, .id = given->remove_profile->id};
        return true;
    default: return fail_invalid(error, ": is empty; give one op, such as set or putObstacle");
    }
}

bool read_ops(const nav_grid *grid, Navd__V1__EditOp *const *given, size_t count, arena *a,
              const nav_op **ops, failure *error) {
    nav_op *items = arena_array(a, count, sizeof *items);
    if (!(*ops = items)) return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        if (!read_op(grid, given[i], a, &items[i], error))
            return failure_prefix(error, "ops[%zu]", i);
    return true;
}

bool read_guard(const Navd__V1__Guard *given, arena *a, nav_guard *guard, failure *error) {
    if (!given)
        return fail_invalid(error, "keepConnected: is missing; give {\"from\":[...],\"to\":[...]}");
    *guard =
        (nav_guard){.from_count = given->n_from, .to_count = given->n_to, .body = BODY_OF(given)};
    return read_places("keepConnected.from", given->from, given->n_from, a, &guard->from, error) &&
           read_places("keepConnected.to", given->to, given->n_to, a, &guard->to, error);
}
