// Brings back the images. Each base is restored once, and its grids are made as edited clones of
// it, so they share memory as they did before. For the same reason a family is baked only once.
#include <inttypes.h>
#include <stdlib.h>

#include "codec/codec.h"
#include "methods/graph/graphs.h"
#include "store/store_private.h"

typedef struct loader {
    store *store;
    bool defers_fields; // since memory ran out
    // The base in use.
    uint64_t base_id;
    arena base_arena;
    const Navd__V1__SnapshotContents *base;
    const nav_grid *base_grid;
    table base_fields;           // of field_entry
    resource_slot *last_of_base; // the last grid that was made from it
    const nav_grid *bake_owner;  // a relative that has its bake already
    // The image in hand.
    text bytes;
    arena arena;
    const Navd__V1__StoreImage *image;
    Navd__V1__SnapshotContents *delta;
} loader;

bool load_run_call(call *c, failure *error) {
    call_run_at_start(c);
    if (c->error.code) *error = c->error;
    return !c->error.code;
}

bool load_make_room(store *s, failure *error) {
    if (!error->lacks_memory) return false;
    *error = (failure){0};
    service_drop_caches(s->service);
    return true;
}

// Whatever takes from --max-memory is such a step. A daemon at that limit had dropped fields, so
// they need not all fit now.
static bool run_step(loader *l, bool (*step)(loader *, failure *), failure *error) {
    if (step(l, error)) return true;
    if (!load_make_room(l->store, error)) return false;
    l->defers_fields = true;
    if (l->base_grid) fields_drop_cells(&l->base_fields, l->base_grid);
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
    bool ok = load_run_call(c, error);
    call_destroy(c);
    return ok;
}

// Bases

static void attach_to_base(call *c) {
    restore_attachments(c, ((loader *)c->envelope)->base, grid_builder_install);
}

static void bake_base(call *c) {
    const Navd__V1__PutGridRequest *ground = ((loader *)c->envelope)->base->grid;
    grid_builder_bake(c, ground->bake, ground->bake ? ground->bake_level : 0, attach_to_base);
}

static void start_base(call *c) {
    const loader *l = c->envelope;
    grid_builder *made = restore_start(c, 0);
    if (!made) return;
    made->defers_fields = l->defers_fields;
    restore_cells(c, l->base, bake_base);
}

static nav_result begin_sharing(task *t, nav_search *search) {
    return nav_bake_share_begin(search, t->call->grid, ((loader *)t->call->envelope)->bake_owner);
}

static void take_shared(task *t, nav_search *search) {
    ((loader *)t->call->envelope)->base_grid = nav_bake_result(search);
}

static void keep_base(call *c) {
    static const core_task share = {begin_sharing, take_shared};
    loader *l = c->envelope;
    l->base_fields = c->slot->fields;
    c->slot->fields = (table){.memory = c->service->memory};
    if (l->bake_owner)
        call_core(c, EFFORT_HIGH, &share, NULL);
    else
        l->base_grid = nav_grid_retain(c->grid);
}

static const nav_grid *find_baked_relative(const store *s, const entry *own) {
    for (const table_item *item = NULL; (item = table_next(&s->entries, item));) {
        const entry *e = CONTAINER_OF(item, entry, item);
        const resource_slot *slot = e != own && e->family == own->family ? entry_slot(s, e) : NULL;
        if (slot && slot->grid && nav_grid_bake_state(slot->grid) != NAV_BAKE_NONE)
            return slot->grid;
    }
    return NULL;
}

static void drop_base(loader *l) {
    world *w = &l->store->service->world;
    world_clear_fields(w, &l->base_fields);
    world_discard_grid(w, l->base_grid);
    arena_free(&l->base_arena);
    arena_init(&l->base_arena, w->memory, NULL, 0);
    l->base = NULL;
    l->base_grid = l->bake_owner = NULL;
    l->last_of_base = NULL;
}

static bool decode_base(void *context, const row *found, failure *error) {
    loader *l = context;
    l->base =
        decode_stored(&l->base_arena, &navd__v1__snapshot_contents__descriptor, found->data, error);
    return l->base != NULL;
}

// It is restored under the name of its first grid, which then replaces it.
static bool use_base(loader *l, uint64_t id, failure *error) {
    if (id == l->base_id && l->base_grid) return true;
    drop_base(l);
    l->base_id = id;
    if (!database_read(&l->store->database, READ_BASE, id, decode_base, l, error)) return false;
    if (!l->base || !l->base->grid) return fail_damaged(error, "base %" PRIu64 " is missing", id);
    if (l->base->grid->bake)
        l->bake_owner = find_baked_relative(l->store, entry_find(l->store, l->image->name));
    if (l->bake_owner) l->base->grid->bake = false;
    return run_on_name(l, start_base, error) && run_on_name(l, keep_base, error);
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
    restore_attachments(c, ((loader *)c->envelope)->delta, grid_builder_install);
}

static void start_grid(call *c) {
    loader *l = c->envelope;
    grid_builder *made = restore_start(c, l->image->ttl_seconds);
    if (!made) return;
    made->def.revision = l->delta->revision;
    made->def.epoch = strtoull(l->delta->epoch, NULL, 16);
    made->defers_fields = l->defers_fields;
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

static bool load_grid(loader *l, const entry *e, failure *error) {
    if (!run_step(l, make_grid, error)) return false;
    resource_slot *slot = entry_slot(l->store, e);
    if (l->last_of_base) slot->shares_data = l->last_of_base->shares_data = true;
    l->last_of_base = slot;
    return true;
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
    e->image_size = l->bytes.size;
    if (image->change > s->last_change) s->last_change = image->change;
    if ((image->delta.len && !load_grid(l, e, error)) ||
        (image->graph && !run_step(l, load_graph, error)) || !run_step(l, load_replies, error))
        return false;
    e->has_saved_crowds = entry_has_crowds(s, e);
    entry_weigh(s, e);
    return true;
}

static bool decode_image(loader *l, failure *error) {
    arena_free(&l->arena);
    l->image = decode_stored(&l->arena, &navd__v1__store_image__descriptor, l->bytes, error);
    return l->image != NULL;
}

static bool load_image(void *context, const row *found, failure *error) {
    loader *l = context;
    l->bytes = found->data;
    if (run_step(l, decode_image, error) && !load_entry(l, error))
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
    loader l = {s, .base_fields.memory = s->service->memory};
    arena_init(&l.base_arena, s->service->memory, NULL, 0);
    arena_init(&l.arena, s->service->memory, NULL, 0);
    bool ok = database_read(&s->database, READ_CHECKPOINT, 0, load_checkpoint, s, error) &&
              database_read(&s->database, READ_IMAGES, s->checkpoint.record.generation, load_image,
                            &l, error);
    drop_base(&l);
    return ok;
}
