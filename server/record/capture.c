// Decides what is recorded. The first request on a grid is preceded in the grid's queue by an
// ExportGrid, which starts a recording. Requests are numbered as they join the queue, and added
// when they finish. A write keeps its turn until then, so whatever start of a file reaches the disk
// lacks no earlier write.
//
// Whatever cannot be recorded ends the recording instead, and a later request starts another.
#include "codec/codec.h"
#include "record/recording.h"

enum {
    MAX_RECORDED_MESSAGE = 1 << 20, // a larger one would take too long to encode on the loop
    MAX_CALL_BYTES_IN_A_FILE = 64 << 20,
    MIN_FILES_IN_FOLDER = 16,
    FIRST_PAUSE_MS = 1000,
    LONGEST_PAUSE_MS = 64000,
};

static bool is_full(const recorder *r, const recording *rec) {
    uint64_t share = r->service->settings->max_record / MIN_FILES_IN_FOLDER;
    uint64_t most = share < MAX_CALL_BYTES_IN_A_FILE ? share : MAX_CALL_BYTES_IN_A_FILE;
    return rec->snapshot_bytes && rec->call_bytes > most && rec->call_bytes > rec->snapshot_bytes;
}

// The recording that takes the grid's next request, or NULL.
static recording *choose_recording(recorder *r, const char *grid) {
    recording *rec = recording_find(r, grid);
    uint64_t pause_ms = FIRST_PAUSE_MS;
    if (rec && rec->is_abandoned) {
        if (uv_now(r->service->loop) < rec->resume_at) return NULL;
        pause_ms = rec->pause_ms < LONGEST_PAUSE_MS ? 2 * rec->pause_ms : LONGEST_PAUSE_MS;
    } else if (rec && !is_full(r, rec)) {
        return rec;
    }
    recording_retire(r, rec);
    return recording_start(r, grid, pause_ms);
}

static bool has_large_request(const call *c) {
    return c->input.body.size > MAX_RECORDED_MESSAGE;
}

// A batch is recorded as its calls, since a deadline may stop some of them and not others.
static void admit_part(call *c) {
    call_trace *batch = &c->parent->trace;
    if (!batch->recording || !method_is_batch(c->parent->method)) return;
    c->trace = (call_trace){batch->recording, batch->number, ++batch->part};
    batch->recording->users++;
}

void capture_admit(call_tracer *tracer, call *c) {
    recorder *r = CONTAINER_OF(tracer, recorder, tracer);
    const method *m = c->method;
    if (c->parent) admit_part(c);
    if (c->parent || !m->number || !message_find_field(m->request_type, text_of("grid"))) return;
    const char *grid = message_string(c->request, "grid");
    if (m->access == CREATES || (method_writes(m) && has_large_request(c))) {
        recording_retire(r, recording_find(r, grid));
        return;
    }
    bool is_from_client = c->session->can_send != NULL;
    if (!is_from_client || m->access == LISTENS || m == r->export_grid || has_large_request(c) ||
        !check_name("grid", grid, &(failure){0}))
        return;
    recording *rec = choose_recording(r, grid);
    if (!rec) return;
    c->trace = (call_trace){rec, ++rec->request_count, 0};
    rec->users++;
}

static ProtobufCBinaryData bytes_of(const buffer *b) {
    return (ProtobufCBinaryData){b->size, (uint8_t *)b->data};
}

// Returns false when out of memory, with `out` as it was.
static bool append_call(recorder *r, call *c, buffer *out) {
    Navd__V1__RecordedCall entry = NAVD__V1__RECORDED_CALL__INIT, *only = &entry;
    Navd__V1__Error error = call_describe_error(c);
    entry.number = c->trace.number;
    entry.part = c->trace.part;
    entry.time_ms = wall_clock_us() / 1000;
    entry.method = (char *)c->method->name;
    entry.is_repeat = c->repeated != NULL;
    buffer_clear(&r->request);
    buffer_clear(&r->reply);
    encode_protobuf(&r->request, c->request);
    entry.request = bytes_of(&r->request);
    if (c->error.code) {
        entry.answer_case = NAVD__V1__RECORDED_CALL__ANSWER_ERROR;
        entry.error = &error;
    } else if (c->arena.used <= MAX_RECORDED_MESSAGE) {
        encode_protobuf(&r->reply, c->reply);
        entry.answer_case = NAVD__V1__RECORDED_CALL__ANSWER_REPLY;
        entry.reply = bytes_of(&r->reply);
    }
    if (r->request.failed || r->reply.failed) return false;
    Navd__V1__Recording addition = NAVD__V1__RECORDING__INIT;
    addition.calls = &only;
    addition.n_calls = 1;
    encode_protobuf(out, &addition.base);
    return !out->failed;
}

static void add_call(recorder *r, recording *rec, call *c) {
    size_t size_before = rec->unwritten.calls.size;
    if (!append_call(r, c, &rec->unwritten.calls))
        recording_abandon(r, rec, "requests come faster than they can be written");
    rec->call_bytes += rec->unwritten.calls.size - size_before;
    if (rec->snapshot_bytes) writer_schedule(r, rec);
}

void capture_finish(call_tracer *tracer, call *c) {
    recorder *r = CONTAINER_OF(tracer, recorder, tracer);
    recording *rec = c->trace.recording;
    if (!rec) return;
    bool has_expired = c->error.code == CODE_NOT_FOUND && !c->grid;
    if (has_expired)
        recording_retire(r, rec);
    else if (!rec->is_abandoned && !method_is_batch(c->method))
        add_call(r, rec, c);
    recording_release(r, rec);
}
