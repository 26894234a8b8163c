// Baking, for BakeGrid and for every call that makes a grid.
#include "methods/grid/new_grid.h"
#include "methods/handlers.h"

static bool is_new_peer(const new_grid *made, const nav_grid *other) {
    const nav_grid_def *own = nav_grid_definition(made->grid), *def = nav_grid_definition(other);
    if (own->cols != def->cols || own->rows != def->rows) return false;
    for (size_t i = 0; i < made->peer_count; i++)
        if (nav_grids_share_bake(made->peers[i], other)) return false;
    return nav_grid_bake_state(other) != NAV_BAKE_NONE;
}

static void find_peers(const world *w, new_grid *made) {
    for (const table_item *item = NULL; (item = table_next(&w->slots, item));) {
        const nav_grid *other = CONTAINER_OF(item, resource_slot, item)->grid;
        if (other && made->peer_count < COUNT_OF(made->peers) && is_new_peer(made, other))
            made->peers[made->peer_count++] = nav_grid_retain(other);
    }
}

static nav_result begin_bake(task *t, nav_search *search) {
    const new_grid *made = t->call->state;
    return nav_bake_begin(search, made->grid, made->peers, made->peer_count);
}

static void take_baked(task *t, nav_search *search) {
    new_grid *made = t->call->state;
    nav_grid *baked = nav_bake_result(search);
    made->has_new_bake = !nav_grids_share_bake(made->grid, baked);
    nav_grid_release(made->grid);
    made->grid = baked;
}

void new_grid_bake(call *c, bool is_wanted, call_stage *then) {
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
    new_grid *made = c->state;
    if (!describe_grid(c, c->slot->name, made->grid, c->slot->lease, c->reply)) return;

    c->change.has_new_bake = made->has_new_bake;
    world_advance_grid(c->slot, made->grid);
    made->grid = NULL;
}

void bake_grid(call *c) {
    new_grid *made = new_grid_start(c, sizeof *made, 0);
    if (!made) return;
    made->grid = nav_grid_retain(c->grid);
    new_grid_bake(c, true, put_in_place);
}
