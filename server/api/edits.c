// Edit: makes the next revision aside, and swaps it in only if all went well.
#include <inttypes.h>

#include "api/handlers.h"

typedef struct edit_state {
    const nav_grid *next;
} edit_state;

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
    default: return fail_invalid(error, ": is empty; give one op, such as set or putObstacle");
    }
}

static nav_result begin_edit(task *t, nav_search *search) {
    const Navd__V1__EditRequest *request = t->call->request;
    nav_op *ops = task_allocate(t, request->n_ops, sizeof *ops);
    if (!ops) return NAV_NO_MEMORY;
    for (size_t i = 0; i < request->n_ops; i++) {
        if (read_op(request->ops[i], t->arena, &ops[i], &t->error)) continue;
        failure_prefix(&t->error, "ops[%zu]", i);
        return NAV_INVALID;
    }
    nav_edit edit = {.ops = ops,
                     .op_count = request->n_ops,
                     .max_obstacles = t->call->service->settings->max_obstacles};
    return nav_edit_begin(search, t->call->grid, &edit);
}

static void read_outcome(task *t, nav_search *search) {
    const nav_edit_outcome *outcome = nav_edit_result(search);
    if (outcome->grid) ((edit_state *)t->call->state)->next = nav_grid_retain(outcome->grid);
}

static void commit(call *c) {
    edit_state *state = c->state;
    Navd__V1__EditResponse *reply = c->reply;
    reply->accepted = state->next != NULL;
    if (state->next) world_advance_grid(c->slot, state->next);
    state->next = NULL;
    reply->revision = revision_of(c->slot->grid);
}

static void drop_uncommitted(call *c) {
    world_discard_grid(&c->service->world, ((edit_state *)c->state)->next);
}

void edit_grid(call *c) {
    static const core_task apply = {begin_edit, read_outcome};
    const Navd__V1__EditRequest *request = c->request;
    if (request->has_if_revision_case && request->if_revision != revision_of(c->grid))
        fail(&c->error, CODE_ABORTED, "ifRevision: is %" PRIu64 ", but the grid is at %" PRIu64,
             request->if_revision, revision_of(c->grid));
    else if (check_limit("ops", request->n_ops, c->service->settings->max_ops, "--max-ops",
                         &c->error) &&
             call_state(c, sizeof(edit_state), drop_uncommitted))
        call_core(c, 0, &apply, commit);
}
