#include "rig.h"

#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <sys/un.h>
#include <unistd.h>

#include "base/log.h"
#include "codec/codec.h"
#include "net/connection.h"

static char folder[32];
static char data_dir[sizeof folder + sizeof "/data"];

const char *rig_data_dir(void) {
    return data_dir;
}

void rig_empty_data_dir(void) {
    DIR *files = opendir(data_dir);
    if (!files) return;
    for (struct dirent *file; (file = readdir(files));) unlinkat(dirfd(files), file->d_name, 0);
    closedir(files);
}

static void remove_folder(void) {
    rig_empty_data_dir();
    rmdir(data_dir);
    rmdir(folder);
}

static void prepare_process(void) {
    static bool is_prepared;
    if (is_prepared) return;
    is_prepared = true;
    signal(SIGPIPE, SIG_IGN);
    // On a disk, hundreds of stops would spend most of their time in fsync.
    snprintf(folder, sizeof folder, "%s/navd-rig-XXXXXX",
             access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "/tmp");
    REQUIRE(mkdtemp(folder), "%s", strerror(errno));
    snprintf(data_dir, sizeof data_dir, "%s/data", folder);
    atexit(remove_folder);
    log_configure(LOG_ERROR, false);
    unsetenv("NAVD_TOKEN");
}

static void keep_answer(session *s, call *finished) {
    CONTAINER_OF(s, rig, client)->last_answered = finished;
}

void rig_start(rig *r, const nav_memory_def *allocator) {
    prepare_process();
    snprintf(r->address, sizeof r->address, "unix:%s/socket", folder);
    char *flags[] = {"navd",
                     "--listen",
                     r->address,
                     "--workers=2",
                     "--field-builds=1",
                     "--slice-us=20",
                     "--max-memory=64M",
                     "--max-cells=20000",
                     "--max-body=1M",
                     "--max-header=2K",
                     "--max-import=2M",
                     "--max-values=9999",
                     "--max-pipeline=8",
                     "--max-unsent=4K",
                     NULL};
    failure error = {0};
    REQUIRE(settings_read(&r->options, COUNT_OF(flags) - 1, flags, &error), "%s", error.message);
    nav_memory_def def = allocator ? *allocator : (nav_memory_def){0};
    def.limit = r->options.max_memory;
    r->memory = nav_memory_create(&def);
    REQUIRE(r->memory && uv_loop_init(&r->loop) == 0, "cannot start");
    REQUIRE(service_start(&r->service, &r->loop, &r->options, r->memory, &error) &&
                server_start(&r->server, &r->service, &error),
            "%s", error.message);
    session_init(&r->client, &r->service, keep_answer);
    r->client.may_bundle = true;
}

bool rig_open_store(rig *r, const nav_memory_def *allocator, failure *error) {
    r->options.data_dir = data_dir;
    return store_open(&r->service, allocator, error);
}

void rig_stop(rig *r) {
    for (call *c; (c = session_next_call(&r->client, NULL));) call_destroy(rig_await(r, c));
    server_stop(&r->server);
    uv_run(&r->loop, UV_RUN_DEFAULT);
    store_close(&r->service);
    service_stop(&r->service);
    uv_run(&r->loop, UV_RUN_DEFAULT);
    REQUIRE(uv_loop_close(&r->loop) == 0, "a handle is open");
    REQUIRE(!nav_memory_used(r->memory), "%zu bytes leaked", nav_memory_used(r->memory));
    nav_memory_destroy(r->memory);
}

call *rig_submit(rig *r, const method *m, encoding as, text body) {
    call *c = call_create(&r->client, 0);
    REQUIRE(c, "no memory for a call");
    buffer_append(&c->received, body.data, body.size);
    c->method = m;
    c->input = (call_input){as, buffer_text(&c->received)};
    c->output_encoding = ENCODING_JSON;
    call_submit(c, 0);
    return c;
}

call *rig_submit_message(rig *r, const message *request) {
    buffer bytes = {.memory = r->memory};
    encode_protobuf(&bytes, request);
    call *c =
        rig_submit(r, method_taking(request->descriptor), ENCODING_PROTOBUF, buffer_text(&bytes));
    buffer_free(&bytes);
    return c;
}

call *rig_await(rig *r, call *c) {
    while (!call_is_done(c)) uv_run(&r->loop, UV_RUN_ONCE);
    REQUIRE(c->error.code != CODE_INTERNAL, "%s", c->error.message);
    return c;
}

call *rig_export(rig *r, const char *grid) {
    Navd__V1__ExportGridRequest request = NAVD__V1__EXPORT_GRID_REQUEST__INIT;
    request.grid = (char *)grid;
    return rig_await(r, rig_submit_message(r, &request.base));
}

void rig_check_snapshot(rig *r, const char *grid) {
    call *last = rig_export(r, grid);
    if (!last->error.code) {
        Navd__V1__RestoreGridRequest request = NAVD__V1__RESTORE_GRID_REQUEST__INIT;
        request.grid = "restored";
        request.data = ((Navd__V1__ExportGridResponse *)last->reply)->data;
        call *exported = last;
        last = rig_await(r, rig_submit_message(r, &request.base));
        call_destroy(exported);
        REQUIRE(last->error.code != CODE_NOT_FOUND, "%s", last->error.message);
    }
    REQUIRE(last->error.code != CODE_INVALID_ARGUMENT, "%s", last->error.message);
    call_destroy(last);
}

// Failing allocations

static atomic_long countdown;
static atomic_bool has_failed, stays_failed;

static void *allocate(void *context, size_t size) {
    (void)context;
    if (atomic_fetch_sub(&countdown, 1) != 1 && !(stays_failed && has_failed)) return malloc(size);
    has_failed = true;
    return NULL;
}

const nav_memory_def failing_allocator = {.allocate = allocate};

void fail_allocation(long nth, bool for_good) {
    countdown = nth;
    stays_failed = for_good;
    has_failed = false;
}

bool has_allocation_failed(void) {
    return has_failed;
}

// Conversations

typedef struct peer {
    uv_poll_t poll;
    int socket;
    conversation talk;
    bool is_closed;
} peer;

static void on_ready(uv_poll_t *poll, int status, int events);

static void send_piece(peer *p) {
    text *rest = &p->talk.input;
    size_t size = rest->size < p->talk.piece ? rest->size : p->talk.piece;
    ssize_t sent = write(p->socket, rest->data, size);
    if (sent < 0) sent = errno == EAGAIN ? 0 : (ssize_t)rest->size;
    *rest = (text){rest->data + sent, rest->size - (size_t)sent};
    if (rest->size) return;
    if (p->talk.hangs_up) shutdown(p->socket, SHUT_WR);
    uv_poll_start(&p->poll, UV_READABLE, on_ready);
}

static void on_closed(uv_handle_t *handle) {
    peer *p = CONTAINER_OF(handle, peer, poll);
    close(p->socket);
    p->is_closed = true;
}

static void on_ready(uv_poll_t *poll, int status, int events) {
    peer *p = CONTAINER_OF(poll, peer, poll);
    if (events & UV_WRITABLE) send_piece(p);
    char bytes[16 << 10];
    ssize_t size = read(p->socket, bytes, sizeof bytes);
    if (size > 0 && p->talk.output) buffer_append(p->talk.output, bytes, (size_t)size);
    if (status || size == 0 || (size < 0 && errno != EAGAIN))
        uv_close((uv_handle_t *)poll, on_closed);
}

// Saves the time that a listener would be given after its client has finished sending.
static void end_listeners(rig *r) {
    LIST_EACH(link, &r->server.connections) {
        connection *c = CONTAINER_OF(link, connection, link);
        if (c->has_peer_ended) session_cancel_listeners(&c->session, CODE_CANCELED, "it is over");
    }
}

void rig_converse(rig *r, conversation talk) {
    peer p = {.socket = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0), .talk = talk};
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path, sizeof address.sun_path, "%s", r->address + strlen("unix:"));
    REQUIRE(connect(p.socket, (struct sockaddr *)&address, sizeof address) == 0, "%s",
            strerror(errno));
    uv_poll_init(&r->loop, &p.poll, p.socket);
    uv_poll_start(&p.poll, UV_READABLE | UV_WRITABLE, on_ready);
    while (!p.is_closed) {
        end_listeners(r);
        uv_run(&r->loop, UV_RUN_ONCE);
    }
}

// Examples

size_t read_examples(const example **examples) {
    static char contents[64 << 10];
    static example all[512];
    static size_t count;
    *examples = all;
    if (count) return count;
    FILE *file = fopen(EXAMPLES_FILE, "re");
    REQUIRE(file, "%s", strerror(errno));
    text rest = {contents, fread(contents, 1, sizeof contents, file)};
    fclose(file);
    while (rest.size) {
        text line = text_cut(&rest, '\n');
        if (!line.size || line.data[0] == '#') continue;
        bool is_setup = text_skip(&line, "+");
        text name = text_cut(&line, ' ');
        REQUIRE(method_find(name) && count < COUNT_OF(all), "%.*s", TEXT_QUOTE(name));
        all[count++] = (example){method_find(name), line, is_setup};
    }
    return count;
}

void rig_set_up(rig *r) {
    const example *examples;
    for (size_t i = 0, count = read_examples(&examples); i < count; i++) {
        if (!examples[i].is_setup) continue;
        call *c = rig_await(r, rig_submit(r, examples[i].method, ENCODING_JSON, examples[i].json));
        REQUIRE(!c->error.code, "%s", c->error.message);
        call_destroy(c);
    }
}
