// Closes connections that are idle or stalled. One timer looks at them all a few times in each
// limit, so a request pays nothing for it.
#pragma once

#include "net/server.h"

typedef enum activity { BUSY, IDLE, SENDING_REQUEST, READING_REPLIES, LISTENING } activity;

// What a client was doing at the last look.
typedef struct sighting {
    activity doing;
    uint64_t progress;
    uint64_t unchanged_ms;
} sighting;

void watchdog_start(server *s);
