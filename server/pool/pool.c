#include "pool/pool.h"

// How many jobs of one queue take turns, beyond one for each worker. Taking turns lets a short job
// pass a long one; the bound keeps a long queue from holding search memory for every job at once.
enum { EXTRA_INTERLEAVED = 8 };

void job_queue_init(job_queue *queue) {
    list_init(&queue->jobs);
    list_init(&queue->link);
}

static void enqueue(pool *p, job *j, list *before) {
    list_insert_before(before, &j->link);
    j->is_queued = true;
    if (!list_is_linked(&j->queue->link)) list_append(&p->turns, &j->queue->link);
}

static void dequeue(job *j) {
    list_remove(&j->link);
    j->is_queued = false;
    if (list_is_empty(&j->queue->jobs)) list_remove(&j->queue->link);
}

// A queue that has only throttled jobs to offer keeps its place in the turns.
static job *find_runnable(const pool *p) {
    LIST_EACH(turn, &p->turns) {
        LIST_EACH(link, &CONTAINER_OF(turn, job_queue, link)->jobs) {
            job *j = CONTAINER_OF(link, job, link);
            if (!j->is_throttled || p->free_throttled_workers) return j;
        }
    }
    return NULL;
}

// Waits for the job whose turn it is. Returns NULL when it is time to stop.
static job *take_turn(pool *p) {
    job *j;
    while (!(j = find_runnable(p))) {
        if (p->stopping) return NULL;
        uv_cond_wait(&p->has_work, &p->lock);
    }
    list_remove(&j->queue->link);
    list_append(&p->turns, &j->queue->link);
    dequeue(j);
    p->free_throttled_workers -= j->is_throttled;
    return j;
}

static void put_back(pool *p, job *j) {
    list *before = j->queue->jobs.next;
    for (int i = 0; i < EXTRA_INTERLEAVED && before != &j->queue->jobs; i++) before = before->next;
    // Queues that arrived during this slice go before its queue's next one.
    list_remove(&j->queue->link);
    enqueue(p, j, before);
}

static void report(pool *p, job *j) {
    if (list_is_empty(&p->finished)) uv_async_send(&p->wake_loop);
    list_append(&p->finished, &j->link);
}

static void work(void *argument) {
    pool *p = argument;
    uv_mutex_lock(&p->lock);
    for (job *j; (j = take_turn(p));) {
        bool reports = j->done != NULL, is_throttled = j->is_throttled;
        uv_mutex_unlock(&p->lock);
        bool is_finished = j->step(j);
        uv_mutex_lock(&p->lock);
        if (is_throttled && p->free_throttled_workers++ == 0) uv_cond_signal(&p->has_work);
        if (!is_finished)
            put_back(p, j);
        else if (reports)
            report(p, j);
    }
    uv_mutex_unlock(&p->lock);
}

static void collect(uv_async_t *handle) {
    pool *p = CONTAINER_OF(handle, pool, wake_loop);
    list finished;
    list_init(&finished);
    uv_mutex_lock(&p->lock);
    list_move_all(&finished, &p->finished);
    uv_mutex_unlock(&p->lock);
    for (list *link; (link = list_take(&finished));) {
        job *j = CONTAINER_OF(link, job, link);
        j->done(j);
    }
}

int pool_start(pool *p, uv_loop_t *loop, size_t worker_count, size_t most_throttled) {
    p->free_throttled_workers = most_throttled;
    p->worker_count = 0;
    p->stopping = false;
    list_init(&p->turns);
    list_init(&p->finished);
    int status = uv_mutex_init(&p->lock);
    if (!status) status = uv_cond_init(&p->has_work);
    if (!status) status = uv_async_init(loop, &p->wake_loop, collect);
    while (!status && p->worker_count < worker_count) {
        status = uv_thread_create(&p->threads[p->worker_count], work, p);
        if (!status) p->worker_count++;
    }
    return status;
}

void pool_stop(pool *p) {
    if (p->wake_loop.type != UV_ASYNC) return;
    uv_mutex_lock(&p->lock);
    p->stopping = true;
    uv_cond_broadcast(&p->has_work);
    uv_mutex_unlock(&p->lock);
    for (size_t i = 0; i < p->worker_count; i++) uv_thread_join(&p->threads[i]);
    uv_close((uv_handle_t *)&p->wake_loop, NULL);
    uv_cond_destroy(&p->has_work);
    uv_mutex_destroy(&p->lock);
}

void pool_submit(pool *p, job_queue *queue, job *j) {
    j->queue = queue;
    uv_mutex_lock(&p->lock);
    enqueue(p, j, &queue->jobs);
    uv_mutex_unlock(&p->lock);
    uv_cond_signal(&p->has_work);
}

void pool_recall(pool *p, job *j) {
    uv_mutex_lock(&p->lock);
    if (j->is_queued) {
        dequeue(j);
        report(p, j);
    }
    uv_mutex_unlock(&p->lock);
}
