// Brings back the images, in no more memory than their grids took. Each base is restored once, and
// its grids are made as edited clones of it. A family's later bases are made as edited clones of
// its first grid, and equal blocks of cells are shared wherever they are. The decoded rows are
// outside
// --max-memory, since one of them may be as large as its grid.
#include <inttypes.h>
#include <stdlib.h>

#include "codec/codec.h"
#include "methods/graph/graphs.h"
#include "store/store_private.h"

// Fields with more cells than this between them would hold up the start, so they are built when
// they are first read.
enum { MOST_FIELD_CELLS = 16 << 20 };

typedef struct loader {
    store *store;
    nav_cell_pool *cell_pool;
    bool defers_fields; // since memory ran out
    // The base in use.
    uint64_t base_id;
    arena base_arena;
    const Navd__V1__SnapshotContents *base;
    const nav_grid *base_grid;
    table base_fields; // of field_entry
    // The cells being restored. The grids are retained.
    const Navd__V1__SnapshotContents *cells;
    const nav_grid *relative, *restored;
    grid_difference from_relative;
    Navd__V1__SnapshotContents edits_of_relative;
    // The image that is being loaded.
    text bytes;
    arena arena;
    const Navd__V1__StoreImage *image;
    Navd__V1__SnapshotContents *delta;
    family *family;
} loader;

bool load_make_room(store *s, failure *error) {
    if (!error->lacks_memory) return false;
    *error = (failure){0};
    service_drop_caches(s->service);
    return true;
}

// Runs a step that allocates. If memory runs out, drops fields and tries once more: a daemon at its
// limit had dropped them too, so they need not all fit now.
static bool run_step(loader *l, bool (*step)(loader *, failure *), failure *error) {
    if (step(l, error)) return true;
    if (!load_make_room(l->store, error)) return false;
    l->defers_fields = true;
    if (l->base_grid) fields_drop_cells(&l->base_fields, l->base_grid);
    nav_cell_pool_trim(l->cell_pool);
    return step(l, error);
}

// Runs stages as a write to the image's grid or graph.
static bool run_on_name(loader *l, call_stage *start, failure *error) {
    const entry *e = entry_find(l->store, l->image->name);
    internal_work work = {CREATES, entry_kind(e), entry_resource_name(e), start};
    call *c = call_create_internal(&l->store->session, work, 0);
    if (!c) return fail_memory(error);
    c->envelope = l;
    c->has_retried = true; // run_step tries again, from the start
    call_run_at_start(c);
    *error = c->error;
    call_destroy(c);
    return !error->code;
}

static grid_builder *start_builder(call *c, double ttl_seconds) {
    grid_builder *builder = restore_start(c, ttl_seconds);
    if (builder) restore_use_pool(c, ((loader *)c->envelope)->cell_pool);
    return builder;
}

static void add_attachments(call *c, const Navd__V1__SnapshotContents *contents, call_stage *then) {
    grid_builder *builder = c->state;
    builder->defers_fields =
        ((loader *)c->envelope)->defers_fields ||
        area_cells(grid_area(builder->grid)) * contents->n_fields > MOST_FIELD_CELLS;
    restore_attachments(c, contents, then);
}

// The cells of a row of `bases`

static void take_restored(call *c) {
    loader *l = c->envelope;
    grid_builder *builder = c->state;
    nav_grid_release(l->restored);
    l->restored = builder->grid;
    builder->grid = NULL;
}

static bool compare_with_relative(task *t, int64_t budget) {
    loader *l = t->call->envelope;
    return grid_difference_step(&l->from_relative, &l->base_arena, budget, &t->error);
}

static void edit_relative(call *c) {
    loader *l = c->envelope;
    grid_builder *builder = c->state;
    l->edits_of_relative.ops = l->from_relative.ops;
    l->edits_of_relative.n_ops = l->from_relative.op_count;
    builder->grid = nav_grid_clone(l->relative, builder->def.revision, builder->def.epoch);
    if (builder->grid)
        restore_cells(c, &l->edits_of_relative, take_restored);
    else
        fail_memory(&c->error);
}

// Made again as an edit of a relative, the grid also shares obstacles, links and derived data.
static void share_with_relative(call *c) {
    loader *l = c->envelope;
    take_restored(c);
    if (!l->relative || !grid_difference_exists(l->relative, l->restored, &l->base_arena)) return;
    l->from_relative = (grid_difference){.from = l->relative, .to = l->restored};
    call_work(c, EFFORT_HIGH, compare_with_relative, edit_relative);
}

static void start_cells(call *c) {
    if (start_builder(c, 0)) restore_cells(c, ((loader *)c->envelope)->cells, share_with_relative);
}

static const nav_grid *find_relative(const loader *l) {
    return l->family->first ? entry_slot(l->store, l->family->first)->grid
                            : l->family->baked_terrain;
}

// Returns a reference, or NULL with the error set. The row's contents are left in l->cells.
static const nav_grid *load_cells(loader *l, uint64_t id, failure *error) {
    stored_message found = {&l->base_arena, &navd__v1__snapshot_contents__descriptor, .size = 0};
    if (!read_message(l->store, READ_BASE, id, &found, error)) return NULL;
    l->cells = found.message;
    if (!l->cells || !l->cells->grid) {
        fail_damaged(error, "base %" PRIu64 " is missing", id);
        return NULL;
    }
    l->relative = nav_grid_retain(find_relative(l));
    l->restored = NULL;
    bool ok = run_on_name(l, start_cells, error);
    nav_grid_release(l->relative);
    if (!ok) nav_grid_release(l->restored);
    return ok ? l->restored : NULL;
}

// Bases

static void take_base_fields(call *c) {
    grid_builder *builder = c->state;
    ((loader *)c->envelope)->base_fields = builder->fields;
    builder->fields = (table){.memory = c->service->memory};
}

static void start_base_fields(call *c) {
    const loader *l = c->envelope;
    grid_builder *builder = start_builder(c, 0);
    if (!builder) return;
    builder->grid = nav_grid_retain(l->base_grid);
    add_attachments(c, l->cells, take_base_fields);
}

static void drop_base(loader *l) {
    world *w = &l->store->service->world;
    world_clear_fields(w, &l->base_fields);
    world_discard_grid(w, l->base_grid);
    arena_free(&l->base_arena);
    l->base = NULL;
    l->base_grid = NULL;
}

// It has a row only if some base of the family differs from it.
static bool load_baked_terrain(loader *l, failure *error) {
    uint64_t id = 0;
    if (l->family->first || l->family->baked_terrain) return true;
    if (!database_read_number(&l->store->database, READ_LATEST_BASE,
                              baked_terrain_key(l->image->family), &id, error))
        return false;
    return !id || (l->family->baked_terrain = load_cells(l, id, error));
}

static bool use_base(loader *l, uint64_t id, failure *error) {
    if (id == l->base_id && l->base) return true;
    drop_base(l);
    l->base_id = id;
    if (!load_baked_terrain(l, error) || !(l->base_grid = load_cells(l, id, error)) ||
        !run_on_name(l, start_base_fields, error))
        return false;
    l->base = l->cells;
    return true;
}

// Grids

static const field_entry *same_field_in_base(const loader *l,
                                             const Navd__V1__PutFieldRequest *wanted) {
    for (size_t i = 0; i < l->base->n_fields; i++) {
        const Navd__V1__PutFieldRequest *had = l->base->fields[i];
        if (messages_equal(&had->base, &wanted->base))
            return fields_find(&l->base_fields, had->field);
    }
    return NULL;
}

// Leaves in the delta only the fields that must be built.
static bool inherit_fields(loader *l, table *fields) {
    size_t left = 0;
    for (size_t i = 0; i < l->delta->n_fields; i++) {
        const field_entry *shared = same_field_in_base(l, l->delta->fields[i]);
        field_entry *copy = shared ? fields_add(fields, shared->name, shared->built) : NULL;
        if (shared && !copy) return false;
        if (copy) {
            copy->is_inherited = true;
            copy->is_evicted = shared->is_evicted;
        } else {
            l->delta->fields[left++] = l->delta->fields[i];
        }
    }
    l->delta->n_fields = left;
    return true;
}

static void attach_to_grid(call *c) {
    add_attachments(c, ((loader *)c->envelope)->delta, grid_builder_install);
}

static void start_grid(call *c) {
    loader *l = c->envelope;
    grid_builder *made = start_builder(c, l->image->ttl_seconds);
    if (!made) return;
    made->def.revision = l->delta->revision;
    made->def.epoch = strtoull(l->delta->epoch, NULL, 16);
    made->grid = nav_grid_clone(l->base_grid, made->def.revision, made->def.epoch);
    if (made->grid && inherit_fields(l, &made->fields))
        restore_cells(c, l->delta, attach_to_grid);
    else
        fail_memory(&c->error);
}

static bool make_grid(loader *l, failure *error) {
    l->delta = decode_stored(&l->arena, &navd__v1__snapshot_contents__descriptor,
                             text_of_bytes(l->image->delta), error);
    return l->delta && use_base(l, l->image->base_id, error) && run_on_name(l, start_grid, error);
}

static bool bake_again(loader *l, failure *error) {
    if (!l->family->baked_terrain) l->family->baked_terrain = nav_grid_retain(l->base_grid);
    l->family->bake_level = (nav_bake_level)l->base->grid->bake_level;
    return family_bake(l->store, l->family, entry_find(l->store, l->image->name), error);
}

static bool load_grid(loader *l, const entry *e, failure *error) {
    if (!(l->family = family_get(l->store, e->family))) return fail_memory(error);
    if (!run_step(l, make_grid, error)) return false;
    resource_slot *slot = entry_slot(l->store, e);
    if (!l->family->first)
        l->family->first = e;
    else
        slot->shares_data = entry_slot(l->store, l->family->first)->shares_data = true;
    return !l->base->grid->bake || run_step(l, bake_again, error);
}

// Graphs

static void start_graph(call *c) {
    const Navd__V1__StoreImage__Graph *saved = ((loader *)c->envelope)->image->graph;
    c->request = saved->contents;
    put_graph_at(c, saved->revision, saved->epoch);
}

static bool load_graph(loader *l, failure *error) {
    Navd__V1__PutGraphRequest *request = l->image->graph->contents;
    if (!request || !is_graph_name(l->image->name)) return fail_damaged(error, "it is no graph");
    request->ttl_seconds = l->image->ttl_seconds;
    return run_on_name(l, start_graph, error);
}

// Images

static bool add_cached_reply(const service *s, reply_cache *cache,
                             const Navd__V1__StoreImage__CachedReply *given) {
    cached_reply *r = cached_reply_create(cache, given->id);
    if (!r) return false;
    if (given->has_reply_case) {
        if (!(r->reply = nav_alloc(s->memory, given->reply.len + 1))) {
            cached_reply_destroy(r);
            return false;
        }
        r->reply_size = given->reply.len;
        if (r->reply_size) memcpy(r->reply, given->reply.data, r->reply_size);
    }
    reply_cache_add(cache, r, s->settings->max_request_ids, s->settings->max_kept_replies);
    return true;
}

static bool load_replies(loader *l, failure *error) {
    resource_slot *slot = entry_slot(l->store, entry_find(l->store, l->image->name));
    if (!slot) return true;
    reply_cache_clear(&slot->replies);
    for (size_t i = 0; i < l->image->n_replies; i++)
        if (!add_cached_reply(l->store->service, &slot->replies, l->image->replies[i]))
            return fail_memory(error);
    return true;
}

static bool load_entry(loader *l, failure *error) {
    const Navd__V1__StoreImage *image = l->image;
    store *s = l->store;
    if (entry_find(s, image->name)) return fail_damaged(error, "it is there twice");
    entry *e = entry_get(s, image->name);
    if (!e) return fail_memory(error);
    e->image_change = image->change;
    e->family = image->family;
    e->base = image->base_id;
    e->map = image->map;
    e->watch_number = image->has_watches ? image->change : 0;
    e->image_size = l->bytes.size;
    if (image->change > s->last_change) s->last_change = image->change;
    if ((image->delta.len && !load_grid(l, e, error)) ||
        (image->graph && !run_step(l, load_graph, error)) || !run_step(l, load_replies, error))
        return false;
    entry_weigh(s, e);
    return true;
}

static bool decode_image(loader *l, failure *error) {
    l->image = decode_stored(&l->arena, &navd__v1__store_image__descriptor, l->bytes, error);
    return l->image != NULL;
}

static bool load_image(void *context, const row *found, failure *error) {
    loader *l = context;
    l->bytes = found->data;
    if (decode_image(l, error) && !load_entry(l, error))
        failure_prefix(error, "cannot load \"%s\": ", l->image->name);
    arena_free(&l->arena);
    return !error->code;
}

static bool load_checkpoint(void *context, const row *found, failure *error) {
    store *s = context;
    arena scratch;
    arena_init(&scratch, s->memory, NULL, 0);
    const Navd__V1__StoreCheckpoint *record =
        decode_stored(&scratch, &navd__v1__store_checkpoint__descriptor, found->data, error);
    if (record) s->checkpoint.record = *record;
    arena_free(&scratch);
    s->last_change = s->checkpoint.record.change;
    s->last_commit = s->checkpoint.record.commit;
    return !error->code && (s->checkpoint.record.generation == found->id ||
                            fail_damaged(error, "its checkpoint is misplaced"));
}

bool load_images(store *s, failure *error) {
    loader l = {s, nav_cell_pool_create(s->memory), .base_fields.memory = s->service->memory};
    arena_init(&l.base_arena, s->memory, NULL, 0);
    arena_init(&l.arena, s->memory, NULL, 0);
    bool ok = (l.cell_pool || fail_memory(error)) &&
              database_read(&s->database, READ_CHECKPOINT, 0, load_checkpoint, s, error) &&
              database_read(&s->database, READ_IMAGES, s->checkpoint.record.generation, load_image,
                            &l, error);
    drop_base(&l);
    nav_cell_pool_destroy(l.cell_pool);
    return ok;
}
