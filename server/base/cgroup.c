#include "base/cgroup.h"

#include <stdio.h>

#include "base/text.h"

enum { LINE_SIZE = 1024 };

// Returns the first line of a file that starts with `prefix`, without either end, or nothing.
static text read_line(const char *folder, const char *name, const char *prefix, char *line) {
    char path[3 * LINE_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    text found = {"", 0};
    while (file && !found.size && fgets(line, LINE_SIZE, file)) {
        text rest = text_of(line);
        if (text_skip(&rest, prefix)) found = text_cut(&rest, '\n');
    }
    if (file) fclose(file);
    return found;
}

// No limit is written as "max", as -1, or as nearly 2^63.
static uint64_t limit_of(text t) {
    uint64_t limit;
    return text_to_unsigned(t, &limit) && limit && !(limit >> 62) ? limit : NO_CGROUP_LIMIT;
}

static uint64_t read_limit(const char *folder, const char *name) {
    char line[LINE_SIZE];
    return limit_of(read_line(folder, name, "", line));
}

static uint64_t cpus_of(uint64_t quota, uint64_t period) {
    if (quota == NO_CGROUP_LIMIT || period == NO_CGROUP_LIMIT) return NO_CGROUP_LIMIT;
    return (quota + period - 1) / period;
}

static uint64_t read_cpus(const char *group) {
    char line[LINE_SIZE];
    text period = read_line(group, "cpu.max", "", line), quota = text_cut(&period, ' ');
    if (quota.size) return cpus_of(limit_of(quota), limit_of(period));
    return cpus_of(read_limit(group, "cpu/cpu.cfs_quota_us"),
                   read_limit(group, "cpu/cpu.cfs_period_us"));
}

static uint64_t read_memory(const char *group) {
    uint64_t limit = read_limit(group, "memory.max");
    return limit != NO_CGROUP_LIMIT ? limit : read_limit(group, "memory/memory.limit_in_bytes");
}

// The process's own group and each one above it may set a limit.
static uint64_t tightest(const char *root, uint64_t (*read)(const char *group)) {
    char line[LINE_SIZE], group[2 * LINE_SIZE];
    text own = read_line(root, "proc/self/cgroup", "0::", line);
    uint64_t least = NO_CGROUP_LIMIT;
    for (size_t size = 0; size <= own.size; size++) {
        if (size < own.size && own.data[size] != '/') continue;
        snprintf(group, sizeof group, "%s/sys/fs/cgroup%.*s", root, (int)size, own.data);
        uint64_t limit = read(group);
        if (limit < least) least = limit;
    }
    return least;
}

uint64_t cgroup_cpus(const char *root) {
    return tightest(root, read_cpus);
}

uint64_t cgroup_memory(const char *root) {
    return tightest(root, read_memory);
}
