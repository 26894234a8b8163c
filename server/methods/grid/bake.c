// Baking, for BakeGrid and for every call that makes a grid.
#include "methods/grid/builder.h"
#include "methods/handlers.h"

static bool is_new_peer(const grid_builder *builder, const nav_grid *other) {
    const nav_grid_def *own = nav_grid_definition(builder->grid), *def = nav_grid_definition(other);
    if (own->cols != def->cols || own->rows != def->rows) return false;
    for (size_t i = 0; i < builder->peer_count; i++)
        if (nav_grids_share_bake(builder->peers[i], other)) return false;
    return nav_grid_bake_state(other) != NAV_BAKE_NONE;
}

static void find_peers(const world *w, grid_builder *builder) {
    for (const resource_slot *slot = NULL; (slot = world_next(w, RESOURCE_GRID, slot));) {
        const nav_grid *other = slot->grid;
        if (builder->peer_count < COUNT_OF(builder->peers) && is_new_peer(builder, other))
            builder->peers[builder->peer_count++] = nav_grid_retain(other);
    }
}

static nav_result begin_bake(task *t, nav_search *search) {
    const grid_builder *builder = t->call->state;
    return nav_bake_begin(search, builder->grid, builder->peers, builder->peer_count);
}

static void take_baked(task *t, nav_search *search) {
    grid_builder *builder = t->call->state;
    nav_grid *baked = nav_bake_result(search);
    builder->has_new_bake = !nav_grids_share_bake(builder->grid, baked);
    nav_grid_release(builder->grid);
    builder->grid = baked;
}

void grid_builder_bake(call *c, bool is_wanted, call_stage *then) {
    static const core_task bake = {begin_bake, take_baked};
    if (!is_wanted) {
        then(c);
        return;
    }
    find_peers(&c->service->world, c->state);
    c->is_unsliced = false;
    call_core(c, EFFORT_HIGH, &bake, then);
}

static void put_in_place(call *c) {
    grid_builder *builder = c->state;
    if (!describe_grid(c, c->slot->name, builder->grid, c->slot->lease, c->reply)) return;

    c->change.has_new_bake = builder->has_new_bake;
    world_advance_grid(c->slot, builder->grid);
    builder->grid = NULL;
}

void bake_grid(call *c) {
    grid_builder *builder = grid_builder_start(c, sizeof *builder, 0);
    if (!builder) return;
    builder->grid = nav_grid_retain(c->grid);
    grid_builder_bake(c, true, put_in_place);
}
