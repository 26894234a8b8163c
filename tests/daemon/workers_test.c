// Who gets a worker. The tests' own jobs keep one until they are let go, so nothing is timed.
#include "rig.h"
#include "rpc/call_private.h"

typedef struct blocking_job {
    job job;
    job_queue queue;
    uv_sem_t started, released;
    bool is_done;
} blocking_job;

static bool block_worker(job *j) {
    blocking_job *s = CONTAINER_OF(j, blocking_job, job);
    uv_sem_post(&s->started);
    uv_sem_wait(&s->released);
    return true;
}

static void note_done(job *j) {
    CONTAINER_OF(j, blocking_job, job)->is_done = true;
}

static void occupy_worker(pool *p, blocking_job *s, bool as_field_build) {
    *s = (blocking_job){.job = {block_worker, note_done, as_field_build}};
    job_queue_init(&s->queue);
    uv_sem_init(&s->started, 0);
    uv_sem_init(&s->released, 0);
    pool_submit(p, &s->queue, &s->job);
    uv_sem_wait(&s->started);
}

static void release_worker(rig *r, blocking_job *s) {
    uv_sem_post(&s->released);
    while (!s->is_done) uv_run(&r->loop, UV_RUN_ONCE);
}

static call *submit(rig *r, const char *name, const char *json) {
    return rig_submit(r, method_find(text_of(name)), ENCODING_JSON, text_of(json));
}

static void finish(rig *r, call *c) {
    REQUIRE(!rig_await(r, c)->error.code, "%s", c->error.message);
}

#define FIELD(grid)                                                                                \
    "{\"grid\":\"" grid "\",\"field\":\"f\",\"goals\":[{\"at\":{\"col\":0,\"row\":0}}]}"
#define LONG_SEARCH                                                                                \
    "{\"grid\":\"b\",\"from\":{\"col\":0,\"row\":0},\"to\":{\"col\":139,\"row\":70},"              \
    "\"pruning\":false}"

// The rig has two workers, and lets one build fields.
static void field_builds_hold_their_cap(rig *r) {
    blocking_job builder;
    occupy_worker(&r->service.pool, &builder, true);
    call *build = submit(r, "PutField", FIELD("a"));
    for (int i = 0; i < 50; i++) {
        call *search = submit(r, "FindPath", LONG_SEARCH);
        finish(r, search);
        REQUIRE(search->private->has_used_workers, "the search is too short for this test");
    }
    REQUIRE(build->private->phase == CALL_WORKING && !build->private->first_task.started_at,
            "it had a worker");
    release_worker(r, &builder);
    finish(r, build);
}

static void field_builds_take_turns(rig *r) {
    finish(r, submit(r, "PutGrid", "{\"grid\":\"c\",\"cols\":140,\"rows\":20}"));
    blocking_job builder;
    occupy_worker(&r->service.pool, &builder, true);
    call *large = submit(r, "PutField", FIELD("a")), *small = submit(r, "PutField", FIELD("c"));
    release_worker(r, &builder);
    finish(r, large);
    finish(r, small);
    REQUIRE(small->private->has_used_workers, "it is too short");
    REQUIRE(r->last_answered == large, "the small build waited for the large one");
}

static void a_large_body_needs_no_search_worker(rig *r) {
    blocking_job blockers[2];
    for (int i = 0; i < 2; i++) occupy_worker(&r->service.pool, &blockers[i], false);
    static char padded[2 * MAX_SLICE_BYTES];
    snprintf(padded, sizeof padded, "%*s", (int)sizeof padded - 1, "{}");
    finish(r, submit(r, "CheckHealth", padded));
    for (int i = 0; i < 2; i++) release_worker(r, &blockers[i]);
}

static void writing_a_checkpoint_needs_no_search_worker(rig *r) {
    finish(r, submit(r, "DeleteGrid", "{\"grid\":\"a\"}"));
    finish(r, submit(r, "DeleteGrid", "{\"grid\":\"b\"}"));
    failure error = {0};
    REQUIRE(rig_open_store(r, NULL, &error), "%s", error.message);
    finish(r, submit(r, "PutGraph", "{\"graph\":\"g\"}"));
    blocking_job blockers[2];
    for (int i = 0; i < 2; i++) occupy_worker(&r->service.pool, &blockers[i], false);
    store_close(&r->service);
    for (int i = 0; i < 2; i++) release_worker(r, &blockers[i]);
}

static void a_waiting_export_lets_fields_be_dropped(rig *r) {
    finish(r, submit(r, "PutGrid", "{\"grid\":\"c\",\"cols\":140,\"rows\":140}"));
    finish(r, submit(r, "PutField", FIELD("c")));
    blocking_job blockers[2];
    for (int i = 0; i < 2; i++) occupy_worker(&r->service.pool, &blockers[i], false);
    call *export = submit(r, "ExportGrid", "{\"grid\":\"c\"}");
    REQUIRE(export->private->phase != CALL_DONE, "it is too short");
    size_t before = nav_memory_used(r->memory);
    world_drop_caches(&r->service.world);
    REQUIRE(nav_memory_used(r->memory) + sizeof(float) * 140 * 140 < before, "it held the cells");
    for (int i = 0; i < 2; i++) release_worker(r, &blockers[i]);
    finish(r, export);
}

int main(void) {
    void (*const tests[])(rig *) = {
        field_builds_hold_their_cap, field_builds_take_turns, a_large_body_needs_no_search_worker,
        writing_a_checkpoint_needs_no_search_worker, a_waiting_export_lets_fields_be_dropped};
    for (size_t i = 0; i < COUNT_OF(tests); i++) {
        static rig r;
        rig_start(&r, NULL);
        finish(&r, submit(&r, "PutGrid", "{\"grid\":\"a\",\"cols\":140,\"rows\":140}"));
        finish(&r, submit(&r, "PutGrid", "{\"grid\":\"b\",\"cloneOf\":\"a\"}"));
        tests[i](&r);
        rig_stop(&r);
    }
    return 0;
}
