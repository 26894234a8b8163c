// navctl bench: a thread for each connection keeps a number of path queries in flight.
#include <inttypes.h>
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "navctl.h"

enum { PAIR_COUNT = 4096, DRAWS_PER_PAIR = 4096, OWN_GRID_SIDE = 64 };
// Latencies are counted in buckets that each are 1% wider than the last, from 1 ns to a day.
enum { BUCKET_COUNT = 3300 };
static const double BUCKET_GROWTH = 1.01;

typedef struct {
    Navd__V1__Place from, to;
} pair;

typedef struct {
    const invocation *in;
    pair pairs[PAIR_COUNT];
    size_t pair_count;
    atomic_bool is_over;
    _Atomic uint64_t answered, found, latencies[BUCKET_COUNT];
} load;

typedef struct {
    load *load;
    navd_client *client;
    pthread_t thread;
    size_t next_pair;
    double *sent_at; // by id, which stays at or below the depth since ids are used again
    bool has_failed;
} driver;

static double now_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int64_t draw(unsigned *seed, int64_t count) {
    return rand_r(seed) % count;
}

static bool is_open(const Navd__V1__GetCellsResponse *cells, int64_t col, int64_t row) {
    float cost = 0;
    if (col >= 0 && col < cells->cols && row >= 0 && row < cells->rows)
        memcpy(&cost, cells->cost_floats.data + (row * cells->cols + col) * 4, sizeof cost);
    return cost > 0;
}

static Navd__V1__Place place_on(const Navd__V1__GetCellsResponse *cells, int64_t col, int64_t row) {
    return navd_place(nav_place_cell(cells->col + (int32_t)col, cells->row + (int32_t)row));
}

static void draw_pairs(load *l, const Navd__V1__GetCellsResponse *cells) {
    int64_t range = (int64_t)l->in->bench.range;
    unsigned seed = 1;
    for (int i = 0; i < PAIR_COUNT * DRAWS_PER_PAIR && l->pair_count < PAIR_COUNT; i++) {
        int64_t col = draw(&seed, cells->cols), row = draw(&seed, cells->rows);
        int64_t to_col =
            range ? col - range + draw(&seed, 2 * range + 1) : draw(&seed, cells->cols);
        int64_t to_row =
            range ? row - range + draw(&seed, 2 * range + 1) : draw(&seed, cells->rows);
        if (is_open(cells, col, row) && is_open(cells, to_col, to_row))
            l->pairs[l->pair_count++] =
                (pair){place_on(cells, col, row), place_on(cells, to_col, to_row)};
    }
}

static bool choose_pairs(load *l, char *grid) {
    Navd__V1__GetCellsRequest request = NAVD__V1__GET_CELLS_REQUEST__INIT;
    request.grid = grid;
    Navd__V1__GetCellsResponse *cells = navd_call(l->in->client, "GetCells", &request.base);
    if (!cells) return false;
    draw_pairs(l, cells);
    navd_free(cells);
    return true;
}

// Open ground with pillars. Its TTL removes it if navctl is interrupted.
static bool make_grid(const invocation *in, char *name) {
    uint8_t costs[OWN_GRID_SIDE * OWN_GRID_SIDE];
    for (size_t i = 0; i < sizeof costs; i++) costs[i] = i % 8 < 6 || i / OWN_GRID_SIDE % 8 < 6;
    Navd__V1__PutGridRequest request = NAVD__V1__PUT_GRID_REQUEST__INIT;
    request.grid = name;
    request.cols = request.rows = OWN_GRID_SIDE;
    request.cost_bytes = (ProtobufCBinaryData){sizeof costs, costs};
    request.ttl_seconds = 60;
    void *grid = navd_call(in->client, "PutGrid", &request.base);
    navd_free(grid);
    return grid != NULL;
}

static void delete_grid(const invocation *in, char *name) {
    Navd__V1__DeleteGridRequest request = NAVD__V1__DELETE_GRID_REQUEST__INIT;
    request.grid = name;
    navd_free(navd_call(in->client, "DeleteGrid", &request.base));
}

static bool send_query(driver *d) {
    Navd__V1__FindPathRequest request = *(Navd__V1__FindPathRequest *)d->load->in->request;
    pair *ends = &d->load->pairs[d->next_pair++ % d->load->pair_count];
    if (!request.from) request.from = &ends->from;
    if (!request.to && !request.n_to_any && !*request.field) request.to = &ends->to;
    uint32_t id = navd_send(d->client, "FindPath", &request.base);
    d->sent_at[id] = now_seconds();
    return id != 0;
}

static void count_answer(driver *d, const navd_answer *answer) {
    double nanoseconds = fmax(1, (now_seconds() - d->sent_at[answer->id]) * 1e9);
    d->load->latencies[(int)fmin(log(nanoseconds) / log(BUCKET_GROWTH), BUCKET_COUNT - 1)]++;
    d->load->found += ((Navd__V1__Path *)answer->reply)->status == NAVD__V1__PATH__STATUS__FOUND;
    d->load->answered++;
    navd_free(answer->reply);
}

static void *drive(void *context) {
    driver *d = context;
    bool ok = true;
    for (uint64_t i = 0; ok && i < d->load->in->bench.depth; i++) ok = send_query(d);
    for (navd_answer answer; ok && navd_receive(d->client, -1, &answer);) {
        if (answer.reply) count_answer(d, &answer);
        ok = answer.reply && (d->load->is_over || send_query(d));
    }
    d->has_failed = !ok;
    d->load->is_over = true;
    return NULL;
}

static bool start_driver(driver *d, load *l, size_t number) {
    *d = (driver){.load = l, .next_pair = number * 997};
    d->sent_at = arena_array(l->in->decoder.arena, l->in->bench.depth + 1, sizeof *d->sent_at);
    d->client = d->sent_at ? navd_client_create(&l->in->connection) : NULL;
    if (d->client && pthread_create(&d->thread, NULL, drive, d) == 0) return true;
    navd_client_destroy(d->client);
    return false;
}

static void show_progress(load *l) {
    uint64_t before = 0, seconds = l->in->bench.seconds;
    for (uint64_t second = 1; second <= seconds && !l->is_over; second++) {
        sleep(1);
        uint64_t answered = l->answered;
        fprintf(stderr, "%" PRIu64 "/%" PRIu64 " s: %" PRIu64 " paths/s%s", second, seconds,
                answered - before, isatty(STDERR_FILENO) && second < seconds ? "   \r" : "\n");
        before = answered;
    }
}

// In microseconds.
static double percentile(const load *l, double share) {
    int bucket = 0;
    for (double left = share * (double)l->answered; bucket < BUCKET_COUNT - 1; bucket++)
        if ((left -= (double)l->latencies[bucket]) <= 0) break;
    return pow(BUCKET_GROWTH, bucket + 0.5) / 1e3;
}

static void print_result(const load *l, double seconds) {
    printf(l->in->as_json ? "{\"paths\":%" PRIu64 ",\"found\":%" PRIu64
                            ",\"seconds\":%.3f,\"perSecond\":%.0f,"
                            "\"latencyUs\":{\"p50\":%.1f,\"p95\":%.1f,\"p99\":%.1f,\"max\":%.1f}}\n"
                          : "%" PRIu64 " paths (%" PRIu64 " found) in %.1f s: %.0f a second\n"
                            "latency in us: p50 %.1f, p95 %.1f, p99 %.1f, max %.1f\n",
           (uint64_t)l->answered, (uint64_t)l->found, seconds, (double)l->answered / seconds,
           percentile(l, 0.5), percentile(l, 0.95), percentile(l, 0.99), percentile(l, 1));
}

static int apply_load(load *l) {
    const invocation *in = l->in;
    driver *drivers = arena_array(in->decoder.arena, in->bench.connections, sizeof *drivers);
    double start = now_seconds();
    size_t count = 0;
    while (drivers && count < in->bench.connections && start_driver(&drivers[count], l, count))
        count++;
    int status = EXIT_OK;
    if (count < in->bench.connections)
        status =
            report_error(in, EXIT_FAILED, "resource_exhausted", "cannot start that many threads");
    else
        show_progress(l);
    l->is_over = true;
    for (size_t i = 0; i < count; i++) {
        pthread_join(drivers[i].thread, NULL);
        if (drivers[i].has_failed && !status) status = report_client_error(in, drivers[i].client);
        navd_client_destroy(drivers[i].client);
    }
    if (status == EXIT_OK) print_result(l, now_seconds() - start);
    return status;
}

static int bench_grid(invocation *in, char *grid) {
    load *l = arena_zeroed(in->decoder.arena, 1, sizeof *l);
    if (!l) return report_error(in, EXIT_FAILED, "resource_exhausted", "out of memory");
    l->in = in;
    if (!choose_pairs(l, grid)) return report_client_error(in, in->client);
    if (!l->pair_count)
        return report_error(in, EXIT_FAILED, "invalid_argument", "%s has too few open cells", grid);
    return apply_load(l);
}

int run_bench(invocation *in) {
    if (!in->bench.seconds) in->bench.seconds = 5;
    if (!in->bench.connections) in->bench.connections = 1;
    if (!in->bench.depth) in->bench.depth = 16;
    Navd__V1__FindPathRequest *request = (void *)in->request;
    if (in->argument_count) request->grid = in->arguments[0];
    if (*request->grid) return bench_grid(in, request->grid);

    char name[64];
    snprintf(name, sizeof name, "navctl-bench-%d-%.0f", getpid(), now_seconds() * 1e6);
    if (!make_grid(in, name)) return report_client_error(in, in->client);
    request->grid = name;
    int status = bench_grid(in, name);
    request->grid = NULL;
    delete_grid(in, name);
    return status;
}
