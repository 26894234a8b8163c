#include "check.h"

#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>

typedef struct {
    const char *file, *name;
    void (*run)(void);
    int seeds;
} test;

typedef struct cleanup {
    void (*release)(void *);
    void *object;
    struct cleanup *next;
} cleanup;

nav_memory *memory;
nav_search *search;

static test tests[1024];
static int test_count;
static const test *current;
static int current_seed;
static uint64_t generator, slicer;
static cleanup *cleanups;
static atomic_long allocations, doomed;

void register_test(const char *file, const char *name, void (*run)(void), int seeds) {
    const char *slash = strrchr(file, '/');
    tests[test_count++] = (test){slash ? slash + 1 : file, name, run, seeds};
}

void fail_at(const char *file, int line, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    printf("FAILED %s with seed %d\n%s:%d: ", current->name, current_seed, file, line);
    vprintf(format, arguments);
    va_end(arguments);
    printf("\n");
    fflush(stdout);
    _Exit(1);
}

void check_near(const char *file, int line, const char *text, double actual, double expected,
                double tolerance) {
    if (actual != expected && !(fabs(actual - expected) <= tolerance && isfinite(expected)))
        fail_at(file, line, "%s is %.17g, not %.17g", text, actual, expected);
}

static uint64_t next_bits(uint64_t *state) {
    uint64_t value = *state += 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

uint64_t random_bits(void) {
    return next_bits(&generator);
}

int random_between(int low, int high) {
    return low + (int)(random_bits() % (uint64_t)(high - low + 1));
}

double random_real(double low, double high) {
    return low + (high - low) * (double)(random_bits() >> 11) * 0x1p-53;
}

bool one_in(int times) {
    return random_between(1, times) == 1;
}

void *at_end(void (*release)(void *), void *object) {
    cleanup *added = malloc(sizeof *added);
    CHECK(added && object);
    *added = (cleanup){release, object, cleanups};
    cleanups = added;
    return object;
}

void *scratch(size_t count, size_t size) {
    return at_end(free, calloc(count + 1, size));
}

static void release_grid(void *grid) {
    nav_grid_release(grid);
}

static void release_field(void *field) {
    nav_field_release(field);
}

nav_grid *keep_grid(const nav_grid *grid) {
    return at_end(release_grid, (void *)grid);
}

nav_field *keep_field(nav_field *field) {
    return at_end(release_field, field);
}

void finish_at(const char *file, int line, nav_result begun) {
    static const int64_t budgets[] = {0, 300, 20000, INT64_MAX};
    int64_t budget = budgets[next_bits(&slicer) % COUNT(budgets)];
    nav_result result = begun == NAV_OK ? NAV_PENDING : begun;
    while (result == NAV_PENDING) result = nav_search_step(search, budget);
    if (result != NAV_OK) fail_at(file, line, "%s", nav_search_error(search));
}

void check_fails(const char *file, int line, nav_result begun, nav_result result,
                 const char *text) {
    nav_result actual = nav_search_run(search, begun);
    if (actual != result || !strstr(nav_search_error(search), text))
        fail_at(file, line, "result %d, \"%s\"; expected %d, \"%s\"", actual,
                nav_search_error(search), result, text);
}

void use_simd(nav_simd level) {
    nav_search_destroy(search);
    search = nav_search_create(memory, level);
    CHECK(search);
}

static void *allocate(void *context, size_t size) {
    (void)context;
    return ++allocations == doomed ? NULL : malloc(size);
}

bool fail_allocation(long nth) {
    bool happened = doomed && allocations >= doomed;
    doomed = nth ? allocations + nth : 0;
    return happened;
}

long allocation_count(void) {
    return allocations;
}

// Seeded tests take turns at the SIMD levels that this CPU has.
static nav_simd level_for(int seed) {
    nav_simd level = (nav_simd)(seed % (NAV_SIMD_NEON + 1));
    return nav_simd_supported(level) ? level : NAV_SIMD_AUTO;
}

static void run_once(int seed) {
    current_seed = seed;
    generator = slicer = (uint64_t)seed << 32;
    memory = nav_memory_create(&(nav_memory_def){.allocate = allocate});
    search = NULL;
    use_simd(level_for(seed));
    current->run();
    nav_search_destroy(search);
    for (cleanup *next; cleanups; cleanups = next) {
        next = cleanups->next;
        cleanups->release(cleanups->object);
        free(cleanups);
    }
    CHECK_EQUAL(nav_memory_used(memory), 0);
    nav_memory_destroy(memory);
}

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

int main(int argc, char **argv) {
    const char *filter = argc > 1 ? argv[1] : "";
    int first = argc > 2 ? atoi(argv[2]) : 0, seeds = argc > 3 ? atoi(argv[3]) : argc > 2,
        passed = 0;
    for (current = tests; current < tests + test_count; current++) {
        if (!starts_with(current->file, filter) && !starts_with(current->name, filter)) continue;
        int runs = !current->seeds ? 1 : seeds ? seeds : current->seeds;
        for (int i = 0; i < runs; i++) run_once(first + i);
        printf("ok %s\n", current->name);
        passed++;
    }
    printf("%d passed, 0 failed\n", passed);
    return passed ? 0 : 1;
}
