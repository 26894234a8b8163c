// The worker threads. Jobs run in slices, and queues take turns slice by slice, so a queue with
// much to do delays another by about one slice. Every function here is for the loop thread.
#pragma once

#include <uv.h>

#include "base/list.h"

enum { POOL_MAX_WORKERS = 1024 };

// One party's share of the workers. It must outlive its jobs.
typedef struct job_queue {
    list jobs;
    list link; // in the pool's turns, while it has jobs
} job_queue;

typedef struct job {
    // On a worker: does one slice, and returns true if it was the last.
    bool (*step)(struct job *);
    // On the loop, exactly once, after the last slice. If it is NULL, that slice may free the job.
    void (*done)(struct job *);
    bool is_throttled; // only so many such jobs have a worker at once
    // The pool's own.
    list link;
    job_queue *queue;
    bool is_queued;
} job;

typedef struct pool {
    uv_async_t wake_loop;
    uv_thread_t threads[POOL_MAX_WORKERS];
    size_t worker_count;

    uv_mutex_t lock; // guards what follows, and every queue and job in it
    uv_cond_t has_work;
    list turns;
    list finished;
    size_t free_throttled_workers;
    bool stopping;
} pool;

void job_queue_init(job_queue *queue);

// Returns 0 or a libuv error. Either way, pool_stop must follow. At most `most_throttled` throttled
// jobs run at once.
int pool_start(pool *p, uv_loop_t *loop, size_t worker_count, size_t most_throttled);

// Waits for the workers. No job with a `done` may be left. The loop must then run once more.
void pool_stop(pool *p);

void pool_submit(pool *p, job_queue *queue, job *j);

// Finishes a job without its remaining slices, unless a worker has it now. `done` still follows.
void pool_recall(pool *p, job *j);
