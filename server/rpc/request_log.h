#pragma once

#include "base/log.h"
#include "rpc/call.h"

// Logs a finished call that took `took` nanoseconds. `unlogged` is how many were passed over since
// the last such line.
void log_request(log_level level, const char *what, const call *c, uint64_t took,
                 uint64_t unlogged);
