// The parts of an edit, from the schema's messages to core's types.
#include "api/convert.h"

static bool read_set(const Navd__V1__EditOp__Set *given, nav_op *op, failure *error) {
    op->kind = NAV_OP_SET;
    return read_shape("shape", given->shape, &op->set.shape, error) &&
           read_cost(given->cost, &op->set.cost, error);
}

static bool read_patch(const Navd__V1__EditOp__Patch *given, arena *a, nav_op *op, failure *error) {
    *op = (nav_op){NAV_OP_PATCH, .patch.area = {.col = given->col, .row = given->row}};
    if (!given->n_text && !given->cost_bytes.len && !given->cost_floats.len)
        return fail_invalid(error, "text, costBytes and costFloats: give one");
    return read_cells(CELL_SOURCE(given), a, &op->patch.area, &op->patch.costs, error);
}

static bool read_obstacle(const Navd__V1__EditOp__PutObstacle *given, nav_op *op, failure *error) {
    *op = (nav_op){NAV_OP_PUT_OBSTACLE, .obstacle.id = given->id};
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

static bool read_op(const Navd__V1__EditOp *given, arena *a, nav_op *op, failure *error) {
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
    case NAVD__V1__EDIT_OP__OP_CLEAR_OBSTACLES: op->kind = NAV_OP_CLEAR_OBSTACLES; return true;
    case NAVD__V1__EDIT_OP__OP_PUT_TARGET:
        return read_target(given->put_target, op, error) || failure_prefix(error, ".putTarget.");
    case NAVD__V1__EDIT_OP__OP_REMOVE_TARGET:
        *op = (nav_op){NAV_OP_REMOVE_TARGET, .id = given->remove_target->id};
        return true;
    default: return fail_invalid(error, ": is empty; give one op, such as set or putObstacle");
    }
}

bool read_ops(Navd__V1__EditOp *const *given, size_t count, arena *a, const nav_op **ops,
              failure *error) {
    nav_op *items = arena_array(a, count, sizeof *items);
    if (!(*ops = items)) return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        if (!read_op(given[i], a, &items[i], error)) return failure_prefix(error, "ops[%zu]", i);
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
