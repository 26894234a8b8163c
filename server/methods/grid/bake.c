// Baking, for BakeGrid and for every call that makes a grid.
#include "convert/convert.h"
#include "methods/grid/builder.h"
#include "methods/handlers.h"

_Static_assert((int)NAVD__V1__GRID__BAKE_LEVEL__QUICK == NAV_BAKE_QUICK &&
                   (int)NAVD__V1__GRID__BAKE_LEVEL__DEEP == NAV_BAKE_DEEP,
               "the schema numbers the levels as core does");

// NULL unless a deep bake stopped.
static const char *why_it_stopped(nav_deep_outcome outcome) {
    switch (outcome) {
    case NAV_DEEP_MIXED_COSTS:
        return "slopes have a cost, or over a tenth of the open cells cost more than the cheapest";
    case NAV_DEEP_ONE_WAY: return "some cells can be left in a way that has no step back";
    case NAV_DEEP_OVER_BUDGET:
        return "the map has too many wall corners for the memory and time that a bake may take";
    case NAV_DEEP_TOO_LONG: return "some way costs over 68,000 times the cheapest cell";
    default: return NULL;
    }
}

void write_bake_state(const nav_grid *grid, Navd__V1__Grid *out) {
    out->baked = nav_grid_bake_state(grid) != NAV_BAKE_NONE;
    out->bake_outdated = nav_grid_bake_state(grid) == NAV_BAKE_OUTDATED;
    if (!out->baked) return;
    nav_deep_outcome outcome = nav_grid_deep_outcome(grid);
    SET_OPTIONAL(out, bake_level,
                 outcome == NAV_DEEP_BUILT ? NAVD__V1__GRID__BAKE_LEVEL__DEEP
                                           : NAVD__V1__GRID__BAKE_LEVEL__QUICK);
    if (!out->bake_outdated) SET_OPTIONAL(out, bake_level_in_use, out->bake_level);
    if (why_it_stopped(outcome))
        SET_OPTIONAL(out, deep_bake_stopped, (char *)why_it_stopped(outcome));
}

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
    grid_builder *builder = t->call->state;
    nav_bake_def def = {
        .level = builder->bake_level, .peers = builder->peers, .peer_count = builder->peer_count};
    saved_bake_offer(&builder->saved_bake, t->call->service->settings->data_dir, &def);
    return nav_bake_level_begin(search, builder->grid, &def);
}

static void take_baked(task *t, nav_search *search) {
    grid_builder *builder = t->call->state;
    nav_grid *baked = nav_bake_result(search);
    saved_bake_close(&builder->saved_bake);
    builder->has_new_bake = !nav_grids_share_bake(builder->grid, baked);
    nav_grid_release(builder->grid);
    builder->grid = baked;
}

static bool write_copy(task *t, int64_t budget) {
    (void)budget;
    saved_bakes_write(t->call->service->settings->data_dir, ((grid_builder *)t->call->state)->grid);
    return true;
}

static void finish_saving(call *c) {
    c->is_unsliced = false;
    ((grid_builder *)c->state)->after_bake(c);
}

// Before the reply, so that even a kill right after it does not lose the work.
static void save_bake(call *c) {
    const grid_builder *builder = c->state;
    c->is_unsliced = *c->service->settings->data_dir && builder->has_new_bake &&
                     nav_grid_saved_bake_key(builder->grid);
    if (c->is_unsliced)
        call_work(c, EFFORT_HIGH, write_copy, finish_saving);
    else
        builder->after_bake(c);
}

static void start_baking(call *c) {
    static const core_task bake = {begin_bake, take_baked};
    grid_builder *builder = c->state;
    find_peers(&c->service->world, builder);
    c->is_unsliced = false;
    call_core(c, EFFORT_HIGH, &bake, save_bake);
}

void grid_builder_bake(call *c, bool is_wanted, Navd__V1__Grid__BakeLevel level, call_stage *then) {
    grid_builder *builder = c->state;
    builder->after_bake = then;
    builder->bake_level = (nav_bake_level)level;
    if (!is_wanted && !level)
        then(c);
    else if (builder->takes_turn_to_bake || c->is_recovery)
        call_wait(c, world_bake_queue(&c->service->world, builder->grid), start_baking);
    else
        start_baking(c);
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
    grid_builder_bake(c, true, ((Navd__V1__BakeGridRequest *)c->request)->bake_level, put_in_place);
}
