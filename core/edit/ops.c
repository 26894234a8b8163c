// What each kind of op means.
#include "edit/draft.h"
#include "search/input.h"

#include <stdio.h>

static nav_result check_painting(nav_search *search, const nav_grid *grid, const nav_shape *shape,
                                 float cost) {
    if (nav_check_shape(search, grid, shape)) return nav_blame(search, "shape");
    return nav_check_cost(search, "cost", cost);
}

static nav_result check_patch(nav_search *search, const nav_op *op) {
    TRY(nav_check_range(search, "cols", op->patch.area.cols, 1, NAV_MAX_SIDE));
    TRY(nav_check_range(search, "rows", op->patch.area.rows, 1, NAV_MAX_SIDE));
    if (!op->patch.costs.bytes != !op->patch.costs.floats) return NAV_OK;
    return nav_fail(search, NAV_INVALID, "costBytes or costFloats must be set, and not both");
}

static nav_result check_target(nav_search *search, const nav_target *target) {
    TRY(nav_check_id(search, "id", target->id));
    TRY(nav_check_place(search, "at", target->at));
    return nav_check_range(search, "influence", target->influence, -NAV_MAX_INFLUENCE,
                           NAV_MAX_INFLUENCE);
}

static nav_result check_fields(nav_search *search, const nav_grid *grid, const nav_op *op) {
    switch (op->kind) {
    case NAV_OP_SET: return check_painting(search, grid, &op->set.shape, op->set.cost);
    case NAV_OP_PATCH: return check_patch(search, op);
    case NAV_OP_PUT_OBSTACLE:
        TRY(nav_check_id(search, "id", op->obstacle.id));
        return check_painting(search, grid, &op->obstacle.shape, op->obstacle.cost);
    case NAV_OP_PUT_TARGET: return check_target(search, &op->target);
    case NAV_OP_REMOVE_OBSTACLE:
    case NAV_OP_REMOVE_TARGET: return nav_check_id(search, "id", op->id);
    case NAV_OP_CLEAR_OBSTACLES: break;
    }
    return NAV_OK;
}

nav_result nav_check_op(nav_search *search, const nav_grid *grid, const nav_op *op) {
    static const char *const names[] = {
        "set",       "patch",       "putObstacle", "removeObstacle", "clearObstacles",
        "putTarget", "removeTarget"};
    if ((size_t)op->kind >= sizeof names / sizeof *names)
        return nav_fail(search, NAV_INVALID, "kind is %d, which is no op", (int)op->kind);
    return check_fields(search, grid, op) ? nav_blame(search, "%s", names[op->kind]) : NAV_OK;
}

static nav_result add_stroke(nav_search *search, draft *next, stroke mark, box area) {
    mark.area = box_overlap(area, next->grid->ground.bounds);
    mark.chunks = chunks_of(mark.area);
    if (!ARRAY_PUSH(&search->scratch, &next->strokes, mark)) return NAV_NO_MEMORY;
    retain(mark.obstacle);
    return NAV_OK;
}

static nav_result plan_set(nav_search *search, draft *next, const nav_op *op) {
    size_t corners = shape_point_count(&op->set.shape);
    nav_point *points = corners ? arena_take(&search->scratch, corners * sizeof *points) : NULL;
    if (corners && !points) return NAV_NO_MEMORY;
    outline shape = nav_outline_create(&next->grid->def, &op->set.shape, points);
    return add_stroke(search, next, (stroke){.kind = STROKE_SET, .op = op, .outline = shape},
                      shape.bounds);
}

static obstacle *create_obstacle(const nav_grid *grid, const nav_obstacle *given) {
    size_t corners = shape_point_count(&given->shape);
    obstacle *item =
        nav_record_create(grid->memory, sizeof *item + 2 * corners * sizeof(nav_point), given->id);
    if (!item) return NULL;
    item->shape = given->shape;
    if (corners)
        item->shape.polygon.points =
            memcpy(item->points, given->shape.polygon.points, corners * sizeof(nav_point));
    item->outline = nav_outline_create(&grid->def, &item->shape, item->points + corners);
    item->cost = given->cost;
    item->tick = grid->tick;
    return item;
}

static nav_result lift_obstacle(nav_search *search, draft *next, const obstacle *item) {
    return add_stroke(search, next, (stroke){.kind = STROKE_REMOVE, .obstacle = item},
                      item->outline.bounds);
}

// Puts `item` in the place of the obstacle `id`. Either may be missing.
static nav_result replace_obstacle(nav_search *search, draft *next, const char *id,
                                   const obstacle *item) {
    nav_grid *grid = next->grid;
    const obstacle *old = nav_registry_find(&grid->obstacles, id);
    if (!old && !item) return NAV_OK;
    if (old) TRY(lift_obstacle(search, next, old));
    if (!nav_registry_put(grid->memory, &grid->obstacles, id, item)) return starve(search);
    if (!item) return NAV_OK;
    if (next->require_open && nav_outline_leaves(&item->outline, grid->ground.bounds))
        next->crowded = true;
    return add_stroke(search, next, (stroke){.kind = STROKE_ADD, .obstacle = item},
                      item->outline.bounds);
}

static nav_result put_obstacle(nav_search *search, draft *next, const nav_obstacle *given) {
    obstacle *item = create_obstacle(next->grid, given);
    nav_result result = item ? replace_obstacle(search, next, given->id, item) : starve(search);
    release(item);
    return result;
}

typedef struct {
    nav_search *search;
    draft *next;
} clearing;

static void lift_listed(void *context, const void *entry) {
    clearing *all = context;
    (void)lift_obstacle(all->search, all->next, entry); // a failure starves the search
}

static nav_result clear_obstacles(nav_search *search, draft *next) {
    nav_registry_each(&next->grid->obstacles, lift_listed, &(clearing){search, next});
    if (search->starved) return NAV_NO_MEMORY;
    registry_clear(&next->grid->obstacles);
    return NAV_OK;
}

static nav_result put_target(nav_search *search, nav_grid *grid, const nav_target *given) {
    target_record *item = nav_record_create(grid->memory, sizeof *item, given->id);
    if (!item) return starve(search);
    item->target = *given;
    item->target.id = item->record.id;
    bool put = nav_registry_put(grid->memory, &grid->targets, given->id, item);
    release(item);
    return put ? NAV_OK : starve(search);
}

static nav_result remove_target(nav_search *search, nav_grid *grid, const char *id) {
    return nav_registry_put(grid->memory, &grid->targets, id, NULL) ? NAV_OK : starve(search);
}

nav_result nav_plan_op(nav_search *search, draft *next, const nav_op *op) {
    switch (op->kind) {
    case NAV_OP_SET: return plan_set(search, next, op);
    case NAV_OP_PATCH:
        return add_stroke(search, next, (stroke){.kind = STROKE_PATCH, .op = op},
                          nav_box_of_rect(op->patch.area));
    case NAV_OP_PUT_OBSTACLE: return put_obstacle(search, next, &op->obstacle);
    case NAV_OP_REMOVE_OBSTACLE: return replace_obstacle(search, next, op->id, NULL);
    case NAV_OP_CLEAR_OBSTACLES: return clear_obstacles(search, next);
    case NAV_OP_PUT_TARGET: return put_target(search, next->grid, &op->target);
    case NAV_OP_REMOVE_TARGET: return remove_target(search, next->grid, op->id);
    }
    return NAV_OK;
}

static nav_result paint_shape(nav_search *search, const stroke *mark, site *own, box area) {
    uint64_t covered[CHUNK];
    nav_outline_cover(&mark->outline, area, covered);
    spend(search, (area.y1 - area.y0) * outline_effort(&mark->outline));
    for (int32_t row = area.y0; row < area.y1; row++)
        if (!nav_cells_paint(search->grid->memory, &own->terrain, row & CHUNK_MASK,
                             covered[row & CHUNK_MASK], mark->op->set.cost))
            return starve(search);
    return NAV_OK;
}

static nav_result read_costs(nav_search *search, nav_costs source, size_t first, int count,
                             float *costs) {
    for (int i = 0; source.bytes && i < count; i++) costs[i] = source.bytes[first + (size_t)i];
    if (source.bytes) return NAV_OK;
    memcpy(costs, (const char *)source.floats + first * sizeof *costs,
           (size_t)count * sizeof *costs);
    for (int i = 0; i < count; i++) {
        if (costs[i] == 0 || (costs[i] >= NAV_MIN_COST && costs[i] <= NAV_MAX_COST)) continue;
        char name[48];
        (void)snprintf(name, sizeof name, "costFloats[%zu]", first + (size_t)i);
        return nav_check_cost(search, name, costs[i]);
    }
    return NAV_OK;
}

static nav_result paint_patch(nav_search *search, const nav_op *op, site *own, box area) {
    box source = nav_box_of_rect(op->patch.area);
    int from = area.x0 & CHUNK_MASK, count = area.x1 - area.x0;
    float costs[CHUNK];
    spend(search, 3 * (int64_t)box_area(area));
    for (int32_t row = area.y0; row < area.y1; row++) {
        size_t first = box_index(source, (nav_cell){area.x0, row});
        TRY(read_costs(search, op->patch.costs, first, count, costs + from));
        if (!nav_cells_write(search->grid->memory, &own->terrain, row & CHUNK_MASK,
                             bit_span(from, from + count), costs))
            return starve(search);
    }
    return NAV_OK;
}

nav_result nav_apply_stroke(nav_search *search, const stroke *mark, site *own, box area) {
    nav_memory *memory = search->grid->memory;
    if (mark->kind == STROKE_SET) return paint_shape(search, mark, own, area);
    if (mark->kind == STROKE_PATCH) return paint_patch(search, mark->op, own, area);
    bool done = mark->kind == STROKE_ADD ? nav_site_add_obstacle(memory, own, mark->obstacle)
                                         : nav_site_remove_obstacle(memory, own, mark->obstacle);
    return done ? NAV_OK : starve(search);
}
