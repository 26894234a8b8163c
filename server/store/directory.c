#include "store/directory.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/text.h"

enum { DIGITS = 20, MARK_SIZE = BOOT_ID_SIZE + 1 + DIGITS };

static bool read_start(int folder, const char *file, char *into, size_t size) {
    int descriptor = openat(folder, file, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) return false;
    bool is_read = read(descriptor, into, size) == (ssize_t)size;
    close(descriptor);
    return is_read;
}

static bool make_with_parents(const char *path) {
    char part[PATH_MAX];
    for (const char *end = path; (end = strchr(end + 1, '/'));) {
        snprintf(part, sizeof part, "%.*s", (int)(end - path), path);
        mkdir(part, 0777);
    }
    return mkdir(path, 0777) == 0 || errno == EEXIST;
}

bool directory_open(directory *d, const char *path, failure *error) {
    *d = (directory){path, -1, -1, ""};
    if (make_with_parents(path)) d->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (d->descriptor < 0 || faccessat(d->descriptor, ".", W_OK, AT_EACCESS) != 0)
        return fail_invalid(error, "%s", strerror(errno));
    if (flock(d->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return fail(error, CODE_UNAVAILABLE, "another navd is using it");
    read_start(AT_FDCWD, "/proc/sys/kernel/random/boot_id", d->boot, BOOT_ID_SIZE);
    return true;
}

void directory_close(directory *d) {
    if (d->mark >= 0) close(d->mark);
    if (d->descriptor >= 0) close(d->descriptor);
}

bool directory_has(const directory *d, const char *file) {
    return faccessat(d->descriptor, file, F_OK, 0) == 0;
}

bool directory_rename(const directory *d, const char *from, const char *to, failure *error) {
    if (renameat(d->descriptor, from, d->descriptor, to) != 0)
        return fail(error, CODE_UNAVAILABLE, "%s: %s", to, strerror(errno));
    fsync(d->descriptor);
    return true;
}

uint64_t directory_read_mark(const directory *d) {
    char mark[MARK_SIZE];
    uint64_t commit;
    bool is_valid = read_start(d->descriptor, MARK_FILE, mark, sizeof mark) &&
                    text_is((text){mark, BOOT_ID_SIZE}, d->boot) &&
                    text_to_unsigned((text){mark + MARK_SIZE - DIGITS, DIGITS}, &commit);
    return is_valid ? commit : 0;
}

void directory_write_mark(directory *d, uint64_t commit) {
    char mark[MARK_SIZE + 2];
    snprintf(mark, sizeof mark, "%-*s %0*" PRIu64 "\n", BOOT_ID_SIZE, d->boot, DIGITS, commit);
    if (d->mark < 0)
        d->mark = openat(d->descriptor, MARK_FILE, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    ssize_t written = pwrite(d->mark, mark, MARK_SIZE + 1, 0);
    (void)written;
}

void directory_remove_mark(const directory *d) {
    unlinkat(d->descriptor, MARK_FILE, 0);
}
