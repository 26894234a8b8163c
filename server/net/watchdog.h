// Closes connections that are idle or stalled. One timer looks at them all a few times in each
// limit, so a request pays nothing for it.
#pragma once

#include "net/server.h"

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
