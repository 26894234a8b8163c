// What each kind of op must look like.
#include "draft/draft.h"

const char *nav_op_name(nav_op_kind kind) {
    static const char *const names[] = {
        [NAV_OP_SET] = "set",
        [NAV_OP_PATCH] = "patch",
        [NAV_OP_PUT_OBSTACLE] = "putObstacle",
        [NAV_OP_REMOVE_OBSTACLE] = "removeObstacle",
        [NAV_OP_CLEAR_OBSTACLES] = "clearObstacles",
        [NAV_OP_PUT_TARGET] = "putTarget",
        [NAV_OP_REMOVE_TARGET] = "removeTarget",
        [NAV_OP_PUT_LINK] = "putLink",
        [NAV_OP_REMOVE_LINK] = "removeLink",
        [NAV_OP_SET_EXITS] = "setExits",
        [NAV_OP_PATCH_EXITS] = "patch",
        [NAV_OP_PATCH_HEIGHTS] = "patch",
        [NAV_OP_MOVE_WINDOW] = "moveWindow",
        [NAV_OP_SET_RULES] = "setRules",
        [NAV_OP_PUT_PROFILE] = "putProfile",
        [NAV_OP_REMOVE_PROFILE] = "removeProfile",
    };
    return (size_t)kind < sizeof names / sizeof *names ? names[kind] : NULL;
}

static nav_result check_shape(nav_search *search, const nav_grid *grid, const nav_op *op,
                              const nav_shape *shape) {
    for (size_t i = 0; i < op->profiles.count; i++)
        if (nav_check_shape_profile(search, grid, shape, op->profiles.names[i]))
            return nav_blame(search, "shape");
    return nav_check_shape(search, grid, shape) ? nav_blame(search, "shape") : NAV_OK;
}

// Only the default profile has areas, so an op that gives one must reach it.
static nav_result check_area(nav_search *search, const nav_op *op, const char *name,
                             uint32_t area) {
    TRY(nav_check_range(search, name, area, 0, NAV_MAX_AREA));
    bool reaches_default = !op->profiles.count;
    for (size_t i = 0; i < op->profiles.count; i++)
        reaches_default |= op->profiles.names[i] && !strcmp(op->profiles.names[i], "default");
    if (!area || reaches_default) return NAV_OK;
    return nav_fail(search, NAV_INVALID,
                    "%s is set, but profiles leaves out \"default\", which alone has areas", name);
}

static nav_result check_area_cost(nav_search *search, nav_area_cost given, area_set *seen) {
    TRY(nav_check_range(search, "area", given.area, 0, NAV_MAX_AREA));
    if (area_set_has(seen, given.area))
        return nav_fail(search, NAV_INVALID, "area is %u, which has a cost already", given.area);
    area_set_add(seen, given.area);
    return nav_check_cost(search, "cost", given.cost);
}

static nav_result check_profile(nav_search *search, const nav_following_profile *profile) {
    TRY(nav_check_id(search, "id", profile->id));
    area_set seen = {0};
    for (size_t i = 0; i < profile->count; i++)
        if (check_area_cost(search, profile->areas[i], &seen))
            return nav_blame(search, "areas[%zu]", i);
    return NAV_OK;
}

static nav_result check_patch(nav_search *search, const nav_grid *grid, const nav_op *op) {
    nav_costs given = op->patch.costs;
    TRY(nav_check_range(search, "cols", op->patch.area.cols, 1, NAV_MAX_SIDE));
    TRY(nav_check_range(search, "rows", op->patch.area.rows, 1, NAV_MAX_SIDE));
    if (op->patch.has_floor)
        TRY(nav_check_range(search, "floor", op->patch.floor, 0,
                            floor_count(grid_floors(grid)) - 1));
    bool has_areas = op->kind == NAV_OP_PATCH && op->patch.areas;
    TRY(check_area(search, op, "areaBytes", has_areas));
    if (op->kind == NAV_OP_PATCH && (given.bytes ? !!given.floats : !given.floats && !has_areas))
        return nav_fail(search, NAV_INVALID, "costBytes or costFloats must be set, and not both");
    if (op->kind == NAV_OP_PATCH_EXITS && !given.bytes)
        return nav_fail(search, NAV_INVALID, "exits is not set");
    if (op->kind == NAV_OP_PATCH_EXITS) return nav_require_squares(search, &grid->def, "exitBytes");
    if (op->kind != NAV_OP_PATCH_HEIGHTS) return NAV_OK;
    TRY(nav_refuse_floors(search, grid, "heights"));
    if (!grid->def.relief.enabled)
        return nav_fail(search, NAV_INVALID,
                        "heights is set, but the grid was not made from a heightfield or a mesh");
    return given.floats ? NAV_OK : nav_fail(search, NAV_INVALID, "heights is not set");
}

static nav_result check_target(nav_search *search, const nav_target *target) {
    TRY(nav_check_id(search, "id", target->id));
    TRY(nav_check_place(search, "at", target->at));
    return nav_check_range(search, "influence", target->influence, -NAV_MAX_INFLUENCE,
                           NAV_MAX_INFLUENCE);
}

static nav_result check_text(nav_search *search, const char *name, const char *text, size_t limit) {
    if (!text || strlen(text) <= limit) return NAV_OK;
    return nav_fail(search, NAV_INVALID, "%s has %zu bytes; the limit is %zu", name, strlen(text),
                    limit);
}

static nav_result check_link(nav_search *search, const nav_link *link) {
    TRY(nav_check_id(search, "id", link->id));
    TRY(nav_check_place(search, "from", link->from));
    TRY(nav_check_place(search, "to", link->to));
    TRY(nav_check_range(search, "cost", link->cost, 0, NAV_MAX_LINK_COST));
    TRY(check_text(search, "kind", link->kind, NAV_MAX_ID_BYTES));
    return check_text(search, "data", link->data, NAV_MAX_LINK_DATA_BYTES);
}

static nav_result check_rules(nav_search *search, const nav_grid *grid, const nav_op *op) {
    if (op->rules.has_diagonal)
        TRY(nav_check_range(search, "diagonal", op->rules.diagonal, 0, NAV_DIAGONAL_NEVER));
    if (op->rules.has_diagonal && op->rules.diagonal)
        TRY(nav_require_squares(search, &grid->def, "diagonal"));
    if (!op->rules.has_radius) return NAV_OK;
    TRY(nav_check_hex_radius(search, &grid->def, op->rules.radius));
    return nav_check_range(search, "radius", op->rules.radius, 0,
                           NAV_MAX_BODY_CELLS * grid->def.cell_size);
}

static nav_result check_fields(nav_search *search, const nav_grid *grid, const nav_op *op) {
    switch (op->kind) {
    case NAV_OP_SET:
        TRY(check_shape(search, grid, op, &op->set.shape));
        TRY(check_area(search, op, "area", op->set.area));
        return nav_check_cost(search, "cost", op->set.cost);
    case NAV_OP_PATCH:
    case NAV_OP_PATCH_EXITS:
    case NAV_OP_PATCH_HEIGHTS: return check_patch(search, grid, op);
    case NAV_OP_PUT_OBSTACLE:
        TRY(nav_check_id(search, "id", op->obstacle.id));
        TRY(check_shape(search, grid, op, &op->obstacle.shape));
        TRY(check_area(search, op, "area", op->obstacle.area));
        return nav_check_cost(search, "cost", op->obstacle.cost);
    case NAV_OP_PUT_TARGET: return check_target(search, &op->target);
    case NAV_OP_PUT_LINK: return check_link(search, &op->link);
    case NAV_OP_PUT_PROFILE: return check_profile(search, &op->profile);
    case NAV_OP_REMOVE_PROFILE:
    case NAV_OP_REMOVE_OBSTACLE:
    case NAV_OP_REMOVE_TARGET:
    case NAV_OP_REMOVE_LINK: return nav_check_id(search, "id", op->id);
    case NAV_OP_SET_EXITS:
        TRY(nav_require_squares(search, &grid->def, "exits"));
        TRY(check_shape(search, grid, op, &op->exits.shape));
        return nav_check_range(search, "exits", op->exits.sides, 0, NAV_EXIT_ALL);
    case NAV_OP_MOVE_WINDOW:
        TRY(nav_refuse_floors(search, grid, "firstCell"));
        TRY(nav_check_range(search, "firstCell.col", op->first_cell.col, -NAV_MAX_OFFSET,
                            NAV_MAX_OFFSET));
        return nav_check_range(search, "firstCell.row", op->first_cell.row, -NAV_MAX_OFFSET,
                               NAV_MAX_OFFSET);
    case NAV_OP_SET_RULES: return check_rules(search, grid, op);
    case NAV_OP_CLEAR_OBSTACLES: break;
    }
    return NAV_OK;
}

static nav_result check_profiles(nav_search *search, const nav_op *op) {
    const unsigned ops_with_profiles = 1 << NAV_OP_SET | 1 << NAV_OP_PATCH |
                                       1 << NAV_OP_PUT_OBSTACLE | 1 << NAV_OP_CLEAR_OBSTACLES |
                                       1 << NAV_OP_PUT_LINK | 1 << NAV_OP_SET_EXITS |
                                       1 << NAV_OP_PATCH_EXITS;
    if (op->profiles.count && !has_bit(ops_with_profiles, (int)op->kind))
        return nav_fail(search, NAV_INVALID, "profiles is set, but this op takes none");
    TRY(nav_check_count(search, "profiles", op->profiles.count, 0, NAV_MAX_PROFILES));
    for (size_t i = 0; i < op->profiles.count; i++)
        TRY(nav_check_id(search, "profiles: a name", op->profiles.names[i]));
    return NAV_OK;
}

nav_result nav_check_op(nav_search *search, const nav_grid *grid, const nav_op *op) {
    if (!nav_op_name(op->kind))
        return nav_fail(search, NAV_INVALID, "kind is %d, which is no op", (int)op->kind);
    if (check_fields(search, grid, op) || check_profiles(search, op))
        return nav_blame(search, "%s", nav_op_name(op->kind));
    return NAV_OK;
}
