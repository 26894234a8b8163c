// Hands the recordings' data to a thread of its own a few times a second, so that a slow disk holds
// up no request.
#include <time.h>

#include "record/recording.h"

enum { WRITE_DELAY_MS = 250, FILE_NAME_SIZE = 256 };

// Such as "room-7.20260301T120000.123456Z.navrec", so that a grid's files sort by time.
static void name_file(const recording *rec, char name[FILE_NAME_SIZE]) {
    time_t seconds = (time_t)(rec->started_us / 1000000);
    struct tm utc;
    char stamp[32];
    strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%S", gmtime_r(&seconds, &utc));
    snprintf(name, FILE_NAME_SIZE, "%s.%s.%06dZ" RECORDING_SUFFIX, rec->grid, stamp,
             (int)(rec->started_us % 1000000));
}

static void write_recording(record_folder *folder, recording *rec) {
    const record_data *data = &rec->writing;
    ProtobufCBinaryData snapshot = {0};
    if (data->snapshot) snapshot = ((Navd__V1__ExportGridResponse *)data->snapshot->reply)->data;
    text pieces[] = {buffer_text(&data->header),
                     {(char *)snapshot.data, snapshot.len},
                     buffer_text(&data->calls)};
    char name[FILE_NAME_SIZE];
    name_file(rec, name);
    record_folder_write(folder, name, data->snapshot != NULL, pieces, COUNT_OF(pieces),
                        &rec->write_error);
}

static bool write_all(job *j) {
    recorder *r = CONTAINER_OF(j, recorder, write_job);
    LIST_EACH(link, &r->writing) {
        recording *rec = CONTAINER_OF(link, recording, writing_link);
        if (!rec->write_error.code) write_recording(&r->folder, rec);
    }
    return true;
}

static void on_write_timer(uv_timer_t *timer) {
    writer_flush(CONTAINER_OF(timer, recorder, write_timer));
}

static void flush_after(recorder *r, uint64_t delay_ms) {
    if (!delay_ms || !uv_is_active((uv_handle_t *)&r->write_timer))
        uv_timer_start(&r->write_timer, on_write_timer, delay_ms, 0);
}

static void on_written(job *j) {
    recorder *r = CONTAINER_OF(j, recorder, write_job);
    for (list *link; (link = list_take(&r->writing));) {
        recording *rec = CONTAINER_OF(link, recording, writing_link);
        if (rec->write_error.code) recording_abandon(r, rec, rec->write_error.message);
        recording_free_data(r, rec, &rec->writing);
        recording_release(r, rec);
    }
    r->is_writing = false;
    if (!list_is_empty(&r->unwritten)) flush_after(r, r->snapshot_memory ? 0 : WRITE_DELAY_MS);
}

void writer_flush(recorder *r) {
    if (r->is_writing || list_is_empty(&r->unwritten)) return;
    for (list *link; (link = list_take(&r->unwritten));) {
        recording *rec = CONTAINER_OF(link, recording, unwritten_link);
        record_data empty = rec->writing;
        rec->writing = rec->unwritten;
        rec->unwritten = empty;
        list_append(&r->writing, &rec->writing_link);
    }
    r->is_writing = true;
    r->write_job = (job){.step = write_all, .done = on_written};
    pool_submit(&r->writer, &r->write_jobs, &r->write_job);
}

// A snapshot counts towards --max-memory until it is written, so it does not wait.
void writer_schedule(recorder *r, recording *rec) {
    if (!list_is_linked(&rec->unwritten_link)) {
        rec->users++;
        list_append(&r->unwritten, &rec->unwritten_link);
    }
    bool is_filling = nav_memory_used(r->call_memory) > MAX_UNWRITTEN_BYTES / 4;
    flush_after(r, rec->unwritten.snapshot || is_filling ? 0 : WRITE_DELAY_MS);
}
