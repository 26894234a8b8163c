#include "base/cgroup.h"
#include "codec/codec.h"
#include "rpc/call_private.h"
#include "rpc/events.h"

enum { UNSLICED_WORKERS = 2 };

static bool choose_simd(nav_simd wanted, nav_simd *level, failure *error) {
    *level = wanted == NAV_SIMD_AUTO ? nav_simd_best() : wanted;
    return nav_simd_supported(*level) ||
           fail_invalid(error, "--simd: this CPU cannot run %s; its best level is %s",
                        nav_simd_name(wanted), nav_simd_name(nav_simd_best()));
}

static void expire_resource(world *w, resource_slot *slot) {
    journal *j = CONTAINER_OF(w, service, world)->journal;
    if (j) j->expire(j, slot);
    events_report_end(slot, NAVD__V1__EVENT__KIND__EXPIRED);
    world_delete(w, slot);
    calls_run(CONTAINER_OF(w, service, world));
}

static void drop_answer(session *background, call *finished) {
    (void)background;
    call_destroy(finished);
}

static void stop_background(service *s) {
    if (!s->background) return;
    session_cancel(s->background, true, CODE_UNAVAILABLE, "the daemon is stopping");
    while (!list_is_empty(&s->background->calls)) uv_run(s->loop, UV_RUN_ONCE);
    nav_free(s->background);
}

static size_t choose_worker_count(const settings *options) {
    if (options->workers) return options->workers;
    uint64_t cpus = uv_available_parallelism(), quota = cgroup_cpus("");
    if (cpus > quota) cpus = quota;
    return cpus < POOL_MAX_WORKERS ? cpus : POOL_MAX_WORKERS;
}

bool service_start(service *s, uv_loop_t *loop, const settings *options, nav_memory *memory,
                   failure *error) {
    codec_init();
    methods_init();
    *s = (service){.settings = options, .memory = memory, .loop = loop};
    world_init(&s->world, memory, loop, &s->freeing_pool, expire_resource);
    list_init(&s->ready);
    list_init(&s->deadlines);
    list_init(&s->spare_calls);
    uv_timer_init(loop, &s->deadline_timer);
    uv_idle_init(loop, &s->postponed);
    uv_idle_init(loop, &s->bundles.turn_end);
    job_queue_init(&s->bundles.jobs);
    monitor_start(&s->monitor, loop);

    if (!(s->background = nav_alloc(memory, sizeof *s->background))) return fail_memory(error);
    session_init(s->background, s, drop_answer);

    nav_simd simd;
    if (!choose_simd((nav_simd)options->simd, &simd, error)) return false;
    size_t workers = choose_worker_count(options);
    search_pool_init(&s->searches, memory, simd, workers, options->max_memory);
    int status = pool_start(&s->pool, loop, workers,
                            options->field_builds ? options->field_builds : workers);
    if (!status) status = pool_start(&s->unsliced_pool, loop, UNSLICED_WORKERS, UNSLICED_WORKERS);
    if (!status) status = pool_start(&s->freeing_pool, loop, 1, 1);
    return !status ||
           fail(error, CODE_UNAVAILABLE, "cannot start the workers: %s", uv_strerror(status));
}

void service_stop(service *s) {
    stop_background(s);
    world_free(&s->world);
    pool_stop(&s->pool);
    pool_stop(&s->unsliced_pool);
    pool_stop(&s->freeing_pool);
    monitor_stop(&s->monitor);
    search_pool_free(&s->searches);
    calls_free_spares(s);
    uv_close((uv_handle_t *)&s->deadline_timer, NULL);
    uv_close((uv_handle_t *)&s->postponed, NULL);
    uv_close((uv_handle_t *)&s->bundles.turn_end, NULL);
}
