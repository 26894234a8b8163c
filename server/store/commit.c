// Group commit: all that came while one commit was written goes into the next, as one row. The
// requests are encoded and written on a thread of libuv's, so searches never hold a commit up.
#include "base/log.h"
#include "codec/codec.h"
#include "codec/wire.h"
#include "convert/convert.h"
#include "store/store_private.h"

enum {
    CHANGES_FIELD = 1,
    REQUEST_FIELD = 5,
    FULL_COMMIT = 16 << 20, // bytes of requests, past which the next one waits
    IDLE_MS = 100,
    RETRY_MS = 1000,
};

static call *call_at(list *link) {
    return CONTAINER_OF(link, call, change.link);
}

// On the writing thread

static size_t varint_size(size_t value) {
    size_t size = 1;
    while (value >>= 7) size++;
    return size;
}

void write_change(buffer *out, const Navd__V1__StoreCommit__Change *record,
                  const message *request) {
    size_t size = protobuf_c_message_get_packed_size(request);
    size_t whole = protobuf_c_message_get_packed_size(&record->base) + 1 + varint_size(size) + size;
    wire_write_field(out, CHANGES_FIELD, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, whole);
    encode_protobuf(out, &record->base);
    wire_write_field(out, REQUEST_FIELD, PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, size);
    char *room = buffer_reserve(out, size);
    if (room) out->size += protobuf_c_message_pack(request, (uint8_t *)room);
}

// Reads are replayed only to make the reply that a repeat of the batch would get.
static bool is_worth_replaying(const Navd__V1__BatchRequest *batch, const message *request) {
    const method *m = method_taking(request->descriptor);
    return is_durable(m, request) || (*batch->request_id && !m->is_volatile);
}

// The other calls are left empty, so that all keep their places.
static void write_batch(commit *group, const Navd__V1__StoreCommit__Change *record,
                        Navd__V1__BatchRequest batch) {
    Navd__V1__BatchCall empty = NAVD__V1__BATCH_CALL__INIT;
    Navd__V1__BatchCall **kept =
        (void *)buffer_reserve(&group->scratch, batch.n_calls * sizeof(void *));
    if (!kept) return;
    for (size_t i = 0; i < batch.n_calls; i++) {
        const message *request = batch_call_request(batch.calls[i]);
        kept[i] = request && is_worth_replaying(&batch, request) ? batch.calls[i] : &empty;
    }
    batch.calls = kept;
    write_change(&group->data, record, &batch.base);
}

static void write_call(commit *group, const call *c) {
    Navd__V1__StoreCommit__Change record = NAVD__V1__STORE_COMMIT__CHANGE__INIT;
    record.number = c->change.number;
    record.method = (char *)c->method->name;
    record.epoch = c->change.epoch;
    record.map = c->change.map;
    if (is_batch(c))
        write_batch(group, &record, *(Navd__V1__BatchRequest *)c->request);
    else
        write_change(&group->data, &record, c->request);
}

static void write_commit(uv_work_t *work) {
    store *s = CONTAINER_OF(work, store, commit.work);
    commit *group = &s->commit;
    LIST_EACH(link, &group->changes) write_call(group, call_at(link));
    Navd__V1__StoreCommit last_part = NAVD__V1__STORE_COMMIT__INIT;
    last_part.release = NAVD_VERSION;
    last_part.settled = group->settled;
    last_part.open = (uint64_t *)group->open.data;
    last_part.n_open = group->open.size / sizeof(uint64_t);
    encode_protobuf(&group->data, &last_part.base);
    row values = {.id = s->last_commit + 1, .data = buffer_text(&group->data)};
    if (group->data.failed || group->scratch.failed || group->open.failed)
        fail_memory(&group->error);
    else
        database_write(&s->database, ADD_COMMIT, &values, &group->error);
}

// On the loop

static void take_outcomes(store *s) {
    s->commit.settled = s->last_change;
    LIST_EACH(link, &s->open_changes) {
        const change *open = CONTAINER_OF(link, change, open_link);
        if (!open->is_known_new) buffer_append(&s->commit.open, &open->number, sizeof open->number);
    }
    s->has_unwritten_outcomes = false;
}

static void on_idle(uv_timer_t *timer) {
    store *s = CONTAINER_OF(timer, store, idle_timer);
    if (s->pending_records.size || s->has_unwritten_outcomes) commit_soon(s);
}

void commit_when_idle(store *s) {
    if (!s->is_loading && !uv_is_active((uv_handle_t *)&s->idle_timer))
        uv_timer_start(&s->idle_timer, on_idle, IDLE_MS, 0);
}

static void note_written(store *s) {
    const commit *group = &s->commit;
    if (s->is_refusing && !list_is_empty(&group->changes)) {
        log_info("--data-dir can be written again");
        s->is_refusing = false;
    }
    s->last_commit++;
    s->journal_weight += group->data.size;
    s->pending_records.size -= group->pending_size;
    if (s->pending_records.size)
        memmove(s->pending_records.data, s->pending_records.data + group->pending_size,
                s->pending_records.size);
    s->is_behind = false;
}

static void note_refused(store *s) {
    if (!s->is_refusing)
        log_error("refusing changes: --data-dir cannot be written: %s", s->commit.error.message);
    s->is_refusing = s->has_unwritten_outcomes = true;
    s->refusal = s->commit.error;
    s->is_behind = s->pending_records.size > 0;
    uv_timer_start(&s->idle_timer, on_idle, RETRY_MS, 0);
}

static void release_calls(list *calls, change_state state) {
    for (list *link; (link = list_take(calls));) {
        call *c = call_at(link);
        c->change.state = state;
        call_unblock(c);
        call_resume(c);
    }
}

static void start_commit(store *s);

static void on_written(uv_work_t *work, int status) {
    (void)status;
    store *s = CONTAINER_OF(work, store, commit.work);
    commit *group = &s->commit;
    bool is_written = !group->error.code;
    (is_written ? note_written : note_refused)(s);
    release_calls(&group->recorded, CHANGE_RECORDED);
    release_calls(&group->changes, is_written ? CHANGE_WRITTEN : CHANGE_REFUSED);
    buffer_clear(&group->data);
    buffer_clear(&group->scratch);
    buffer_clear(&group->open);
    group->is_running = false;
    // The next commit is written while this one's requests run.
    if (group->is_wanted) start_commit(s);
    if (is_written) checkpoint_if_due(s);
    calls_run(s->service);
}

static void take_waiting(store *s) {
    size_t size = 0;
    for (list *link; size < FULL_COMMIT && (link = list_take(&s->waiting));) {
        call *c = call_at(link);
        c->change.state = CHANGE_WRITING;
        size += c->input.body.size;
        list_append(&s->commit.changes, link);
    }
    list_move_all(&s->commit.recorded, &s->recording);
}

static void start_commit(store *s) {
    commit *group = &s->commit;
    take_waiting(s);
    take_outcomes(s);
    group->is_running = true;
    group->is_wanted = !list_is_empty(&s->waiting);
    group->error.code = CODE_OK;
    group->pending_size = s->pending_records.size;
    buffer_append(&group->data, s->pending_records.data, s->pending_records.size);
    uv_queue_work(s->service->loop, &group->work, write_commit, on_written);
}

static void on_turn_end(uv_idle_t *handle) {
    store *s = CONTAINER_OF(handle, store, turn_end);
    uv_idle_stop(handle);
    if (s->commit.is_wanted && !s->commit.is_running) start_commit(s);
}

void commit_soon(store *s) {
    if (s->recovery.is_abandoned) return;
    s->commit.is_wanted = true;
    if (!s->commit.is_running) uv_idle_start(&s->turn_end, on_turn_end);
}

void commit_now(store *s) {
    commit_soon(s);
    while (s->commit.is_wanted || s->commit.is_running) uv_run(s->service->loop, UV_RUN_ONCE);
}

void commits_init(store *s) {
    list_init(&s->commit.changes);
    list_init(&s->commit.recorded);
    s->commit.data.memory = s->commit.scratch.memory = s->commit.open.memory = s->memory;
    uv_idle_init(s->service->loop, &s->turn_end);
    uv_timer_init(s->service->loop, &s->idle_timer);
    s->turn_end.data = s->idle_timer.data = s;
    s->open_handles = 2;
}

static void on_closed(uv_handle_t *handle) {
    ((store *)handle->data)->open_handles--;
}

void commits_close(store *s) {
    while (s->commit.is_running) uv_run(s->service->loop, UV_RUN_ONCE);
    uv_close((uv_handle_t *)&s->turn_end, on_closed);
    uv_close((uv_handle_t *)&s->idle_timer, on_closed);
    while (s->open_handles) uv_run(s->service->loop, UV_RUN_NOWAIT);
    buffer_free(&s->commit.data);
    buffer_free(&s->commit.scratch);
    buffer_free(&s->commit.open);
    buffer_free(&s->pending_records);
}
