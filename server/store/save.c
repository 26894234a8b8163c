// Saves one name: an ordinary ExportGrid in its queue, and then, on a worker, the choice of a base.
#include <navd/v1/snapshot.pb-c.h>

#include "codec/codec.h"
#include "codec/wire.h"
#include "convert/convert.h"
#include "methods/graph/graphs.h"
#include "methods/handlers.h"
#include "store/delta.h"
#include "store/store_private.h"

// A grid becomes a base when its delta is more than a share of it and a slack. That is sooner for a
// source, whose delta every clone would repeat.
enum { SHARE = 4, SLACK = 32 << 10, SOURCE_SHARE = 32, SOURCE_SLACK = 8 << 10 };

typedef struct saving {
    store *store;
    entry *entry; // the loop's
    uint64_t generation;
    bool is_source;
    Navd__V1__ExportGridRequest request;
    Navd__V1__GetGraphRequest graph_request;
    call *export;
    Navd__V1__StoreImage image;
    contents_parts grid;
    delta delta; // from image.base_id
    size_t size;
} saving;

// On a worker

static bool try_base(void *context, const row *found, failure *error) {
    saving *v = context;
    arena scratch;
    arena_init(&scratch, v->store->service->memory, NULL, 0);
    contents_parts base;
    delta made = {.contents.memory = scratch.memory};
    if (!contents_split(found->data, &scratch, &base)) {
        fail_memory(error);
    } else if (delta_write(&base, &v->grid, &scratch, &made) &&
               (!v->image.base_id || made.contents.size < v->delta.contents.size)) {
        delta worse = v->delta;
        v->delta = made;
        made = worse;
        v->image.base_id = found->id;
    }
    buffer_free(&made.contents);
    contents_free(&base);
    arena_free(&scratch);
    return !error->code;
}

static bool copy_row(void *context, const row *found, failure *error) {
    buffer *copy = context;
    buffer_append(copy, found->data.data, found->data.size);
    return !copy->failed || fail_memory(error);
}

// The base is copied, so that commits need not wait for the comparison. It may be gone.
static bool consider(saving *v, uint64_t base, failure *error) {
    buffer copy = {.memory = v->store->service->memory};
    bool ok = database_read(&v->store->database, READ_BASE, base, copy_row, &copy, error) &&
              (!copy.size || try_base(v, &(row){base, .data = buffer_text(&copy)}, error));
    buffer_free(&copy);
    return ok;
}

static bool has_good_base(const saving *v) {
    if (!v->image.base_id) return false;
    if (!v->is_source) return v->delta.redone <= v->grid.op_bytes / SHARE + SLACK;
    return v->delta.redone + v->delta.added <= v->grid.op_bytes / SOURCE_SHARE + SOURCE_SLACK;
}

static bool add_row(saving *v, statement which, row values, buffer *data, failure *error) {
    values.data = buffer_text(data);
    v->size += data->size;
    bool ok = data->failed ? fail_memory(error)
                           : database_write(&v->store->database, which, &values, error);
    buffer_free(data);
    return ok;
}

static bool become_base(task *t, saving *v) {
    buffer_clear(&v->delta.contents);
    if (!delta_write(&v->grid, &v->grid, t->arena, &v->delta)) return fail_memory(&t->error);
    buffer data = {.memory = t->arena->memory};
    contents_write_base(&v->grid, &data);
    v->image.base_id = atomic_fetch_add(&v->store->last_base, 1) + 1;
    return add_row(v, ADD_BASE, (row){v->image.base_id, .other = v->image.family}, &data,
                   &t->error);
}

// They are the file's last field.
static text exported_contents(const call *export) {
    text rest = text_of_bytes(((Navd__V1__ExportGridResponse *)export->reply)->data);
    wire_field field = {0};
    while (rest.size && wire_read_field(&rest, &field)) {
    }
    return field.bytes;
}

// It tries the base that the grid had or was cloned with, and the latest of its family.
static bool describe_grid_as_delta(task *t, saving *v) {
    uint64_t own = v->image.base_id, latest = 0;
    v->image.base_id = 0;
    if (!contents_split(exported_contents(v->export), t->arena, &v->grid))
        return fail_memory(&t->error);
    if (!database_read_number(&v->store->database, READ_LATEST_BASE, v->image.family, &latest,
                              &t->error) ||
        !consider(v, own, &t->error) || (latest != own && !consider(v, latest, &t->error)) ||
        (!has_good_base(v) && !become_base(t, v)))
        return false;
    v->image.delta = bytes_of_text(buffer_text(&v->delta.contents));
    return true;
}

static bool describe_graph_whole(task *t, saving *v) {
    nav_graph_stats stats = nav_graph_statistics(t->call->graph);
    Navd__V1__StoreImage__Graph *out =
        message_create(t->arena, &navd__v1__store_image__graph__descriptor);
    if (!out || !(out->contents = describe_graph_contents(t->arena, t->call->graph)))
        return fail_memory(&t->error);
    out->revision = stats.revision;
    out->epoch = stats.epoch;
    v->image.graph = out;
    return true;
}

static bool add_image(task *t, saving *v, uint64_t base) {
    buffer data = {.memory = t->arena->memory};
    encode_protobuf(&data, &v->image.base);
    return add_row(v, ADD_IMAGE, (row){v->generation, base, .name = v->image.name}, &data,
                   &t->error);
}

static bool write_image(task *t, int64_t budget) {
    (void)budget;
    saving *v = t->call->envelope;
    v->delta.contents.memory = t->arena->memory;
    if (!v->export && !t->call->graph)
        add_image(t, v, STANDS_FOR_NOTHING);
    else if (v->export ? describe_grid_as_delta(t, v) : describe_graph_whole(t, v))
        add_image(t, v, v->image.base_id);
    buffer_free(&v->delta.contents);
    contents_free(&v->grid);
    return true;
}

// On the loop

static void note_saved(call *c) {
    const saving *v = c->envelope;
    v->entry->image_size = v->size;
    if (v->entry->family == v->image.family) v->entry->base = v->image.base_id;
}

static void write_on_worker(call *c) {
    const saving *v = c->envelope;
    c->is_unsliced = true;
    if (v->export && v->export->error.code)
        c->error = v->export->error;
    else
        call_work(c, EFFORT_HIGH, write_image, note_saved);
}

static bool copy_receipts(arena *a, const list *replies, Navd__V1__StoreImage *image) {
    LIST_EACH(link, replies) {
        const cached_reply *r = CONTAINER_OF(link, cached_reply, link);
        Navd__V1__StoreImage__Receipt *copy = image->receipts[image->n_receipts++];
        if (!(copy->id = arena_string(a, text_of(r->id)))) return false;
        if (!r->reply) continue;
        ProtobufCBinaryData reply = {r->reply_size, arena_copy(a, r->reply, r->reply_size)};
        if (!reply.data) return false;
        SET_OPTIONAL(copy, reply, reply);
    }
    return true;
}

static bool describe_slot(call *c, saving *v) {
    entry *e = v->entry;
    const reply_cache *book = &c->slot->replies;
    v->image.family = e->family;
    v->image.base_id = e->base;
    v->image.map = e->map;
    v->image.ttl_seconds = lease_seconds(c->slot->lease);
    e->has_saved_crowds |= entry_has_crowds(v->store, e);
    v->image.receipts = message_create_list(&c->arena, &navd__v1__store_image__receipt__descriptor,
                                            book->by_id.count);
    return (v->image.receipts && copy_receipts(&c->arena, &book->ids_only, &v->image) &&
            copy_receipts(&c->arena, &book->with_replies, &v->image)) ||
           fail_memory(&c->error);
}

static void start_saving(call *c) {
    static const method exporting = {"Export", .access = READS_IF_PRESENT, .start = export_grid,
                                     .reply_type = &navd__v1__export_grid_response__descriptor};
    saving *v = c->envelope;
    // This runs again if memory runs out.
    navd__v1__store_image__init(&v->image);
    v->image.name = v->entry->name;
    v->image.change = v->entry->image_change;
    v->size = 0;
    if ((c->grid || c->graph) && !describe_slot(c, v)) return;
    if (c->grid && !(v->export = call_spawn(c, &exporting, &v->request))) return;
    call_join(c, write_on_worker);
}

bool save_entry(store *s, entry *e) {
    // They make no reply, so any type will do.
    static const method save_grid = {"Save", .access = READS_IF_PRESENT, .start = start_saving,
                                     .reply_type = &navd__v1__delete_response__descriptor};
    static const method save_graph = {"Save", .access = READS_IF_PRESENT, .start = start_saving,
                                      .kind = RESOURCE_GRAPH,
                                      .reply_type = &navd__v1__delete_response__descriptor};
    call *c = call_create(&s->session, sizeof(saving));
    if (!c) return false;
    saving *v = c->envelope;
    *v = (saving){s,
                  e,
                  s->checkpoint.record.generation,
                  e->is_source,
                  NAVD__V1__EXPORT_GRID_REQUEST__INIT,
                  .graph_request = NAVD__V1__GET_GRAPH_REQUEST__INIT};
    v->request.grid = e->name;
    e->is_source = false;
    bool is_graph = is_graph_name(e->name);
    if (is_graph) v->graph_request.graph = e->name + strlen(GRAPH_PREFIX);
    c->method = is_graph ? &save_graph : &save_grid;
    c->is_observer = true;
    c->request = is_graph ? &v->graph_request.base : &v->request.base;
    call_submit_at_once(c);
    return true;
}
