#pragma once

#include <stddef.h>

// How many CPUs the process may use: its affinity, cut down by any cgroup quota. At least 1.
size_t usable_cpus(void);
