// The limits that cgroups, of version 1 or 2, put on this process. libuv's own counts miss some of
// them. `root` is "", or a folder that stands for the root of the file system.
#pragma once

#include <stdint.h>

#define NO_CGROUP_LIMIT UINT64_MAX

// Rounded up to whole CPUs.
uint64_t cgroup_cpus(const char *root);
uint64_t cgroup_memory(const char *root);
