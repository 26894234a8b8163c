// Closes connections that are idle or stalled. One timer looks at them all a few times in each
// limit, so a request pays nothing for it.
#pragma once

#include "net/server.h"
#include "rpc/call.h"

// So many bytes of a request count as progress. Fewer do not.
enum { PROGRESS_BYTES = 64 << 10 };

typedef enum activity_kind {
    BUSY,
    IDLE,
    SENDING_REQUEST,
    READING_REPLIES,
    LISTENING
} activity_kind;

// What a client was doing at the last check.
typedef struct activity_sample {
    activity_kind activity;
    uint64_t progress;
    uint64_t unchanged_ms;
} activity_sample;

void watchdog_start(server *s);

// Replaces any failure of a request that has stalled on its way in.
void watchdog_fail_slow_request(call *request);
