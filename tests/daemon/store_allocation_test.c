// Fails each allocation in turn while a daemon with --data-dir starts, takes a change and stops.
#include <errno.h>
#include <limits.h>

#include "rig.h"

// Where allocations fail: inside --max-memory, or in what the store keeps outside it.
typedef struct fault {
    const nav_memory_def *counted, *uncounted;
    bool is_for_good;
    long nth;
} fault;

static rig r;
static nav_memory *test_memory;
// A checkpoint and a journal after it, each with request ids on a grid and on a graph.
static buffer stored;
static buffer expected;

static call *run(const char *name, const char *json) {
    return rig_await(&r, rig_submit(&r, method_find(text_of(name)), ENCODING_JSON, text_of(json)));
}

static call *succeed(const char *name, const char *json) {
    call *c = run(name, json);
    REQUIRE(!c->error.code, "%s: %s", name, c->error.message);
    return c;
}

static bool try_to_start(fault f, failure *error) {
    fail_allocation(0, false);
    rig_start(&r, f.counted);
    fail_allocation(f.nth, f.is_for_good);
    return rig_open_store(&r, f.uncounted, error);
}

static void start(fault f) {
    failure error = {0};
    f.nth = 0;
    REQUIRE(try_to_start(f, &error), "%s", error.message);
}

static void stop_without_checkpoint(void) {
    store_give_up(&r.service, "it is not wanted");
    rig_stop(&r);
}

static FILE *open_database(const char *mode) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/navd.db", rig_data_dir());
    FILE *file = fopen(path, mode);
    REQUIRE(file, "%s", strerror(errno));
    return file;
}

static buffer read_database(void) {
    buffer bytes = {.memory = test_memory};
    FILE *file = open_database("re");
    char part[4096];
    for (size_t size; (size = fread(part, 1, sizeof part, file));)
        buffer_append(&bytes, part, size);
    fclose(file);
    return bytes;
}

static void reset_store(void) {
    rig_empty_data_dir();
    FILE *file = open_database("we");
    fwrite(stored.data, 1, stored.size, file);
    fclose(file);
}

static bool are_equal(const buffer *a, const buffer *b) {
    return a->size == b->size && memcmp(a->data, b->data, a->size) == 0;
}

static void add_reply(buffer *seen, const char *name, const char *json) {
    const call *c = succeed(name, json);
    buffer_append(seen, c->output.data, c->output.size);
}

#define CLEAR "\"ops\":[{\"clearObstacles\":{}}]"
#define WALL "\"ops\":[{\"putObstacle\":{\"id\":\"b\",\"shape\":{\"cells\":{\"col\":2}}}}]"
#define EDIT(id) "{\"grid\":\"g\"," WALL ",\"requestId\":\"" id "\"}"
#define EDIT_GRAPH(id)                                                                             \
    "{\"graph\":\"g\",\"ops\":[{\"putNode\":{\"id\":\"" id "\"}}],\"requestId\":\"" id "\"}"
#define CALLS "\"calls\":[{\"edit\":{" CLEAR "}},{\"edit\":{" WALL "}}]"
#define BATCH "{\"grid\":\"h\"," CALLS ",\"requestId\":\"1\"}"

static void add_grids_and_graph(buffer *seen) {
    add_reply(seen, "ExportGrid", "{\"grid\":\"g\"}");
    add_reply(seen, "ExportGrid", "{\"grid\":\"h\"}");
    add_reply(seen, "GetGraph", "{\"graph\":\"g\",\"contents\":true}");
}

// The changes are all repeats, which get their first replies.
static buffer observe(void) {
    buffer seen = {.memory = test_memory};
    add_reply(&seen, "Edit", EDIT("saved"));
    add_reply(&seen, "Edit", EDIT("journaled"));
    add_reply(&seen, "EditGraph", EDIT_GRAPH("saved"));
    add_reply(&seen, "EditGraph", EDIT_GRAPH("journaled"));
    add_reply(&seen, "Batch", BATCH);
    add_grids_and_graph(&seen);
    return seen;
}

static void make_store(void) {
    start((fault){0});
    rig_set_up(&r);
    succeed("Edit", EDIT("saved"));
    succeed("EditGraph", EDIT_GRAPH("saved"));
    rig_stop(&r);

    start((fault){0});
    // This gets `watchesLost`, which a reply that is made again in replay would lack.
    succeed("Edit", "{\"grid\":\"g\"," CLEAR "}");
    succeed("PutCrowd", "{\"grid\":\"g\",\"crowd\":\"a\"}");
    succeed("StepCrowd", "{\"grid\":\"g\",\"crowd\":\"a\",\"tick\":1,\"dt\":0.1}");
    succeed("PutGrid", "{\"grid\":\"h\",\"cloneOf\":\"g\"}");
    // It is not last, where a start that is out of memory for good would only forget its reply.
    succeed("Batch", BATCH);
    succeed("Edit", EDIT("journaled"));
    succeed("EditGraph", EDIT_GRAPH("journaled"));
    expected = observe();
    stop_without_checkpoint();
    stored = read_database();
}

// Each of these returns whether the allocation was reached.

// One failure inside --max-memory is what dropping caches is for, so it must do no harm.
static bool a_start_loads_all_or_touches_nothing(fault f) {
    failure error = {0};
    bool has_started = try_to_start(f, &error), was_reached = has_allocation_failed();
    fail_allocation(0, false);
    buffer seen = has_started ? observe() : (buffer){0};
    stop_without_checkpoint();
    if (!has_started) {
        REQUIRE(was_reached && (f.is_for_good || f.uncounted) &&
                    strstr(error.message, "out of memory"),
                "allocation %ld: %s", f.nth, error.message);
        seen = read_database();
    }
    REQUIRE(are_equal(&seen, has_started ? &expected : &stored), "allocation %ld", f.nth);
    buffer_free(&seen);
    return was_reached;
}

static bool a_stop_loses_nothing(fault f) {
    start(f);
    fail_allocation(f.nth, f.is_for_good);
    rig_stop(&r);
    bool was_reached = has_allocation_failed();
    start((fault){0});
    buffer seen = observe();
    REQUIRE(are_equal(&seen, &expected), "allocation %ld", f.nth);
    buffer_free(&seen);
    stop_without_checkpoint();
    return was_reached;
}

// It may need more abort records than the store has room for when it starts.
static const char *mostly_failing_batch(void) {
    static char json[8192];
    int size = snprintf(json, sizeof json, "{\"grid\":\"h\",\"calls\":[");
    for (int i = 0; i < 60; i++)
        size += snprintf(json + size, sizeof json - (size_t)size, "{\"edit\":{\"ifRevision\":1}},");
    snprintf(json + size, sizeof json - (size_t)size, "{\"edit\":{" CLEAR "}}]}");
    return json;
}

static bool changes_are_taken_again_and_replay_alike(fault f) {
    start(f);
    fail_allocation(f.nth, f.is_for_good);
    run("Batch", mostly_failing_batch());
    bool was_reached = has_allocation_failed();
    fail_allocation(0, false);
    succeed("Edit", EDIT("later"));
    buffer before = {.memory = test_memory}, after = before;
    add_grids_and_graph(&before);
    stop_without_checkpoint();
    start((fault){0});
    add_grids_and_graph(&after);
    REQUIRE(are_equal(&before, &after), "allocation %ld", f.nth);
    buffer_free(&before);
    buffer_free(&after);
    stop_without_checkpoint();
    return was_reached;
}

static void fail_each(const char *name, bool (*test)(fault), fault f) {
    for (bool was_reached = true; was_reached;) {
        f.nth++;
        for (int for_good = 0; for_good < 2 && was_reached; for_good++) {
            f.is_for_good = for_good;
            reset_store();
            was_reached = test(f) || for_good;
        }
    }
    REQUIRE(f.nth > 1, "no allocation failed");
    printf("%s: %ld allocations\n", name, f.nth - 1);
    fflush(stdout);
}

int main(void) {
    test_memory = nav_memory_create(NULL);
    const fault counted = {.counted = &failing_allocator};
    const fault uncounted = {.uncounted = &failing_allocator};
    make_store();
    fail_each("start", a_start_loads_all_or_touches_nothing, counted);
    fail_each("start, uncounted", a_start_loads_all_or_touches_nothing, uncounted);
    fail_each("stop", a_stop_loses_nothing, counted);
    fail_each("change, uncounted", changes_are_taken_again_and_replay_alike, uncounted);
    buffer_free(&stored);
    buffer_free(&expected);
    nav_memory_destroy(test_memory);
    return 0;
}
