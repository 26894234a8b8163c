// Makes each example call over HTTP again and again, failing the first allocation, then the second,
// and so on. Once a single one fails, and once all from there on.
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

// Everything that can be seen of the grid and the graph, as one string.
static buffer observe(rig *r) {
    call *exported = rig_export(r, "g");
    buffer seen = {.memory = test_memory};
    buffer_append(&seen, exported->output.data, exported->output.size);
    call *graph = rig_await(r, rig_submit(r, method_find(text_of("GetGraph")), ENCODING_JSON,
                                          text_of("{\"graph\":\"g\",\"contents\":true}")));
    buffer_append(&seen, graph->output.data, graph->output.size);
    call_destroy(graph);
    buffer_append_char(&seen, (char)('0' + r->service.world.grid_count));
    buffer_append_char(&seen, '\0');
    call_destroy(exported);
    return seen;
}

static void require_state(rig *r, const buffer *expected, const char *name, long nth) {
    buffer seen = observe(r);
    REQUIRE(strcmp(seen.data, expected->data) == 0, "%s, allocation %ld", name, nth);
    buffer_free(&seen);
}

// A new grid's epoch and memory may differ, and they come last but for its counts.
static const char *comparable(buffer *response) {
    char *body = strstr(response->data, "\r\n\r\n"), *epoch = strstr(body, "\"epoch\":");
    if (epoch) *epoch = '\0';
    return body;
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
static bool try_failing(const example *e, expected *normal, long nth, bool for_good) {
    static rig r;
    const char *name = e->method->name;
    start(&r);
    // A daemon with no memory to accept a client leaves it waiting, so that comes first.
    fail_allocation(nth + for_good, for_good);
    buffer response = post(&r, e);
    bool was_reached = has_allocation_failed();
    fail_allocation(0, false);
    bool is_batch = strcmp(name, "Batch") == 0; // whose calls fail one by one
    if (!is_success(&response)) {
        REQUIRE(was_reached && (!*response.data || strstr(response.data, "out of memory")),
                "%s, allocation %ld: %s", name, nth, response.data);
        if (*response.data && !is_batch) require_state(&r, &normal->before, name, nth);
    } else if (!is_batch || !was_reached) {
        REQUIRE(strcmp(comparable(&response), comparable(&normal->response)) == 0,
                "%s, allocation %ld: %s", name, nth, response.data);
        if (e->method->access != CREATES) require_state(&r, &normal->after, name, nth);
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

// A snapshot is no text for calls.txt. This one is baked, and has all that the setup makes.
static void test_restore(void) {
    static rig r;
    start(&r);
    rig_await(&r, rig_submit(&r, method_find(text_of("BakeGrid")), ENCODING_JSON,
                             text_of("{\"grid\":\"g\"}")));
    Navd__V1__RestoreGridRequest request = NAVD__V1__RESTORE_GRID_REQUEST__INIT;
    request.grid = "g";
    request.data = ((Navd__V1__ExportGridResponse *)rig_export(&r, "g")->reply)->data;
    buffer json = {.memory = test_memory};
    encode_json(&json, &request.base);
    rig_stop(&r);
    test_example(&(example){method_find(text_of("RestoreGrid")), buffer_text(&json)});
    buffer_free(&json);
}

int main(void) {
    test_memory = nav_memory_create(NULL);
    const example *examples;
    for (size_t i = 0, count = read_examples(&examples); i < count; i++)
        if (!examples[i].is_setup) test_example(&examples[i]);
    test_restore();
    nav_memory_destroy(test_memory);
    return 0;
}
