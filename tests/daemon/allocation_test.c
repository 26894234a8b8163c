// Makes each example call over HTTP again and again, failing the first allocation, then the second,
// and so on: first that allocation alone, then it and all later ones. The call must either fail and
// change nothing, or give the reply and the state that it gives when nothing fails.
#include <navd/v1/snapshot.pb-c.h>

#include "codec/codec.h"
#include "rig.h"

static nav_memory *test_memory;

// Returns the response, which is empty if the daemon closed the connection instead.
static buffer post(rig *r, const example *e) {
    char request[4096];
    snprintf(request, sizeof request,
             "POST /navd.v1.Nav/%s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n"
             "Content-Type: application/json\r\nContent-Length: %zu\r\n\r\n%.*s",
             e->method->name, e->json.size, (int)e->json.size, e->json.data);
    buffer response = {.memory = test_memory};
    rig_converse(r, (conversation){text_of(request), SIZE_MAX, .output = &response});
    buffer_append_char(&response, '\0');
    return response;
}

static bool is_success(const buffer *response) {
    return strncmp(response->data, "HTTP/1.1 200", strlen("HTTP/1.1 200")) == 0;
}

// Returns a finished call on the grid or graph `name`. `format` is its JSON, with %s for the name.
static call *call_on(rig *r, const char *method_name, const char *format, const char *name) {
    char json[256];
    snprintf(json, sizeof json, format, name);
    call *c = rig_await(
        r, rig_submit(r, method_find(text_of(method_name)), ENCODING_JSON, text_of(json)));
    REQUIRE(!c->error.code, "%s: %s", method_name, c->error.message);
    return c;
}

// Appends all that a grid's snapshot holds, as JSON, without its revision and epoch.
static void append_grid_contents(rig *r, const char *grid, buffer *state) {
    call *exported = call_on(r, "ExportGrid", "{\"grid\":\"%s\"}", grid);
    ProtobufCBinaryData file = ((Navd__V1__ExportGridResponse *)exported->reply)->data;
    Navd__V1__Snapshot *snapshot = navd__v1__snapshot__unpack(NULL, file.len, file.data);
    REQUIRE(snapshot, "%s", grid);
    Navd__V1__SnapshotContents *contents =
        navd__v1__snapshot_contents__unpack(NULL, snapshot->contents.len, snapshot->contents.data);
    REQUIRE(contents, "%s", grid);
    Navd__V1__SnapshotContents without_history = *contents;
    without_history.revision = 0;
    without_history.epoch = "";
    encode_json(state, &without_history.base);
    navd__v1__snapshot_contents__free_unpacked(contents, NULL);
    navd__v1__snapshot__free_unpacked(snapshot, NULL);
    call_destroy(exported);
}

static void append_grids(rig *r, buffer *state) {
    call *listed = call_on(r, "ListGrids", "{}%s", "");
    const Navd__V1__ListGridsResponse *reply = listed->reply;
    for (size_t i = 0; i < reply->n_grids; i++) {
        encode_json(state, &reply->grids[i]->base);
        append_grid_contents(r, reply->grids[i]->name, state);
    }
    call_destroy(listed);
}

static void append_graphs(rig *r, buffer *state) {
    call *listed = call_on(r, "ListGraphs", "{}%s", "");
    const Navd__V1__ListGraphsResponse *reply = listed->reply;
    for (size_t i = 0; i < reply->n_graphs; i++) {
        call *graph =
            call_on(r, "GetGraph", "{\"graph\":\"%s\",\"contents\":true}", reply->graphs[i]->name);
        encode_json(state, graph->reply);
        call_destroy(graph);
    }
    call_destroy(listed);
}

// The description and the contents of every grid and graph, as one string.
static buffer observe(rig *r) {
    buffer state = {.memory = test_memory};
    append_grids(r, &state);
    append_graphs(r, &state);
    buffer_append_char(&state, '\0');
    return state;
}

// Removes the value of every JSON member whose text starts with `key`.
static void remove_values(char *json, const char *key) {
    for (char *at = strstr(json, key); at; at = strstr(at, key)) {
        at += strlen(key);
        const char *end = at + strcspn(at, ",}");
        memmove(at, end, strlen(end) + 1);
    }
}

// A call that runs out of memory drops caches and starts again. So a grid may hold fewer bytes than
// in a normal run, and one that the call creates may get a later epoch. All else must be the same.
static void require_same(const char *actual, const char *expected, bool may_have_new_epoch,
                         const char *name, long nth) {
    char *both[] = {strdup(actual), strdup(expected)};
    for (size_t i = 0; i < COUNT_OF(both); i++) {
        remove_values(both[i], "\"bytes\":");
        if (may_have_new_epoch) remove_values(both[i], "\"epoch\":");
    }
    REQUIRE(strcmp(both[0], both[1]) == 0, "%s, allocation %ld:\n%s\ninstead of\n%s", name, nth,
            both[0], both[1]);
    free(both[0]);
    free(both[1]);
}

static void require_state(rig *r, const buffer *expected, bool may_have_new_epoch, const char *name,
                          long nth) {
    buffer state = observe(r);
    require_same(state.data, expected->data, may_have_new_epoch, name, nth);
    buffer_free(&state);
}

static const char *body_of(const buffer *response) {
    return strstr(response->data, "\r\n\r\n");
}

static void start(rig *r) {
    fail_allocation(0, false);
    rig_start(r, &failing_allocator);
    r->service.world.last_epoch = 1;
    rig_set_up(r);
}

typedef struct expected {
    buffer before, response, after;
} expected;

// Returns whether that allocation was reached.
static bool try_failing(const example *e, expected *normal, long nth, bool is_permanent) {
    static rig r;
    const char *name = e->method->name;
    start(&r);
    // A daemon with no memory to accept a client leaves it waiting, so that comes first.
    fail_allocation(nth + is_permanent, is_permanent);
    buffer response = post(&r, e);
    bool was_reached = has_allocation_failed();
    fail_allocation(0, false);
    bool is_batch = strcmp(name, "Batch") == 0; // whose calls fail one by one
    if (!is_success(&response)) {
        REQUIRE(was_reached && (!*response.data || strstr(response.data, "out of memory")),
                "%s, allocation %ld: %s", name, nth, response.data);
        if (*response.data && !is_batch) require_state(&r, &normal->before, false, name, nth);
    } else if (!is_batch || !was_reached) {
        bool creates = e->method->access == CREATES;
        require_same(body_of(&response), body_of(&normal->response), creates, name, nth);
        require_state(&r, &normal->after, creates, name, nth);
    }
    buffer_free(&response);
    response = post(&r, &(example){method_find(text_of("CheckHealth")), text_of("{}")});
    REQUIRE(is_success(&response), "%s, allocation %ld: %s", name, nth, response.data);
    buffer_free(&response);
    rig_stop(&r);
    return was_reached;
}

static void test_example(const example *e) {
    static rig r;
    start(&r);
    expected normal = {.before = observe(&r)};
    normal.response = post(&r, e);
    REQUIRE(is_success(&normal.response), "%s: %s", e->method->name, normal.response.data);
    normal.after = observe(&r);
    rig_stop(&r);

    long count = 1;
    while (try_failing(e, &normal, count, false)) try_failing(e, &normal, count++, true);
    REQUIRE(count > 1, "no allocation failed");
    printf("%s: %ld allocations\n", e->method->name, count - 1);
    buffer_free(&normal.before);
    buffer_free(&normal.response);
    buffer_free(&normal.after);
}

// The runs with failures are compared with a normal run, so the normal run must be right itself.
static void require_restore_is_whole(rig *r, const Navd__V1__RestoreGridRequest *request) {
    buffer original = {.memory = test_memory}, restored = original;
    append_grid_contents(r, "g", &original);
    call *c = rig_await(r, rig_submit_message(r, &request->base));
    REQUIRE(!c->error.code, "%s", c->error.message);
    append_grid_contents(r, request->grid, &restored);
    buffer_append_char(&original, '\0');
    buffer_append_char(&restored, '\0');
    require_same(restored.data, original.data, false, "RestoreGrid", 0);
    buffer_free(&original);
    buffer_free(&restored);
}

// A snapshot is binary, so it is not in calls.txt. This one is baked, and has all that the setup
// makes.
static void test_restore(char *grid) {
    static rig r;
    start(&r);
    rig_await(&r, rig_submit(&r, method_find(text_of("BakeGrid")), ENCODING_JSON,
                             text_of("{\"grid\":\"g\"}")));
    Navd__V1__RestoreGridRequest request = NAVD__V1__RESTORE_GRID_REQUEST__INIT;
    request.grid = grid;
    request.data = ((Navd__V1__ExportGridResponse *)rig_export(&r, "g")->reply)->data;
    buffer json = {.memory = test_memory};
    encode_json(&json, &request.base);
    require_restore_is_whole(&r, &request);
    rig_stop(&r);
    test_example(&(example){method_find(text_of("RestoreGrid")), buffer_text(&json)});
    buffer_free(&json);
}

int main(void) {
    test_memory = nav_memory_create(NULL);
    const example *examples;
    for (size_t i = 0, count = read_examples(&examples); i < count; i++)
        if (!examples[i].is_setup) test_example(&examples[i]);
    test_restore("g");
    test_restore("new");
    nav_memory_destroy(test_memory);
    return 0;
}
