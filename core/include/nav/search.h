// The working memory of one task at a time, and the way to run a task in slices.
//
// Everything that can take long is a task: `nav_X_begin` checks its input and does little else,
// `nav_search_step` works on it under a budget, and `nav_X_result` reads the answer.
//
// - A task copies the struct that it is given and retains the grid. What the struct points to
//   must stay valid until the task has finished.
// - A result points into the search, and is valid until the search's next task or reset.
// - One thread at a time may use a search. A paused task may go on in another thread.
// - How a task is sliced never changes its answer.
#pragma once

#include "nav/memory.h"

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum {
    NAV_OK,
    NAV_PENDING,   // the budget ran out: step again
    NAV_INVALID,   // bad input
    NAV_CONFLICT,  // the grid is not at the revision that was asked for
    NAV_LIMIT,     // the grid would hold too many obstacles, targets, links or profiles
    NAV_NO_MEMORY, // an allocation failed
    NAV_NOT_FOUND, // the grid has no such profile
} nav_result;

// Every level gives the same answers.
typedef enum {
    NAV_SIMD_AUTO,
    NAV_SIMD_SCALAR,
    NAV_SIMD_AVX2,
    NAV_SIMD_AVX512,
    NAV_SIMD_NEON,
} nav_simd;

// The level that NAV_SIMD_AUTO means on this CPU.
nav_simd nav_simd_best(void);
bool nav_simd_supported(nav_simd level);
// "auto", "scalar", "avx2", "avx512" or "neon".
const char *nav_simd_name(nav_simd level);

typedef struct nav_search nav_search;

// NULL if memory runs out or the CPU lacks `simd`. Grids and fields that its tasks make are
// allocated from `memory` too.
nav_search *nav_search_create(nav_memory *memory, nav_simd simd);
void nav_search_destroy(nav_search *search);

// Works until the task ends or about `budget` units are spent; a unit is roughly a nanosecond,
// but is counted, not timed. Every call makes progress. After an error, the task is over.
nav_result nav_search_step(nav_search *search, int64_t budget);

// Runs a task to its end. It passes on a failed begin:
//     nav_search_run(search, nav_flood_begin(search, grid, &query))
nav_result nav_search_run(nav_search *search, nav_result begun);

// The units that the current task has spent so far.
int64_t nav_search_spent(const nav_search *search);

// Why the last call failed. It names the field as the daemon's API does, the value and what is
// allowed.
const char *nav_search_error(const nav_search *search);

// Abandons the task and lets go of its grid and result. Up to `keep_bytes` of working memory stay
// for the next task.
void nav_search_reset(nav_search *search, size_t keep_bytes);

#ifdef __cplusplus
}
#endif
