// Where a recorder (record/recorder.h) sees calls go by. Without one, service->tracer is NULL.
#pragma once

#include <stdint.h>

struct call;

typedef struct call_tracer {
    // The call is about to join its queues.
    void (*admit)(struct call_tracer *, struct call *);
    // The call has its reply or its error. It still has its grid, and if it writes, its turn.
    void (*finish)(struct call_tracer *, struct call *);
} call_tracer;

// The tracer's part of a call.
typedef struct call_trace {
    struct recording *recording; // NULL if the call is not recorded
    uint64_t number;
    uint32_t part; // a batch's counts its calls so far
} call_trace;
