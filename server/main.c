// navd: reads the settings, starts the service and the server, and runs until it is told to stop.
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <systemd/sd-daemon.h>
#include <unistd.h>

#include "base/heap.h"
#include "base/log.h"
#include "levels.h"
#include "net/server.h"
#include "record/recorder.h"
#include "store/store.h"

enum { EXIT_USAGE = 2 };

static const int watched_signals[] = {SIGTERM, SIGINT, SIGHUP};

typedef struct process {
    settings *options;
    uv_loop_t loop;
    service service;
    server server;
    level_loader levels;
    uv_signal_t signals[COUNT_OF(watched_signals)];
    uv_timer_t save_timer;
    bool has_server, is_saving;
    bool wants_reload; // SIGHUP came before the daemon began to serve
} process;

static void reload_token(settings *options) {
    failure error = {0};
    if (!*options->token_file) return;
    if (settings_read_token(options, &error))
        log_info("reloaded --token-file");
    else
        log_warn("not reloaded: %s", error.message);
}

static void reload(process *p) {
    p->wants_reload = !p->has_server;
    if (!p->has_server || p->server.is_stopping) return;
    log_info("reloading on SIGHUP");
    reload_token(p->options);
    levels_reload(&p->levels);
}

static void stop(process *p, int number) {
    log_info("stopping on %s", number == SIGINT ? "SIGINT" : "SIGTERM");
    if (p->is_saving)
        store_give_up(&p->service, "a signal ended it");
    else if (p->has_server)
        server_stop(&p->server);
    else
        p->service.is_interrupted = true;
}

static void on_signal(uv_signal_t *handle, int number) {
    if (number == SIGHUP)
        reload(handle->data);
    else
        stop(handle->data, number);
}

static void watch_signals(process *p) {
    for (size_t i = 0; i < COUNT_OF(p->signals); i++) {
        uv_signal_init(&p->loop, &p->signals[i]);
        p->signals[i].data = p;
        uv_signal_start(&p->signals[i], on_signal, watched_signals[i]);
    }
}

// The process is about to exit, and a late signal should not change its code.
static void ignore_signals(process *p) {
    for (size_t i = 0; i < COUNT_OF(p->signals); i++) {
        uv_close((uv_handle_t *)&p->signals[i], NULL);
        signal(watched_signals[i], SIG_IGN);
    }
}

static void announce(const server *s) {
    const service *backend = s->service;
    log_field fields[] = {
        {"version", .string = NAVD_VERSION},
        {"simd", .string = nav_simd_name(backend->searches.simd)},
        {"workers", .number = (double)backend->pool.worker_count},
        {"maxMemory", .number = (double)backend->settings->max_memory},
        {"access", .string = backend->settings->token.size ? "token" : "anonymous"},
    };
    log_entry(LOG_INFO, "started", fields, COUNT_OF(fields));
    for (size_t i = 0; i < s->listener_count; i++)
        printf("navd listening on %s\n", s->listeners[i].url);
    fflush(stdout);
    sd_notify(0, "READY=1");
}

static void serve(process *p, failure *error) {
    p->has_server = true;
    if (server_start(&p->server, &p->service, error))
        announce(&p->server);
    else
        server_stop(&p->server);
    if (p->wants_reload) reload(p);
    uv_run(&p->loop, UV_RUN_DEFAULT);
}

// Opens the store and loads --maps. Returns whether to serve. A stop signal meanwhile is no error.
static bool load(process *p, failure *error) {
    service *s = &p->service;
    bool ok =
        recorder_start(s, error) && store_open(s, NULL, error) && levels_load(&p->levels, error);
    if (s->is_interrupted && error->code == CODE_UNAVAILABLE) *error = (failure){0};
    return ok && !s->is_interrupted;
}

static void on_save_timeout(uv_timer_t *timer) {
    store_give_up(&CONTAINER_OF(timer, process, save_timer)->service,
                  "it took too long (see --save-timeout-ms)");
}

static void save(process *p) {
    p->is_saving = true;
    uv_update_time(&p->loop);
    uv_timer_init(&p->loop, &p->save_timer);
    uv_timer_start(&p->save_timer, on_save_timeout, p->service.settings->save_timeout_ms, 0);
    store_close(&p->service);
    uv_close((uv_handle_t *)&p->save_timer, NULL);
}

static void run(process *p, nav_memory *memory, failure *error) {
    int status = uv_loop_init(&p->loop);
    if (status) {
        fail(error, CODE_UNAVAILABLE, "cannot start the event loop: %s", uv_strerror(status));
        return;
    }
    watch_signals(p);
    bool has_started = service_start(&p->service, &p->loop, p->options, memory, error);
    levels_init(&p->levels, &p->service);
    if (has_started && load(p, error)) serve(p, error);
    levels_stop(&p->levels);
    save(p);
    recorder_stop(&p->service);
    ignore_signals(p);
    service_stop(&p->service);
    uv_run(&p->loop, UV_RUN_DEFAULT);
    if (uv_loop_close(&p->loop) != 0) fail(error, CODE_INTERNAL, "a handle was left open");
}

// The usual soft limit of 1,024 is far below --max-connections.
static void allow_more_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

// Opens /dev/null for any standard stream that is closed. Otherwise a socket or the store could get
// that descriptor number, and the log would be written into it.
static void open_standard_streams(void) {
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++)
        if (fcntl(number, F_GETFD) < 0) open("/dev/null", O_RDWR);
}

static void start(settings *options, failure *error) {
    static process self;
    log_configure(options->log_level, options->log_format == LOG_AS_JSON);
    signal(SIGPIPE, SIG_IGN);
    open_standard_streams();
    allow_more_descriptors();
    nav_memory *memory = heap_create(options->max_memory);
    if (!memory) {
        fail_memory(error);
        return;
    }
    size_t used_when_empty = nav_memory_used(memory);
    self.options = options;
    run(&self, memory, error);
    size_t leaked = nav_memory_used(memory) - used_when_empty;
    if (leaked) fail(error, CODE_INTERNAL, "%zu bytes were still in use at the end", leaked);
    nav_memory_destroy(memory);
}

int main(int argc, char **argv) {
    settings options;
    failure error = {0};
    if (!settings_read(&options, argc, argv, &error)) {
        fprintf(stderr, "navd: %s\n", error.message);
        return EXIT_USAGE;
    }
    if (options.help)
        settings_print_help(stdout);
    else if (options.version)
        puts("navd " NAVD_VERSION);
    else
        start(&options, &error);
    if (error.code) log_error("%s", error.message);
    return error.code ? EXIT_FAILURE : EXIT_SUCCESS;
}
