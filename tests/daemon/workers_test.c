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

// The request ends in a list of 5,000 items, each with its number between `before` and `after`
// unless that is NULL.
static call *submit_with_many(rig *r, const char *name, const char *start, const char *before,
                              const char *after) {
    buffer json = {.memory = r->memory};
    buffer_append_string(&json, start);
    for (int i = 0; i < 5000; i++) {
        char item[128];
        snprintf(item, sizeof item, "%d%s", i, after ? after : "");
        buffer_append_string(&json, i ? "," : "");
        buffer_append_string(&json, before);
        buffer_append_string(&json, after ? item : "");
    }
    buffer_append_string(&json, "]}");
    call *c = rig_submit(r, method_find(text_of(name)), ENCODING_JSON, buffer_text(&json));
    buffer_free(&json);
    return c;
}

static void long_listings_and_freeing_need_no_search_worker(rig *r) {
    r->options.max_nodes = r->options.max_ops = r->options.max_targets = 5000;
    r->options.max_values = 100000;
    finish(r, submit_with_many(r, "PutGraph", "{\"graph\":\"g\",\"nodes\":[", "{\"id\":\"", "\"}"));
    finish(r, submit_with_many(r, "Edit", "{\"grid\":\"a\",\"ops\":[", "{\"putTarget\":{\"id\":\"",
                               "\",\"at\":{\"col\":0,\"row\":0}}}"));
    blocking_job blockers[2];
    for (int i = 0; i < 2; i++) occupy_worker(&r->service.pool, &blockers[i], false);
    finish(r, submit(r, "GetGraph", "{\"graph\":\"g\",\"contents\":true}"));
    call *export = submit(r, "ExportGrid", "{\"grid\":\"a\"}");
    REQUIRE(export->private->first_task.pool == &r->service.unsliced_pool, "it waits for one");
    for (int i = 0; i < 2; i++) release_worker(r, &blockers[i]);
    finish(r, export);

    occupy_worker(&r->service.freeing_pool, &blockers[0], false);
    finish(r, submit(r, "DeleteGraph", "{\"graph\":\"g\"}"));
    REQUIRE(!list_is_empty(&r->service.world.free_jobs.jobs), "it was freed elsewhere");
    release_worker(r, &blockers[0]);
}

// Each call is far too short for a worker, and together they are far too long for one turn.
static void a_long_batch_lets_the_loop_turn(rig *r) {
    r->options.max_values = 100000;
    finish(r, submit(r, "PutGrid", "{\"grid\":\"c\",\"cols\":2,\"rows\":2}"));
    for (int i = 0; i < 100; i++) {
        char json[128];
        snprintf(json, sizeof json,
                 "{\"grid\":\"c\",\"field\":\"%d\",\"goals\":[{\"at\":{\"x\":0,\"y\":0}}]}", i);
        finish(r, submit(r, "PutField", json));
    }
    call *batch =
        submit_with_many(r, "Batch", "{\"grid\":\"c\",\"calls\":[", "{\"fields\":{}}", NULL);
    while (!batch->children && !call_is_done(batch)) uv_run(&r->loop, UV_RUN_ONCE);
    REQUIRE(batch->private->phase == CALL_JOINING, "it ran in one turn. %s", batch->error.message);
    finish(r, submit(r, "GetGrid", "{\"grid\":\"a\"}"));
    REQUIRE(batch->private->phase == CALL_JOINING, "another grid waited for it");
    call_cancel(batch, CODE_CANCELED, "enough");
    finish(r, batch);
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

enum { MANY_READS = 200 };

// Read `i` walks i % 100 cells. Every seventh is too long for one step, and every eleventh is bad.
static void submit_reads(rig *r, call **reads) {
    for (int i = 0; i < MANY_READS; i++) {
        char json[200];
        snprintf(json, sizeof json,
                 "{\"grid\":\"b\",\"from\":{\"col\":0,\"row\":0},\"to\":{\"col\":%d,\"row\":0},"
                 "\"snap\":%d}",
                 i % 100, i % 11 ? 0 : -1);
        r->service.turn_stages = 0; // as on a fast machine
        reads[i] = submit(r, "FindPath", i % 7 == 6 ? LONG_SEARCH : json);
    }
}

static void check_read(rig *r, call *read, int i) {
    code outcome = rig_await(r, read)->error.code;
    REQUIRE(outcome == (i % 7 == 6 || i % 11 ? CODE_OK : CODE_INVALID_ARGUMENT), "read %d: %s", i,
            read->error.message);
    double cost = outcome ? 0 : ((Navd__V1__Path *)read->reply)->cost;
    REQUIRE(outcome || (i % 7 == 6 ? cost > 139 : cost == i % 100), "read %d costs %g", i, cost);
}

// The blockers are no tasks, so bundles are sent as if the workers were free, and then wait.
static void bundled_reads_answer_and_cancel_one_by_one(rig *r) {
    blocking_job blockers[2];
    for (int i = 0; i < 2; i++) occupy_worker(&r->service.pool, &blockers[i], false);
    call *reads[MANY_READS];
    for (int i = 0; i < 16; i++) // which the loop keeps
        submit(r, "FindPath", "{\"grid\":\"b\"}");
    submit_reads(r, reads);
    REQUIRE(r->service.bundles.unfinished == 3, "they were not bundled");
    // The first of a bundle, and one inside another.
    for (int i = 0; i <= 100; i += 100) call_cancel(reads[i], CODE_CANCELED, "for the test");
    for (int i = 0; i < 2; i++) release_worker(r, &blockers[i]);
    for (int i = 0; i < MANY_READS; i++)
        if (i % 100)
            check_read(r, reads[i], i);
        else
            REQUIRE(rig_await(r, reads[i])->error.code == CODE_CANCELED, "read %d went on", i);
    REQUIRE(!r->service.bundles.unfinished && !r->service.tasks_on_workers, "a count is off");
}

static void short_reads_do_not_wait_for_busy_workers(rig *r) {
    blocking_job blockers[2];
    for (int i = 0; i < 2; i++) occupy_worker(&r->service.pool, &blockers[i], false);
    call *reads[MANY_READS];
    submit_reads(r, reads);
    for (int i = 20; i < MANY_READS; i++)
        if (i % 7 != 6 && i % 100 < 10) check_read(r, reads[i], i);
    for (int i = 0; i < 2; i++) release_worker(r, &blockers[i]);
}

int main(void) {
    void (*const tests[])(rig *) = {field_builds_hold_their_cap,
                                    field_builds_take_turns,
                                    bundled_reads_answer_and_cancel_one_by_one,
                                    short_reads_do_not_wait_for_busy_workers,
                                    a_large_body_needs_no_search_worker,
                                    a_long_batch_lets_the_loop_turn,
                                    long_listings_and_freeing_need_no_search_worker,
                                    writing_a_checkpoint_needs_no_search_worker,
                                    a_waiting_export_lets_fields_be_dropped};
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
