// libuv's own count ignores cgroup quotas before version 1.49.
#include "pool/cpus.h"

#include <stdio.h>
#include <uv.h>

#include "base/text.h"

enum { LINE_SIZE = 1024 };

// Returns the first line of a file that starts with `prefix`, without either end, or nothing.
static text read_line(const char *path, const char *prefix, char *line) {
    FILE *file = fopen(path, "re");
    text found = {"", 0};
    while (file && !found.size && fgets(line, LINE_SIZE, file)) {
        text rest = text_of(line);
        if (text_skip(&rest, prefix)) found = text_cut(&rest, '\n');
    }
    if (file) fclose(file);
    return found;
}

// A quota that is not a number ("max", "-1") is no quota.
static size_t apply_quota(size_t cpus, text quota_text, text period_text) {
    uint64_t quota, period;
    if (!text_to_unsigned(quota_text, &quota) || !text_to_unsigned(period_text, &period) ||
        !quota || !period)
        return cpus;
    uint64_t allowed = (quota + period - 1) / period;
    return allowed < cpus ? (size_t)allowed : cpus;
}

static size_t apply_cgroup_v1(size_t cpus) {
    char quota[LINE_SIZE], period[LINE_SIZE];
    return apply_quota(cpus, read_line("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", "", quota),
                       read_line("/sys/fs/cgroup/cpu/cpu.cfs_period_us", "", period));
}

// The process's own group and each one above it may set a quota.
static size_t apply_cgroup_v2(size_t cpus) {
    char own[LINE_SIZE], line[LINE_SIZE], path[LINE_SIZE + 32];
    text group = read_line("/proc/self/cgroup", "0::", own);
    for (size_t size = 0; size <= group.size; size++) {
        if (size < group.size && group.data[size] != '/') continue;
        snprintf(path, sizeof path, "/sys/fs/cgroup%.*s/cpu.max", (int)size, group.data);
        text period = read_line(path, "", line), quota = text_cut(&period, ' ');
        cpus = apply_quota(cpus, quota, period);
    }
    return cpus;
}

size_t usable_cpus(void) {
    return apply_cgroup_v2(apply_cgroup_v1(uv_available_parallelism()));
}
