// Gives the grids of a family their bake again. The first grid to have its turn bakes the terrain
// that the bake measured, and every grid then shares the result.
#include "store/store_private.h"

// Roughly the most memory that baking takes.
enum { QUICK_BYTES_PER_CELL = 64, DEEP_BYTES_PER_CELL = 288 };

family *family_get(store *s, uint64_t number) {
    table *families = &s->recovery.families;
    family made = {0};
    write_epoch_bits(number, made.key);
    table_item *known = table_find(families, made.key);
    if (known) return CONTAINER_OF(known, family, item);
    family *f = table_reserve(families) ? nav_alloc(s->memory, sizeof *f) : NULL;
    if (!f) return NULL;
    *f = made;
    f->item.name = f->key;
    list_init(&f->bake_queue);
    table_add(families, &f->item);
    return f;
}

void families_free(store *s) {
    table *families = &s->recovery.families;
    for (table_item *item = table_next(families, NULL), *next; item; item = next) {
        next = table_next(families, item);
        family *f = CONTAINER_OF(item, family, item);
        world_discard_grid(&s->service->world, f->baked_terrain);
        saved_bake_close(&f->saved_bake);
        nav_free(f);
    }
    table_free(families);
    *families = (table){.memory = s->memory};
}

static family *family_of(const call *c) {
    return ((recovery_work *)c->envelope)->family;
}

// A call's state is a pointer to the grid that its last task made.
static const nav_grid *take_result(call *c) {
    const nav_grid **result = c->state, *taken = *result;
    *result = NULL;
    return taken;
}

static void drop_result(call *c) {
    world_discard_grid(&c->service->world, take_result(c));
}

static void read_result(task *t, nav_search *search) {
    *(const nav_grid **)t->call->state = nav_bake_result(search);
}

static nav_result begin_sharing(task *t, nav_search *search) {
    return nav_bake_share_begin(search, t->call->grid, family_of(t->call)->baked_terrain);
}

static void put_in_place(call *c) {
    world_advance_grid(c->slot, take_result(c));
}

static void share_bake(call *c) {
    static const core_task share = {begin_sharing, read_result};
    call_leave(c);
    call_core(c, EFFORT_HIGH, &share, put_in_place);
}

static nav_result begin_baking(task *t, nav_search *search) {
    family *f = family_of(t->call);
    nav_bake_def def = {.level = f->bake_level};
    saved_bake_offer(&f->saved_bake, t->call->service->settings->data_dir, &def);
    return nav_bake_level_begin(search, f->baked_terrain, &def);
}

// A copy that was missing or damaged is written anew.
static void read_and_save(task *t, nav_search *search) {
    read_result(t, search);
    saved_bake_close(&family_of(t->call)->saved_bake);
    saved_bakes_write(t->call->service->settings->data_dir, *(const nav_grid **)t->call->state);
}

static void keep_bake(call *c) {
    family *f = family_of(c);
    nav_grid_release(f->baked_terrain);
    f->baked_terrain = take_result(c);
    f->is_baked = true;
    share_bake(c);
}

static void bake_if_first(call *c) {
    static const core_task bake = {begin_baking, read_and_save};
    if (family_of(c)->is_baked)
        share_bake(c);
    else
        call_core(c, EFFORT_HIGH, &bake, keep_bake);
}

static void start_baking(call *c) {
    if (!call_state(c, sizeof(nav_grid *), drop_result)) return;
    if (family_of(c)->is_baked)
        share_bake(c);
    else
        call_wait(c, &family_of(c)->bake_queue, bake_if_first);
}

bool family_bake(store *s, family *f, const entry *e, failure *error) {
    internal_work work = {WRITES, RESOURCE_GRID, e->name, start_baking};
    call *c = call_create_internal(&s->recovery.session, work, sizeof(recovery_work));
    if (!c) return fail_memory(error);
    size_t cells = f->first == e ? area_cells(grid_area(f->baked_terrain)) : 0;
    size_t bytes_per_cell =
        f->bake_level == NAV_BAKE_DEEP ? DEEP_BYTES_PER_CELL : QUICK_BYTES_PER_CELL;
    *(recovery_work *)c->envelope = (recovery_work){e->name, .is_settled = true, .family = f,
                                                    .expected_bytes = cells * bytes_per_cell};
    return recovery_run(s, c, error);
}
