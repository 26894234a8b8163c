// The reserve: as --max-memory fills, the kinds of work are refused in turn, so that rooms which
// are already there go on, and the daemon can still say what is wrong.
#pragma once

#include "rpc/call.h"

// In the order in which they are refused.
typedef enum memory_use {
    USE_NEW_RESOURCE, // starting on a grid or graph of a new name
    USE_GROWTH,       // making a grid, a graph, a bake, or a field, crowd or tree of a new name
    USE_ORDINARY,
    USE_RESERVE, // connections, deleting, describing the daemon, and the daemon's own work
} memory_use;

// How much may be in use after an allocation for this.
size_t reserve_threshold(const service *s, memory_use use);

bool reserve_has_room(const service *s, memory_use use);

// For a stage, before it starts on such work: limits the call's allocations to the threshold for
// growth. Returns false, with the call failed, if memory is already past the threshold for `use`.
bool call_may_grow(call *c, memory_use use);

// Holds a thread's allocations to what a call may have, from open to close.
typedef struct call_gate {
    nav_memory_gate gate, *outer;
    size_t most_used, most_owned;
    const atomic_bool *is_stopped; // NULL unless work should end by failing to allocate
    bool is_grid_full;
} call_gate;

// For a stage, or for gathering the request. A stage may also be making its change or telling
// others of it, so only the ordinary line holds.
void call_gate_open(call_gate *g, const call *c);
void call_gate_close(call_gate *g);

// Runs one step of a task behind its call's gate.
bool task_step_gated(task *t, int64_t budget);
