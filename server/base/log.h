// The daemon's log, on stderr. Any thread may write to it.
#pragma once

#include "base/failure.h"

void log_info(const char *format, ...) PRINTF_LIKE(1);
void log_error(const char *format, ...) PRINTF_LIKE(1);
