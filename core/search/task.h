// The inside of a search, as tasks see it.
#pragma once

#include "base/arena.h"
#include "body/view.h"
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
    const nav_grid *grid;
    nav_result state;
    int64_t spent, deadline;
    int64_t toll; // charged before the first step, so that a small budget starts nothing heavy
    bool starved;
    arena scratch; // lasts as long as the task
    view view;
    char error[320];
};

// Ends the task before, and returns the zeroed state of a new one. NULL if memory runs out.
void *nav_task_start(nav_search *search, const task_kind *kind, const nav_grid *grid);

// What a begin function returns: `result`, or NAV_NO_MEMORY if an allocation failed.
nav_result nav_task_begun(nav_search *search, nav_result result);

// The state of the finished task, which must be of this kind.
void *nav_task_finished(const nav_search *search, const task_kind *kind);

// Counts work, and says whether the task must now pause.
static inline bool spend(nav_search *search, int64_t units) {
    search->spent += units;
    return search->spent >= search->deadline || search->starved;
}

static inline nav_result starve(nav_search *search) {
    search->starved = true;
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
