#include "record/folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "record/format.h"

enum { DISK_BLOCK = 4096, MAX_FILES = 100000, COMPRESSION_LEVEL = 1 };

typedef struct record_file {
    table_item item;
    list link;
    uint64_t size;
    char name[];
} record_file;

static bool fail_as_errno(failure *error) {
    return fail(error, CODE_UNAVAILABLE, "%s", strerror(errno));
}

static uint64_t size_on_disk(uint64_t size) {
    return (size + DISK_BLOCK - 1) / DISK_BLOCK * DISK_BLOCK;
}

// Also makes it the most recently written file.
static void set_size(record_folder *f, record_file *file, uint64_t size) {
    f->bytes = f->bytes - size_on_disk(file->size) + size_on_disk(size);
    file->size = size;
    list_remove(&file->link);
    list_append(&f->by_age, &file->link);
}

static record_file *add_file(record_folder *f, const char *name, uint64_t size) {
    size_t name_size = strlen(name) + 1;
    if (!table_reserve(&f->files)) return NULL;
    record_file *file = nav_alloc_zeroed(f->files.memory, 1, sizeof *file + name_size);
    if (!file) return NULL;
    file->item.name = memcpy(file->name, name, name_size);
    table_add(&f->files, &file->item);
    list_init(&file->link);
    set_size(f, file, size);
    return file;
}

static void forget_file(record_folder *f, record_file *file) {
    f->bytes -= size_on_disk(file->size);
    table_remove(&f->files, &file->item);
    list_remove(&file->link);
    nav_free(file);
}

static record_file *oldest_file(const record_folder *f) {
    return CONTAINER_OF(f->by_age.next, record_file, link);
}

static bool delete_until_within_limit(record_folder *f, failure *error) {
    while (f->bytes > f->max_bytes || f->files.count > MAX_FILES) {
        record_file *oldest = oldest_file(f);
        if (unlinkat(f->descriptor, oldest->name, 0) != 0 && errno != ENOENT)
            return fail_as_errno(error);
        forget_file(f, oldest);
    }
    return true;
}

// Opening

typedef struct found_file {
    const char *name;
    uint64_t size;
    struct timespec written;
} found_file;

static int has_suffix(const struct dirent *entry) {
    const char *dot = strrchr(entry->d_name, '.');
    return dot && strcmp(dot, RECORDING_SUFFIX) == 0;
}

static int compare_ages(const void *a, const void *b) {
    struct timespec x = ((const found_file *)a)->written, y = ((const found_file *)b)->written;
    if (x.tv_sec != y.tv_sec) return x.tv_sec < y.tv_sec ? -1 : 1;
    return (x.tv_nsec > y.tv_nsec) - (x.tv_nsec < y.tv_nsec);
}

static bool add_entries(record_folder *f, struct dirent **entries, size_t entry_count) {
    found_file *found = nav_alloc_zeroed(f->files.memory, entry_count + 1, sizeof *found);
    if (!found) return false;
    size_t count = 0;
    for (size_t i = 0; i < entry_count; i++) {
        struct stat status;
        if (fstatat(f->descriptor, entries[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
            S_ISREG(status.st_mode))
            found[count++] =
                (found_file){entries[i]->d_name, (uint64_t)status.st_size, status.st_mtim};
    }
    qsort(found, count, sizeof *found, compare_ages);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) ok = add_file(f, found[i].name, found[i].size);
    nav_free(found);
    return ok;
}

static bool add_existing_files(record_folder *f, const char *path, failure *error) {
    struct dirent **entries;
    int count = scandir(path, &entries, has_suffix, NULL);
    if (count < 0) return fail_as_errno(error);
    bool ok = add_entries(f, entries, (size_t)count) || fail_memory(error);
    for (int i = 0; i < count; i++) free(entries[i]);
    free(entries);
    return ok;
}

bool record_folder_open(record_folder *f, const char *path, uint64_t max_bytes, nav_memory *memory,
                        failure *error) {
    *f = (record_folder){.descriptor = -1, .max_bytes = max_bytes, .files.memory = memory};
    list_init(&f->by_age);
    if (!(f->compressor = ZSTD_createCCtx())) return fail_memory(error);
    ZSTD_CCtx_setParameter(f->compressor, ZSTD_c_compressionLevel, COMPRESSION_LEVEL);
    ZSTD_CCtx_setParameter(f->compressor, ZSTD_c_checksumFlag, 1);
    if ((mkdir(path, 0700) != 0 && errno != EEXIST) || access(path, W_OK) != 0)
        return fail_as_errno(error);
    f->descriptor = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (f->descriptor < 0) return fail_as_errno(error);
    return add_existing_files(f, path, error) && delete_until_within_limit(f, error);
}

void record_folder_close(record_folder *f) {
    while (f->files.count) forget_file(f, oldest_file(f));
    table_free(&f->files);
    ZSTD_freeCCtx(f->compressor);
    if (f->descriptor >= 0) close(f->descriptor);
}

// Writing

static bool compress_piece(const record_folder *f, text piece, buffer *out, failure *error) {
    size_t bound = ZSTD_compressBound(piece.size);
    char *space = buffer_reserve(out, bound);
    if (!space) return fail_memory(error);
    size_t size = ZSTD_compress2(f->compressor, space, bound, piece.data, piece.size);
    if (ZSTD_isError(size)) return fail(error, CODE_INTERNAL, "%s", ZSTD_getErrorName(size));
    out->size += size;
    return true;
}

static bool append_to_file(const record_folder *f, const char *name, bool is_new, text rest,
                           failure *error) {
    int flags = O_WRONLY | O_APPEND | O_CLOEXEC | O_NOFOLLOW | (is_new ? O_CREAT | O_EXCL : 0);
    int descriptor = openat(f->descriptor, name, flags, 0600);
    if (descriptor < 0) return fail_as_errno(error);
    while (rest.size && !error->code) {
        ssize_t written = write(descriptor, rest.data, rest.size);
        if (written >= 0)
            rest = (text){rest.data + written, rest.size - (size_t)written};
        else if (errno != EINTR)
            fail_as_errno(error);
    }
    if (close(descriptor) != 0) fail_as_errno(error);
    return !error->code;
}

// Counts the bytes before they are written, so that the folder is never over its limit.
static bool make_room(record_folder *f, const char *name, bool is_new, size_t added,
                      failure *error) {
    table_item *known = table_find(&f->files, name);
    record_file *file = known ? CONTAINER_OF(known, record_file, item) : NULL;
    if (!file && !is_new)
        return fail(error, CODE_RESOURCE_EXHAUSTED,
                    "its file was deleted to make room (see --max-record)");
    uint64_t size = (file ? file->size : 0) + added;
    if (size_on_disk(size) > f->max_bytes)
        return fail(error, CODE_RESOURCE_EXHAUSTED, "its file would be larger than --max-record");
    if (!file && !(file = add_file(f, name, 0))) return fail_memory(error);
    set_size(f, file, size);
    return delete_until_within_limit(f, error);
}

bool record_folder_write(record_folder *f, const char *name, bool is_new, const text *pieces,
                         size_t count, failure *error) {
    buffer frames = {.memory = f->files.memory};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = !pieces[i].size || compress_piece(f, pieces[i], &frames, error);
    ok = ok && make_room(f, name, is_new, frames.size, error) &&
         append_to_file(f, name, is_new, buffer_text(&frames), error);
    buffer_free(&frames);
    return ok;
}
