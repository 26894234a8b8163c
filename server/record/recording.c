// One recording, from the ExportGrid call that takes its snapshot until its last user lets go.
#include "record/recording.h"

#include <time.h>

#include "base/log.h"
#include "codec/codec.h"
#include "codec/wire.h"

enum { MAX_SNAPSHOT_MEMORY = 256 << 20, SNAPSHOT_BYTES_PER_CELL = 16, WARNING_PAUSE_MS = 10000 };

uint64_t wall_clock_us(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

void recording_free_data(recorder *r, recording *rec, record_data *data) {
    buffer_free(&data->header);
    buffer_free(&data->calls);
    if (!data->snapshot) return;
    call_destroy(data->snapshot);
    data->snapshot = NULL;
    r->snapshot_memory -= rec->snapshot_memory;
}

void recording_release(recorder *r, recording *rec) {
    if (--rec->users) return;
    recording_free_data(r, rec, &rec->unwritten);
    nav_free(rec);
}

recording *recording_find(const recorder *r, const char *grid) {
    table_item *item = table_find(&r->current, grid);
    return item ? CONTAINER_OF(item, recording, item) : NULL;
}

void recording_retire(recorder *r, recording *rec) {
    if (!rec || recording_find(r, rec->grid) != rec) return;
    table_remove(&r->current, &rec->item);
    recording_release(r, rec);
}

static void report_gap(recorder *r, const char *grid, const char *why) {
    r->service->monitor.recording_gaps++;
    uint64_t now = uv_now(r->service->loop);
    if (now < r->quiet_until) return;
    r->quiet_until = now + WARNING_PAUSE_MS;
    log_warn("--record: the grid %s goes unrecorded for a while: %s", grid, why);
}

void recording_abandon(recorder *r, recording *rec, const char *why) {
    if (rec->is_abandoned) return;
    rec->is_abandoned = true;
    rec->resume_at = uv_now(r->service->loop) + rec->pause_ms;
    report_gap(r, rec->grid, why);
}

// Snapshots

static recording *recording_of_export(const call *c) {
    return CONTAINER_OF(c->request, recording, export);
}

static bool has_memory_for_snapshot(const recorder *r, uint64_t bytes) {
    uint64_t limit = r->service->settings->max_memory, used = nav_memory_used(r->service->memory);
    uint64_t total = r->snapshot_memory + bytes;
    if (limit && (used > limit || total > (limit - used) / 2)) return false;
    return !r->snapshot_memory || total <= MAX_SNAPSHOT_MEMORY;
}

void recording_export(call *c) {
    recorder *r = recorder_of(c->service);
    recording *rec = recording_of_export(c);
    uint64_t bytes = area_cells(grid_area(c->grid)) * SNAPSHOT_BYTES_PER_CELL;
    if (!has_memory_for_snapshot(r, bytes)) {
        fail(&c->error, CODE_RESOURCE_EXHAUSTED, "there is too little memory for its snapshot");
        return;
    }
    r->snapshot_memory += bytes - rec->snapshot_memory;
    rec->snapshot_memory = bytes;
    write_epoch(c->grid, rec->epoch);
    r->export_grid->start(c);
}

static void write_header(recording *rec, const Navd__V1__ExportGridResponse *exported) {
    Navd__V1__Recording header = NAVD__V1__RECORDING__INIT;
    header.format = RECORDING_FORMAT;
    header.version = RECORDING_VERSION;
    header.navd_version = NAVD_VERSION;
    header.grid = rec->grid;
    header.revision = exported->revision;
    header.epoch = rec->epoch;
    encode_protobuf(&rec->unwritten.header, &header.base);
    wire_write_field(&rec->unwritten.header, RECORDING_SNAPSHOT_FIELD,
                     PROTOBUF_C_WIRE_TYPE_LENGTH_PREFIXED, exported->data.len);
}

void recording_on_exported(session *own, call *c) {
    recorder *r = CONTAINER_OF(own, recorder, session);
    recording *rec = recording_of_export(c);
    rec->unwritten.snapshot = c;
    if (!c->error.code) write_header(rec, c->reply);
    if (rec->unwritten.header.failed) fail_memory(&c->error);
    if (c->error.code == CODE_NOT_FOUND) {
        rec->is_abandoned = true;
        recording_retire(r, rec);
    } else if (c->error.code) {
        recording_abandon(r, rec, c->error.message);
    }
    if (c->error.code) {
        recording_free_data(r, rec, &rec->unwritten);
    } else {
        rec->snapshot_bytes = ((Navd__V1__ExportGridResponse *)c->reply)->data.len;
        writer_schedule(r, rec);
    }
    recording_release(r, rec);
}

static recording *create_recording(recorder *r, const char *grid, uint64_t pause_ms) {
    size_t name_size = strlen(grid) + 1;
    if (!table_reserve(&r->current)) return NULL;
    recording *rec = nav_alloc_zeroed(r->memory, 1, sizeof *rec + name_size);
    if (!rec) return NULL;
    navd__v1__export_grid_request__init(&rec->export);
    rec->item.name = rec->export.grid = memcpy(rec->grid, grid, name_size);
    rec->pause_ms = pause_ms;
    uint64_t now = wall_clock_us();
    rec->started_us = r->last_started_us = now > r->last_started_us ? now : r->last_started_us + 1;
    rec->unwritten = rec->writing =
        (record_data){.header.memory = r->memory, .calls.memory = r->call_memory};
    list_init(&rec->unwritten_link);
    rec->users = 1;
    table_add(&r->current, &rec->item);
    return rec;
}

recording *recording_start(recorder *r, const char *grid, uint64_t pause_ms) {
    recording *rec = create_recording(r, grid, pause_ms);
    if (!rec) {
        report_gap(r, grid, "out of memory");
        return NULL;
    }
    call *export = call_create(&r->session, 0);
    if (!export) {
        recording_abandon(r, rec, "out of memory");
        return rec;
    }
    export->method = &r->export_method;
    export->request = &rec->export;
    export->is_observer = true;
    rec->users++;
    call_submit_at_once(export);
    return rec;
}
