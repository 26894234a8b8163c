// A small test runner. `nav-unit [FILTER [FIRST_SEED [SEEDS]]]` runs the tests whose file or name
// starts with FILTER; the seeds replace those of the seeded tests, to repeat a failure or to soak.
#pragma once

#include "nav/nav.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

// Each test starts with these new, and must leave nothing else allocated.
extern nav_memory *memory;
extern nav_search *search;

void register_test(const char *file, const char *name, void (*run)(void), int seeds);

// A seeded test runs once for each seed, with the generator below set from it.
#define SEEDED_TEST(name, seeds)                                                                   \
    static void name(void);                                                                        \
    __attribute__((constructor)) static void register_##name(void) {                               \
        register_test(__FILE__, #name, name, seeds);                                               \
    }                                                                                              \
    static void name(void)
#define TEST(name) SEEDED_TEST(name, 0)

__attribute__((noreturn, format(printf, 3, 4))) void fail_at(const char *file, int line,
                                                             const char *format, ...);
#define CHECK(condition) ((condition) ? (void)0 : fail_at(__FILE__, __LINE__, "%s", #condition))
#define CHECK_NEAR(actual, expected, tolerance)                                                    \
    check_near(__FILE__, __LINE__, #actual, actual, expected, tolerance)
#define CHECK_EQUAL(actual, expected) CHECK_NEAR((double)(actual), (double)(expected), 0)
void check_near(const char *file, int line, const char *text, double actual, double expected,
                double tolerance);

#define COUNT(array) (sizeof(array) / sizeof *(array))

uint64_t random_bits(void);
int random_between(int low, int high); // inclusive
double random_real(double low, double high);
bool one_in(int times);
#define RANDOM_OF(array) (array)[random_between(0, (int)COUNT(array) - 1)]

// Memory, grids and fields that last until the test ends.
void *scratch(size_t count, size_t size);
void *at_end(void (*release)(void *), void *object);
nav_grid *keep_grid(const nav_grid *grid);
nav_field *keep_field(nav_field *field);

// Runs the task that was begun on `search` in slices of random sizes, and checks that it succeeds.
#define FINISH(begun) finish_at(__FILE__, __LINE__, begun)
void finish_at(const char *file, int line, nav_result begun);

// Checks that a task fails with this result, and with this text in its error.
#define CHECK_FAILS(begun, result, text) check_fails(__FILE__, __LINE__, begun, result, text)
void check_fails(const char *file, int line, nav_result begun, nav_result result, const char *text);

// Replaces `search` with one of this level.
void use_simd(nav_simd level);

// Makes the `nth` allocation from now fail, counting from 1; 0 for none. Returns whether the
// failure that was set before has happened.
bool fail_allocation(long nth);
long allocation_count(void);
