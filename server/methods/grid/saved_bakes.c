#include "methods/grid/saved_bakes.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/log.h"

#define PREFIX "navd.bake-"
#define NAME_FORMAT PREFIX "%016" PRIx64

static nav_bytes find_copy(void *context, uint64_t key) {
    saved_bake *copy = context;
    char path[PATH_MAX];
    saved_bake_close(copy);
    snprintf(path, sizeof path, "%s/" NAME_FORMAT, copy->folder, key);
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return copy->mapped;
    off_t size = lseek(descriptor, 0, SEEK_END);
    void *data =
        size > 0 ? mmap(NULL, (size_t)size, PROT_READ, MAP_PRIVATE, descriptor, 0) : MAP_FAILED;
    close(descriptor);
    if (data != MAP_FAILED) copy->mapped = (nav_bytes){data, (size_t)size};
    return copy->mapped;
}

void saved_bake_offer(saved_bake *copy, const char *folder, nav_bake_def *def) {
    if (!*folder) return;
    copy->folder = folder;
    def->find_saved = find_copy;
    def->context = copy;
}

void saved_bake_close(saved_bake *copy) {
    if (copy->mapped.size) munmap((void *)copy->mapped.data, copy->mapped.size);
    copy->mapped = (nav_bytes){0};
}

static bool has_copy(const char *folder, uint64_t key, nav_bytes bytes) {
    saved_bake copy = {.folder = folder};
    nav_bytes found = find_copy(&copy, key);
    bool is_equal = found.size == bytes.size && memcmp(found.data, bytes.data, bytes.size) == 0;
    saved_bake_close(&copy);
    return is_equal;
}

static bool write_all(int descriptor, nav_bytes bytes) {
    for (size_t done = 0; done < bytes.size;) {
        ssize_t written = write(descriptor, bytes.data + done, bytes.size - done);
        if (written < 0 && errno != EINTR) return false;
        if (written > 0) done += (size_t)written;
    }
    return true;
}

// A copy is replaced by a rename, since another thread may have the old one mapped.
void saved_bakes_write(const char *folder, const nav_grid *grid) {
    uint64_t key = nav_grid_saved_bake_key(grid);
    nav_bytes bytes = nav_grid_saved_bake(grid);
    if (!*folder || !key || has_copy(folder, key, bytes)) return;
    char path[PATH_MAX], unfinished[PATH_MAX];
    snprintf(path, sizeof path, "%s/" NAME_FORMAT, folder, key);
    snprintf(unfinished, sizeof unfinished, "%s/" PREFIX "new-XXXXXX", folder);
    int descriptor = mkstemp(unfinished);
    if (descriptor < 0 || !write_all(descriptor, bytes) || rename(unfinished, path) != 0) {
        log_warn("--data-dir: a deep bake is not kept, so the next start makes it again: %s",
                 strerror(errno));
        if (descriptor >= 0) unlink(unfinished);
    }
    if (descriptor >= 0) close(descriptor);
}

static bool is_listed(const char *name, const uint64_t *keys, size_t key_count) {
    uint64_t key = strtoull(name + strlen(PREFIX), NULL, 16);
    for (size_t i = 0; i < key_count; i++)
        if (keys[i] == key) return true;
    return false;
}

void saved_bakes_prune(const char *folder, const uint64_t *keys, size_t key_count, int least_age) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (const struct dirent *file; (file = readdir(listing));) {
        struct stat status;
        if (strncmp(file->d_name, PREFIX, strlen(PREFIX)) == 0 &&
            !is_listed(file->d_name, keys, key_count) &&
            fstatat(dirfd(listing), file->d_name, &status, 0) == 0 &&
            (!least_age || time(NULL) - status.st_mtime >= least_age))
            unlinkat(dirfd(listing), file->d_name, 0);
    }
    closedir(listing);
}
