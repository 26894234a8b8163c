#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "import/disk.h"
#include "navctl.h"

enum { READ_SIZE = 1 << 20 };

static bool fail_file(const invocation *in, const char *verb, const char *path) {
    return fail_invalid(in->decoder.error, "cannot %s %s: %s", verb, path, strerror(errno));
}

static bool read_stream(const invocation *in, FILE *stream, ProtobufCBinaryData *file) {
    buffer contents = {.memory = in->decoder.arena->memory};
    for (char *space; !feof(stream) && !ferror(stream) && contents.size <= INT32_MAX;) {
        if (!(space = buffer_reserve(&contents, READ_SIZE))) break;
        contents.size += fread(space, 1, READ_SIZE, stream);
    }
    if (contents.size > INT32_MAX) errno = EFBIG;
    file->len = contents.size;
    file->data = feof(stream) ? arena_copy(in->decoder.arena, contents.data, contents.size) : NULL;
    buffer_free(&contents);
    return file->data != NULL;
}

bool read_whole_file(const invocation *in, const char *path, ProtobufCBinaryData *file) {
    FILE *stream = strcmp(path, "-") == 0 ? stdin : fopen(path, "rb");
    bool ok = (stream && read_stream(in, stream, file)) || fail_file(in, "read", path);
    if (stream && stream != stdin) fclose(stream);
    return ok;
}

static void fill_unset(message *m, const message *defaults) {
    for (size_t i = 0; i < m->descriptor->n_fields; i++) {
        const message_field *field = &m->descriptor->fields[i];
        if (field_is_set(m, field) || !field_is_set(defaults, field)) continue;
        size_t size = field_is_repeated(field) ? sizeof(void *) : field_value_size(field);
        memcpy(field_storage(m, field), field_storage(defaults, field), size);
        if (field_is_repeated(field)) *field_count(m, field) = *field_count(defaults, field);
        if (field_oneof_case(m, field)) *field_oneof_case(m, field) = field->id;
    }
}

bool read_map_files(invocation *in, const char *path) {
    if (strcmp(path, "-") == 0)
        return read_whole_file(in, path, &((Navd__V1__ImportGridRequest *)in->request)->data);
    disk_map map;
    if (!read_map_from_disk(path, INT32_MAX, in->decoder.arena, &map, in->decoder.error))
        return failure_prefix(in->decoder.error, "cannot read %s: ", path);
    fill_unset(in->request, &map.request->base);
    return true;
}

static bool write_to(const char *path, const char *mode, ProtobufCBinaryData file) {
    FILE *stream = fopen(path, mode);
    if (!stream) return false;
    bool ok = fwrite(file.data, 1, file.len, stream) == file.len && fflush(stream) == 0 &&
              (fsync(fileno(stream)) == 0 || errno == EINVAL);
    return fclose(stream) == 0 && ok;
}

// A regular file is replaced in one step, so that a failure leaves the earlier one whole.
bool write_whole_file(const invocation *in, const char *path, ProtobufCBinaryData file) {
    if (strcmp(path, "-") == 0)
        return fwrite(file.data, 1, file.len, stdout) == file.len || fail_file(in, "write", path);
    struct stat old;
    bool exists = lstat(path, &old) == 0;
    if (exists && !S_ISREG(old.st_mode))
        return write_to(path, "wb", file) || fail_file(in, "write", path);
    if (exists) umask(~old.st_mode & ACCESSPERMS); // so that the new file has the same permissions
    char *temporary;
    if (asprintf(&temporary, "%s.%d.part", path, getpid()) < 0)
        return fail_memory(in->decoder.error);
    bool ok = (write_to(temporary, "wbx", file) && rename(temporary, path) == 0) ||
              fail_file(in, "write", path);
    if (!ok) unlink(temporary);
    free(temporary);
    return ok;
}
