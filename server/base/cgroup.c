#include "base/cgroup.h"

#include <stdio.h>

#include "base/text.h"

enum { LINE_SIZE = 1024 };

// Returns the first line of a file, without its end, or nothing.
static text read_line(const char *folder, const char *name, char *line) {
    char path[3 * LINE_SIZE];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    text all = text_of(file && fgets(line, LINE_SIZE, file) ? line : "");
    if (file) fclose(file);
    return text_cut(&all, '\n');
}

// No limit is written as "max", as -1, or as nearly 2^63.
static uint64_t limit_of(text t) {
    uint64_t limit;
    return text_to_unsigned(t, &limit) && limit && !(limit >> 62) ? limit : NO_CGROUP_LIMIT;
}

static uint64_t read_limit(const char *folder, const char *name) {
    char line[LINE_SIZE];
    return limit_of(read_line(folder, name, line));
}

static uint64_t cpus_of(uint64_t quota, uint64_t period) {
    if (quota == NO_CGROUP_LIMIT || period == NO_CGROUP_LIMIT) return NO_CGROUP_LIMIT;
    return (quota + period - 1) / period;
}

static uint64_t read_cpus_v2(const char *group) {
    char line[LINE_SIZE];
    text period = read_line(group, "cpu.max", line), quota = text_cut(&period, ' ');
    return cpus_of(limit_of(quota), limit_of(period));
}

static uint64_t read_cpus_v1(const char *group) {
    return cpus_of(read_limit(group, "cpu.cfs_quota_us"), read_limit(group, "cpu.cfs_period_us"));
}

static uint64_t read_memory_v2(const char *group) {
    return read_limit(group, "memory.max");
}

static uint64_t read_memory_v1(const char *group) {
    return read_limit(group, "memory.limit_in_bytes");
}

// Each line of the file is NUMBER:CONTROLLERS:PATH. Version 2 has one line, with no controllers.
static text find_own_group(const char *root, const char *controller, char *line) {
    char path[2 * LINE_SIZE];
    snprintf(path, sizeof path, "%s/proc/self/cgroup", root);
    FILE *file = fopen(path, "re");
    text found = {"", 0};
    while (file && !found.size && fgets(line, LINE_SIZE, file)) {
        text rest = text_of(line);
        text_cut(&rest, ':');
        text controllers = text_cut(&rest, ':');
        do {
            if (text_is(text_cut(&controllers, ','), controller)) found = text_cut(&rest, '\n');
        } while (controllers.size && !found.size);
    }
    if (file) fclose(file);
    return found;
}

static uint64_t lower(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

// The process's own group and each one above it may set a limit. `controller` is "" for version 2.
static uint64_t tightest(const char *root, const char *controller,
                         uint64_t (*read)(const char *group)) {
    char line[LINE_SIZE], group[2 * LINE_SIZE];
    text own = find_own_group(root, controller, line);
    uint64_t least = NO_CGROUP_LIMIT;
    for (size_t size = 0; size <= own.size; size++) {
        if (size < own.size && own.data[size] != '/') continue;
        snprintf(group, sizeof group, "%s/sys/fs/cgroup/%s%.*s", root, controller, (int)size,
                 own.data);
        least = lower(least, read(group));
    }
    return least;
}

uint64_t cgroup_cpus(const char *root) {
    return lower(tightest(root, "", read_cpus_v2), tightest(root, "cpu", read_cpus_v1));
}

uint64_t cgroup_memory(const char *root) {
    return lower(tightest(root, "", read_memory_v2), tightest(root, "memory", read_memory_v1));
}
