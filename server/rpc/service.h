// All that requests are served from. It belongs to the loop thread, except where noted.
#pragma once

#include <stdatomic.h>

#include "config/settings.h"
#include "pool/pool.h"
#include "pool/searches.h"
#include "rpc/journal.h"
#include "rpc/monitor.h"
#include "rpc/tracer.h"
#include "world/world.h"

// Gathers short reads for the workers: see bundle.c.
typedef struct bundler {
    struct task *first, *last; // of the bundle being gathered
    size_t size, reads_in_turn;
    uv_idle_t turn_end;
    job_queue jobs;
    atomic_size_t unfinished; // bundles that were sent; any thread may count one off
} bundler;

typedef struct service {
    // Any thread may use these.
    const settings *settings;
    nav_memory *memory;
    search_pool searches;

    uv_loop_t *loop;
    world world;
    pool pool;
    pool unsliced_pool; // for work that cannot pause; the operating system preempts it instead
    pool freeing_pool;  // one thread, so that freeing waits for no work, and no work for it
    monitor monitor;
    journal *journal;    // NULL without --data-dir
    call_tracer *tracer; // NULL without --record
    bool is_interrupted; // it was told to stop before it began to serve

    list ready; // calls with a stage to run
    bool is_running_calls;
    uv_idle_t postponed; // active while some are left over from the last turn of the loop
    list deadlines;      // calls that have one, soonest first
    uv_timer_t deadline_timer;
    size_t tasks_on_workers; // apart from those in bundles
    bundler bundles;
    list spare_calls;
    size_t spare_count;
    size_t listener_count;
    struct session *background; // for calls that the daemon makes by itself

    uint64_t caches_dropped_at; // when caches were dropped, by the loop's clock
    size_t used_after_drop;
    uint64_t reserve_restored_at; // likewise, for the fields of busy clones
    size_t used_after_restoring;
    uint64_t unused_dropped_at;

    uint64_t turn;        // the loop's clock in the turn that `turn_stages` counts
    uint64_t turn_stages; // nanoseconds of stages, with the tasks that they ran on the loop
    uint64_t answered_at; // uv_hrtime at the last answer, or 0 once calls_run has counted up to it
} service;

// Whether or not it succeeds, service_stop must follow.
bool service_start(service *s, uv_loop_t *loop, const settings *options, nav_memory *memory,
                   failure *error);

// For when memory has run out. It may not be called from inside a stage.
void service_drop_caches(service *s);

// Frees idle search memory and the fields of idle grids, at most once a second.
void service_drop_unused(service *s);

// No client's call may be left. The loop must then run once more.
void service_stop(service *s);
