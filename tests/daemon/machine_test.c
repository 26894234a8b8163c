// What the daemon makes of its machine, tried on made-up addresses and files. No socket is opened.
#include <ftw.h>
#include <sys/stat.h>

#include "base/cgroup.h"
#include "net/access.h"
#include "rig.h"

static bool may_listen(const settings *s, const char *host) {
    struct sockaddr_storage address;
    REQUIRE(uv_ip4_addr(host, 1, (void *)&address) == 0 ||
                uv_ip6_addr(host, 1, (void *)&address) == 0,
            "%s", host);
    return access_check_address(s, (struct sockaddr *)&address, &(failure){0});
}

static void only_loopback_needs_no_token(void) {
    static const settings plain, opted_out = {.allow_anonymous = true},
                                 with_token = {.token = {"a", 1}};
    const char *near[] = {"127.0.0.1", "127.9.9.9", "::1", "::ffff:127.0.0.1"};
    const char *far[] = {"0.0.0.0", "192.0.2.127", "::", "2001:db8::1", "::ffff:192.0.2.1"};
    for (size_t i = 0; i < COUNT_OF(near); i++) REQUIRE(may_listen(&plain, near[i]), "%s", near[i]);
    for (size_t i = 0; i < COUNT_OF(far); i++)
        REQUIRE(!may_listen(&plain, far[i]) && may_listen(&opted_out, far[i]) &&
                    may_listen(&with_token, far[i]),
                "%s", far[i]);
}

static void put(const char *root, const char *name, const char *contents) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", root, name);
    for (char *slash = path + strlen(root); (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, 0700);
    }
    FILE *file = fopen(path, "we");
    REQUIRE(file && fputs(contents, file) >= 0 && fclose(file) == 0, "%s", path);
}

static int remove_entry(const char *path, const struct stat *info, int type, struct FTW *walk) {
    (void)info, (void)type, (void)walk;
    return remove(path);
}

static void the_tightest_cgroup_counts(void) {
    char root[] = "/tmp/navd-cgroup-XXXXXX";
    REQUIRE(mkdtemp(root), "no folder");
    put(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9223372036854771712\n");
    put(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
    put(root, "sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
    REQUIRE(cgroup_memory(root) == NO_CGROUP_LIMIT && cgroup_cpus(root) == NO_CGROUP_LIMIT, "none");
    put(root, "sys/fs/cgroup/memory/memory.limit_in_bytes", "9000\n");
    put(root, "sys/fs/cgroup/cpu/cpu.cfs_quota_us", "800000\n");
    REQUIRE(cgroup_memory(root) == 9000 && cgroup_cpus(root) == 8, "version 1");

    put(root, "proc/self/cgroup", "5:cpuset:/a\n4:cpuacct,cpu:/b\n3:memory:/a/navd\n0::/\n");
    put(root, "sys/fs/cgroup/memory/a/memory.limit_in_bytes", "7000\n");
    put(root, "sys/fs/cgroup/memory/a/navd/memory.limit_in_bytes", "8000\n");
    put(root, "sys/fs/cgroup/cpu/b/cpu.cfs_quota_us", "300000\n");
    put(root, "sys/fs/cgroup/cpu/b/cpu.cfs_period_us", "100000\n");
    REQUIRE(cgroup_memory(root) == 7000 && cgroup_cpus(root) == 3, "version 1, on the host");

    put(root, "proc/self/cgroup", "1:name=other:/\n0::/games/navd\n");
    put(root, "sys/fs/cgroup/games/memory.max", "4096\n");
    put(root, "sys/fs/cgroup/games/cpu.max", "max 100000\n");
    put(root, "sys/fs/cgroup/games/navd/memory.max", "max\n");
    put(root, "sys/fs/cgroup/games/navd/cpu.max", "150000 100000\n");
    REQUIRE(cgroup_memory(root) == 4096 && cgroup_cpus(root) == 2, "version 2");
    nftw(root, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

int main(void) {
    only_loopback_needs_no_token();
    the_tightest_cgroup_counts();
    return 0;
}
