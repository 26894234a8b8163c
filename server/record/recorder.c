// Starting and stopping the recorder.
#include "record/recorder.h"

#include <signal.h>

#include "record/recording.h"

enum { SWEEP_MS = 10000 };

// A grid that expires does so without a request, so its recording is found here.
static void sweep(uv_timer_t *timer) {
    recorder *r = CONTAINER_OF(timer, recorder, sweep_timer);
    for (table_item *item = table_next(&r->current, NULL), *next; item; item = next) {
        next = table_next(&r->current, item);
        recording *rec = CONTAINER_OF(item, recording, item);
        if (rec->users == 1 && !world_peek(&r->service->world, rec->grid)) recording_retire(r, rec);
    }
}

static recorder *create_recorder(service *owner) {
    nav_memory *memory = nav_memory_create(NULL);
    nav_memory *call_memory = nav_memory_create(&(nav_memory_def){.limit = MAX_UNWRITTEN_BYTES});
    recorder *r = memory && call_memory ? nav_alloc_zeroed(memory, 1, sizeof *r) : NULL;
    if (!r) {
        if (memory) nav_memory_destroy(memory);
        if (call_memory) nav_memory_destroy(call_memory);
        return NULL;
    }
    r->tracer = (call_tracer){capture_admit, capture_finish};
    r->service = owner;
    r->memory = r->current.memory = r->request.memory = r->reply.memory = memory;
    r->call_memory = call_memory;
    r->export_grid = method_find(text_of("ExportGrid"));
    r->export_method = *r->export_grid;
    r->export_method.start = recording_export;
    session_init(&r->session, owner, recording_on_exported);
    list_init(&r->unwritten);
    list_init(&r->writing);
    job_queue_init(&r->write_jobs);
    uv_timer_init(owner->loop, &r->write_timer);
    uv_timer_init(owner->loop, &r->sweep_timer);
    return r;
}

bool recorder_start(service *owner, failure *error) {
    const settings *options = owner->settings;
    if (!*options->record) return true;
    recorder *r = create_recorder(owner);
    if (!r) return fail_memory(error);
    owner->tracer = &r->tracer;
    signal(SIGXFSZ, SIG_IGN);
    uv_timer_start(&r->sweep_timer, sweep, SWEEP_MS, SWEEP_MS);
    int status = pool_start(&r->writer, owner->loop, 1, 1);
    if (record_folder_open(&r->folder, options->record, options->max_record, r->memory, error) &&
        status)
        fail(error, CODE_UNAVAILABLE, "cannot start a thread: %s", uv_strerror(status));
    return !error->code || failure_prefix(error, "--record %.120s: ", options->record);
}

static void cancel_snapshots(uv_timer_t *timer) {
    recorder *r = CONTAINER_OF(timer, recorder, sweep_timer);
    session_cancel(&r->session, true, CODE_UNAVAILABLE, "the daemon is stopping");
}

static void finish_writing(recorder *r) {
    uv_timer_start(&r->sweep_timer, cancel_snapshots, r->service->settings->stop_timeout_ms, 0);
    for (writer_flush(r); r->is_writing || !list_is_empty(&r->session.calls); writer_flush(r))
        uv_run(r->service->loop, UV_RUN_ONCE);
}

static void destroy_recorder(recorder *r) {
    for (table_item *item = table_next(&r->current, NULL), *next; item; item = next) {
        next = table_next(&r->current, item);
        recording_retire(r, CONTAINER_OF(item, recording, item));
    }
    table_free(&r->current);
    buffer_free(&r->request);
    buffer_free(&r->reply);
    record_folder_close(&r->folder);
    nav_memory_destroy(r->call_memory);
    nav_memory *memory = r->memory;
    nav_free(r);
    nav_memory_destroy(memory);
}

void recorder_stop(service *owner) {
    if (!owner->tracer) return;
    recorder *r = recorder_of(owner);
    finish_writing(r);
    owner->tracer = NULL;
    pool_stop(&r->writer);
    uv_close((uv_handle_t *)&r->write_timer, NULL);
    uv_close((uv_handle_t *)&r->sweep_timer, NULL);
    uv_run(owner->loop, UV_RUN_NOWAIT); // finishes closing the handles
    destroy_recorder(r);
}
