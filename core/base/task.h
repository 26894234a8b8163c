// A task is long work that can pause: it counts what it spends, and returns NAV_PENDING when its
// budget is used up. A `nav_search` holds the state and scratch memory of one task at a time.
#pragma once

#include "base/arena.h"
#include "base/counted.h"
#include "nav/search.h"

typedef struct {
    // Returns NAV_PENDING only after some progress. It need not report a failed allocation from
    // an arena or a view: that fails the task whatever it returns.
    nav_result (*step)(nav_search *search, void *task);
    void (*clean_up)(void *task); // may be NULL; runs when the search moves on
    size_t size;
} task_kind;

struct nav_search {
    nav_memory *memory;
    nav_simd simd;
    const task_kind *kind;
    void *task;
    const void *input; // the counted object that the task reads, such as a grid; retained
    nav_result state;
    int64_t spent, deadline; // in work units; the task pauses when they meet
    // Charged before the first step, so that a small budget starts nothing heavy.
    int64_t startup_cost;
    bool out_of_memory;
    arena scratch; // lasts as long as the task
    // Resets the larger struct that begins with this one. Up to `keep_bytes` of its memory stay.
    void (*reset_owner)(nav_search *search, size_t keep_bytes);
    char error[320];
};

// Ends the task before, and returns the zeroed state of a new one. NULL if memory runs out.
void *nav_task_start(nav_search *search, const task_kind *kind, const void *input);

// What a begin function returns: `result`, or NAV_NO_MEMORY if an allocation failed.
nav_result nav_task_begun(nav_search *search, nav_result result);

// The state of the finished task, which must be of this kind.
void *nav_task_finished(const nav_search *search, const task_kind *kind);

// Counts work, and says whether the task must now pause.
static inline bool spend(nav_search *search, int64_t units) {
    search->spent += units;
    return search->spent >= search->deadline || search->out_of_memory;
}

static inline nav_result fail_out_of_memory(nav_search *search) {
    search->out_of_memory = true;
    return NAV_NO_MEMORY;
}

// Sets the error's text and returns `result`.
__attribute__((format(printf, 3, 4))) nav_result nav_fail(nav_search *search, nav_result result,
                                                          const char *format, ...);

// Puts the name of the enclosing field before the error's text, and returns NAV_INVALID.
__attribute__((format(printf, 2, 3))) nav_result nav_blame(nav_search *search, const char *format,
                                                           ...);

#define TRY(call)                                                                                  \
    do {                                                                                           \
        nav_result tried = (call);                                                                 \
        if (tried != NAV_OK) return tried;                                                         \
    } while (0)
