// What the recorder's files share. All of it belongs to the loop thread, except where noted.
#pragma once

#include "convert/convert.h"
#include "record/folder.h"
#include "record/format.h"
#include "rpc/call.h"

enum { MAX_UNWRITTEN_BYTES = 64 << 20 };

// Bytes on their way to a file.
typedef struct record_data {
    buffer header;  // of a new file, up to the bytes of its snapshot
    call *snapshot; // the finished ExportGrid call that holds those bytes
    buffer calls;
} record_data;

// One file: a snapshot of a grid, and the calls that followed it.
typedef struct recording {
    table_item item;     // among the recorder's current ones, while it takes new requests
    size_t users;        // that table, unfinished calls, and the writer
    uint64_t started_us; // since 1970; no two recordings share one
    char epoch[EPOCH_SIZE];
    uint64_t request_count;
    uint64_t call_bytes, snapshot_bytes; // before compression; no snapshot is empty
    uint64_t snapshot_memory;            // its part of the recorder's
    Navd__V1__ExportGridRequest export;

    bool is_abandoned; // something was lost, so no later call may be added
    uint64_t pause_ms; // how long the grid then goes unrecorded
    uint64_t resume_at;

    record_data unwritten;
    list unwritten_link;
    // The writing thread's, during a write.
    record_data writing;
    list writing_link;
    failure write_error;
    char grid[];
} recording;

typedef struct recorder {
    call_tracer tracer;
    service *service;
    nav_memory *memory;      // outside --max-memory, so that recording cannot fail a request
    nav_memory *call_memory; // the same, with a limit, for calls that wait to be written
    table current;           // of recordings, by grid
    session session;         // for the snapshots
    const method *export_grid;
    method export_method;     // the same, after a check of memory
    uint64_t snapshot_memory; // a guess at what the unwritten snapshots take
    uint64_t last_started_us;
    uint64_t quiet_until;  // no more warnings before this
    buffer request, reply; // of the call being added
    uv_timer_t sweep_timer;

    list unwritten; // recordings
    uv_timer_t write_timer;
    pool writer;
    job_queue write_jobs;
    job write_job;
    bool is_writing;
    // The writing thread's, during a write.
    list writing;
    record_folder folder;
} recorder;

static inline recorder *recorder_of(const service *s) {
    return CONTAINER_OF(s->tracer, recorder, tracer);
}

// recording.c

uint64_t wall_clock_us(void);
// The recording that takes the grid's new requests, or NULL.
recording *recording_find(const recorder *r, const char *grid);
// Queues the snapshot of a grid that has no such recording. Returns NULL when out of memory.
recording *recording_start(recorder *r, const char *grid, uint64_t pause_ms);
// The first stage of that ExportGrid call, and its delivery.
void recording_export(call *c);
void recording_on_exported(session *own, call *c);
// The recording, which may be NULL, takes no new requests. Those that it has taken are still added.
void recording_retire(recorder *r, recording *rec);
void recording_release(recorder *r, recording *rec);
// Ends the recording at the calls already written. Its grid gets a new one after a pause.
void recording_abandon(recorder *r, recording *rec, const char *why);
void recording_free_data(recorder *r, recording *rec, record_data *data);

// capture.c: the functions of the tracer

void capture_admit(call_tracer *tracer, call *c);
void capture_finish(call_tracer *tracer, call *c);

// writer.c

// Has the recording's unwritten data written soon.
void writer_schedule(recorder *r, recording *rec);
// Starts to write all unwritten data, unless a write is running.
void writer_flush(recorder *r);
