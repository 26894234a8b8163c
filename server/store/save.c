// Writes the image of one grid or graph, as work in its queue. A grid is compared with the bases
// that may suit it, and is saved as its difference from the nearer one, or becomes a base itself.
#include <nav/storage.h>

#include "codec/codec.h"
#include "methods/graph/graphs.h"
#include "store/store_private.h"

// A grid becomes a base when its difference is more than a share of its size plus a slack. The
// bound is tighter for the source of clones, since each of them would repeat the difference.
enum { SHARE = 4, SLACK = 32 << 10, SOURCE_SHARE = 32, SOURCE_SLACK = 8 << 10 };

// The envelope of a call that saves.
typedef struct saving {
    store *store;
    entry *entry; // for the loop only
    uint64_t generation;
    bool is_source;

    Navd__V1__StoreImage image;
    size_t bytes_written;
    attachments pinned;
    // The base that the grid had or was cloned with, and the latest of its family. 0 is none.
    uint64_t candidate_ids[2];
    size_t candidates_tried;
    const Navd__V1__SnapshotContents *candidate_contents;
    loaded_base candidate, base; // retained
    grid_difference from_candidate, from_base;
} saving;

static void release_base(world *w, loaded_base *base) {
    world_discard_grid(w, base->grid);
    *base = (loaded_base){0};
}

void save_release(call *c) {
    saving *save = c->envelope;
    attachments_release(&c->service->world, &save->pinned);
    release_base(&c->service->world, &save->candidate);
    release_base(&c->service->world, &save->base);
}

// Work that uses the database may wait for a commit, so it stays off the workers that take turns.
static void use_database(call *c, task_step *step, call_stage *then) {
    c->is_unsliced = true;
    call_work(c, EFFORT_HIGH, step, then);
    c->is_unsliced = false;
}

static bool add_row(task *t, statement which, row values, const message *contents) {
    saving *save = t->call->envelope;
    buffer data = {.memory = t->arena->memory};
    encode_protobuf(&data, contents);
    values.data = buffer_text(&data);
    save->bytes_written += data.size;
    bool ok = data.failed ? fail_memory(&t->error)
                          : database_write(&save->store->database, which, &values, &t->error);
    buffer_free(&data);
    return ok;
}

// Writing the image

static bool describe_delta(arena *a, saving *save, const nav_grid *grid) {
    Navd__V1__SnapshotContents *delta = snapshot_describe_cells(a, &save->from_base);
    save->image.base_id = save->base.id;
    return delta && snapshot_describe_fields(a, &save->pinned, delta) &&
           snapshot_describe_state(a, grid, &save->pinned, delta) &&
           message_pack(a, &delta->base, &save->image.delta);
}

static bool describe_graph(arena *a, saving *save, const nav_graph *graph) {
    Navd__V1__StoreImage__Graph *out = message_create(a, &navd__v1__store_image__graph__descriptor);
    if (!out || !(out->contents = describe_graph_contents(a, graph))) return false;
    out->revision = nav_graph_statistics(graph).revision;
    out->epoch = nav_graph_statistics(graph).epoch;
    save->image.graph = out;
    return true;
}

static bool write_image(task *t, int64_t budget) {
    (void)budget;
    const call *c = t->call;
    saving *save = c->envelope;
    if ((c->grid && !describe_delta(t->arena, save, c->grid)) ||
        (c->graph && !describe_graph(t->arena, save, c->graph)))
        return !fail_memory(&t->error);
    uint64_t base_id = c->grid || c->graph ? save->base.id : TOMBSTONE;
    add_row(t, ADD_IMAGE, (row){save->generation, base_id, .name = save->image.name},
            &save->image.base);
    return true;
}

static void note_saved(call *c) {
    const saving *save = c->envelope;
    save->entry->image_size = save->bytes_written;
    if (save->entry->family == save->image.family) save->entry->base = save->base.id;
    if (c->grid) checkpoint_keep_base(save->store, save->base);
}

static void save_image(call *c) {
    use_database(c, write_image, note_saved);
}

// Becoming a base

static bool describe_whole(task *t, int64_t budget) {
    saving *save = t->call->envelope;
    return grid_difference_step(&save->from_base, t->arena, budget, &t->error);
}

static bool write_base(task *t, int64_t budget) {
    (void)budget;
    saving *save = t->call->envelope;
    Navd__V1__SnapshotContents *contents = snapshot_describe_cells(t->arena, &save->from_base);
    if (!contents || !snapshot_describe_fields(t->arena, &save->pinned, contents))
        return !fail_memory(&t->error);
    uint64_t id = atomic_fetch_add(&save->store->last_base, 1) + 1;
    add_row(t, ADD_BASE, (row){id, .other = save->image.family}, &contents->base);
    save->base = (loaded_base){id, nav_grid_retain(t->call->grid), save->bytes_written};
    save->from_base = (grid_difference){.from = t->call->grid, .to = t->call->grid};
    return true;
}

// A bake decides between equal paths, and so where a replayed crowd walks. For the next start to
// make the same bake, the terrain that it measured is written once for the family, if some base
// differs from it.
static bool write_baked_terrain(task *t, int64_t budget) {
    (void)budget;
    saving *save = t->call->envelope;
    uint64_t key = baked_terrain_key(save->image.family), id = 0;
    grid_difference terrain = {.to = nav_grid_other_baked_terrain(t->call->grid)};
    if (!terrain.to ||
        !database_read_number(&save->store->database, READ_LATEST_BASE, key, &id, &t->error) || id)
        return true;
    grid_difference_step(&terrain, t->arena, INT64_MAX, &t->error);
    if (t->error.code) return true;
    Navd__V1__SnapshotContents *contents = snapshot_describe_cells(t->arena, &terrain);
    if (!contents) return !fail_memory(&t->error);
    id = atomic_fetch_add(&save->store->last_base, 1) + 1;
    add_row(t, ADD_BASE, (row){id, .other = key}, &contents->base);
    return true;
}

static void save_baked_terrain(call *c) {
    use_database(c, write_baked_terrain, save_image);
}

static void save_base(call *c) {
    use_database(c, write_base, save_baked_terrain);
}

static void become_base(call *c) {
    saving *save = c->envelope;
    release_base(&c->service->world, &save->base);
    save->from_base = (grid_difference){.to = c->grid};
    call_work(c, EFFORT_HIGH, describe_whole, save_base);
}

// Choosing a base

static size_t size_of(const grid_difference *difference) {
    return difference->added_bytes + difference->overwritten_bytes;
}

static bool has_good_base(const saving *save) {
    if (!save->base.id) return false;
    size_t whole = save->base.size + size_of(&save->from_base);
    return save->is_source ? size_of(&save->from_base) <= whole / SOURCE_SHARE + SOURCE_SLACK
                           : save->from_base.overwritten_bytes <= whole / SHARE + SLACK;
}

static call_stage try_next_candidate;

static void keep_the_nearer(call *c) {
    saving *save = c->envelope;
    if (!save->base.id || size_of(&save->from_candidate) < size_of(&save->from_base)) {
        loaded_base farther = save->base;
        save->base = save->candidate;
        save->from_base = save->from_candidate;
        save->candidate = farther;
    }
    try_next_candidate(c);
}

static bool compare_some(task *t, int64_t budget) {
    saving *save = t->call->envelope;
    return grid_difference_step(&save->from_candidate, t->arena, budget, &t->error);
}

static void compare(call *c) {
    saving *save = c->envelope;
    save->from_candidate = (grid_difference){.from = save->candidate.grid, .to = c->grid};
    if (grid_difference_exists(save->candidate.grid, c->grid, &c->arena))
        call_work(c, EFFORT_HIGH, compare_some, keep_the_nearer);
    else
        try_next_candidate(c);
}

static void take_restored(call *c) {
    saving *save = c->envelope;
    grid_builder *builder = c->state;
    save->candidate.grid = builder->grid;
    builder->grid = NULL;
    checkpoint_keep_base(save->store, save->candidate);
    compare(c);
}

// A base is dropped once no image uses it, so the one that a grid was cloned with may be gone.
static void restore_candidate(call *c) {
    const saving *save = c->envelope;
    if (save->candidate_contents)
        restore_cells(c, save->candidate_contents, take_restored);
    else
        try_next_candidate(c);
}

static bool read_candidate(task *t, int64_t budget) {
    (void)budget;
    saving *save = t->call->envelope;
    stored_message found = {t->arena, &navd__v1__snapshot_contents__descriptor, .size = 0};
    read_message(save->store, READ_BASE, save->candidate.id, &found, &t->error);
    save->candidate_contents = found.message;
    save->candidate.size = found.size;
    return true;
}

static void try_candidate(call *c, uint64_t id) {
    saving *save = c->envelope;
    save->candidate = checkpoint_find_base(save->store, id);
    if (save->candidate.grid)
        compare(c);
    else
        use_database(c, read_candidate, restore_candidate);
}

static void try_next_candidate(call *c) {
    saving *save = c->envelope;
    release_base(&c->service->world, &save->candidate);
    uint64_t id = 0;
    while (!id && save->candidates_tried < COUNT_OF(save->candidate_ids))
        id = save->candidate_ids[save->candidates_tried++];
    if (id)
        try_candidate(c, id);
    else if (has_good_base(save))
        save_image(c);
    else
        become_base(c);
}

static bool find_latest_base(task *t, int64_t budget) {
    (void)budget;
    saving *save = t->call->envelope;
    uint64_t latest = 0;
    database_read_number(&save->store->database, READ_LATEST_BASE, save->image.family, &latest,
                         &t->error);
    save->candidate_ids[1] = latest == save->candidate_ids[0] ? 0 : latest;
    return true;
}

// Taking the state at the call's turn

static bool copy_replies(arena *a, const list *replies, Navd__V1__StoreImage *image) {
    LIST_EACH(link, replies) {
        const cached_reply *r = CONTAINER_OF(link, cached_reply, link);
        Navd__V1__StoreImage__CachedReply *copy = image->replies[image->n_replies++];
        if (!(copy->id = arena_string(a, text_of(r->id)))) return false;
        if (!r->reply) continue;
        ProtobufCBinaryData reply = {r->reply_size, arena_copy(a, r->reply, r->reply_size)};
        if (!reply.data) return false;
        SET_OPTIONAL(copy, reply, reply);
    }
    return true;
}

static bool describe_slot(call *c, saving *save) {
    entry *e = save->entry;
    const reply_cache *cache = &c->slot->replies;
    Navd__V1__StoreImage *image = &save->image;
    image->family = e->family;
    image->map = e->map;
    image->ttl_seconds = lease_seconds(c->slot->lease);
    image->has_watches = c->slot->watches || c->slot->has_lost_watches;
    if (!image->has_watches) e->watch_number = 0;
    image->replies = message_create_list(
        &c->arena, &navd__v1__store_image__cached_reply__descriptor, cache->by_id.count);
    return (image->replies && copy_replies(&c->arena, &cache->ids_only, image) &&
            copy_replies(&c->arena, &cache->with_replies, image)) ||
           fail_memory(&c->error);
}

// It runs again if memory runs out.
static void start_saving(call *c) {
    saving *save = c->envelope;
    save_release(c);
    *save = (saving){save->store,
                     save->entry,
                     save->generation,
                     save->is_source,
                     NAVD__V1__STORE_IMAGE__INIT,
                     .candidate_ids = {save->entry->base}};
    save->image.name = save->entry->name;
    save->image.change = save->entry->image_change;
    if (resource_exists(c->slot) && !describe_slot(c, save)) return;
    if (!c->grid)
        save_image(c);
    else if (attachments_pin(c, &save->pinned) && restore_start(c, 0))
        use_database(c, find_latest_base, try_next_candidate);
}

bool save_entry(store *s, entry *e) {
    internal_work work = {READS_IF_PRESENT, entry_kind(e), entry_resource_name(e), start_saving};
    call *c = call_create_internal(&s->session, work, sizeof(saving));
    if (!c) return false;
    *(saving *)c->envelope =
        (saving){s, e, s->checkpoint.record.generation, .is_source = e->is_source};
    e->is_source = false;
    call_submit_at_once(c);
    return true;
}
