#include "base/task.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

enum { KEEP_BETWEEN_TASKS = 256 << 20 };

void nav_search_destroy(nav_search *search) {
    if (search) nav_search_reset(search, 0);
    nav_free(search);
}

void nav_search_reset(nav_search *search, size_t keep_bytes) {
    if (search->kind && search->kind->clean_up) search->kind->clean_up(search->task);
    nav_arena_reset(&search->scratch, keep_bytes / 2);
    search->reset_owner(search, keep_bytes - search->scratch.held);
    release(search->input);
    search->kind = NULL;
    search->input = NULL;
    search->state = NAV_OK;
    search->spent = search->startup_cost = 0;
    search->out_of_memory = false;
}

void *nav_task_start(nav_search *search, const task_kind *kind, const void *input) {
    retain(input); // first, since it may be the result of the task before
    nav_search_reset(search, KEEP_BETWEEN_TASKS);
    search->input = input;
    search->task = arena_take_zeroed(&search->scratch, kind->size);
    if (search->task) search->kind = kind;
    return search->task;
}

static nav_result record_result(nav_search *search, nav_result result) {
    if (search->out_of_memory || result == NAV_NO_MEMORY)
        result = nav_fail(search, NAV_NO_MEMORY, "there is not enough memory");
    return search->state = result;
}

nav_result nav_task_begun(nav_search *search, nav_result result) {
    result = record_result(search, result);
    if (result == NAV_OK) search->state = NAV_PENDING;
    return result;
}

void *nav_task_finished(const nav_search *search, const task_kind *kind) {
    (void)kind;
    assert(search->kind == kind && search->state == NAV_OK);
    return search->task;
}

nav_result nav_search_step(nav_search *search, int64_t budget) {
    if (search->state != NAV_PENDING) return search->state;
    if (__builtin_add_overflow(search->spent, budget, &search->deadline))
        search->deadline = INT64_MAX;
    int64_t startup_cost = search->startup_cost;
    search->startup_cost = 0;
    if (startup_cost && spend(search, startup_cost)) return NAV_PENDING;
    return record_result(search, search->kind->step(search, search->task));
}

nav_result nav_search_run(nav_search *search, nav_result begun) {
    TRY(begun);
    while (nav_search_step(search, INT64_MAX) == NAV_PENDING) continue;
    return search->state;
}

int64_t nav_search_spent(const nav_search *search) {
    return search->spent;
}

const char *nav_search_error(const nav_search *search) {
    return search->error;
}

nav_result nav_fail(nav_search *search, nav_result result, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(search->error, sizeof search->error, format, arguments);
    va_end(arguments);
    return result;
}

nav_result nav_blame(nav_search *search, const char *format, ...) {
    char field[64], cause[sizeof search->error];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(field, sizeof field, format, arguments);
    va_end(arguments);
    memcpy(cause, search->error, sizeof cause);
    return nav_fail(search, NAV_INVALID, "%s.%s", field, cause);
}
