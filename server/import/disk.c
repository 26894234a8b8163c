#include "import/disk.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <zlib.h>

#include "base/list.h"
#include "codec/codec.h"
#include "import/document.h"
#include "import/rows/row.h"

enum { READ_SIZE = 64 << 10, MAX_OPTION_VALUES = 1024, MAX_REFERENCES = 4 * MAX_IMPORT_FILES };

typedef struct disk_reader {
    arena *arena;
    failure *error;
    uint64_t bytes_left; // bytes that may still be read
    disk_map *map;
    map_reference **last;
    size_t reference_count;
} disk_reader;

static bool read_file(disk_reader *reader, const char *path, text *contents) {
    FILE *file = fopen(path, "rbe");
    if (!file) return fail_invalid(reader->error, "%s", strerror(errno));
    buffer read = {.memory = reader->arena->memory};
    for (char *at; read.size <= reader->bytes_left && !feof(file) && !ferror(file) &&
                   (at = buffer_reserve(&read, READ_SIZE));)
        read.size += fread(at, 1, READ_SIZE, file);
    if (ferror(file)) fail_invalid(reader->error, "%s", strerror(errno));
    fclose(file);
    if (read.size > reader->bytes_left) fail_invalid(reader->error, "it is larger than --max-body");
    reader->bytes_left -= read.size;
    *contents = (text){arena_copy(reader->arena, read.data, read.size), read.size};
    if (read.failed || !contents->data) fail_memory(reader->error);
    buffer_free(&read);
    return !reader->error->code;
}

static bool is_file(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

static ProtobufCBinaryData bytes_of(text t) {
    return (ProtobufCBinaryData){t.size, (uint8_t *)t.data};
}

// Decodes lines of name=value, by joining them into one query string.
static message *decode_lines(const decoder *d, const message_type *type, text lines) {
    buffer query = {.memory = d->arena->memory};
    while (lines.size) {
        text value = text_trim(next_line(&lines));
        if (!value.size || *value.data == '#') continue;
        text name = text_trim(text_cut(&value, '='));
        value = text_trim(value);
        buffer_append(&query, name.data, name.size);
        buffer_append_char(&query, '=');
        buffer_append(&query, value.data, value.size);
        buffer_append_char(&query, '&');
    }
    message *request = query.failed ? NULL : decode_json(d, type, (text){0});
    if (!request || !decode_query(d, request, buffer_text(&query))) fail_memory(d->error);
    buffer_free(&query);
    return request;
}

// Reads a file as UTF-8, or as the UTF-16 that Windows PowerShell writes.
static bool read_text_file(disk_reader *reader, const char *path, text *contents) {
    if (!read_file(reader, path, contents)) return false;
    importer im = {.limits.bytes = SIZE_MAX / 2, .error = reader->error};
    if (importer_open(&im, reader->arena->memory) && decode_text(&im, contents) &&
        !(contents->data = arena_string(reader->arena, *contents)))
        fail_memory(reader->error);
    importer_close(&im);
    return !reader->error->code;
}

static bool read_options(disk_reader *reader, const char *map_path) {
    char path[PATH_MAX + sizeof OPTIONS_SUFFIX];
    snprintf(path, sizeof path, "%s" OPTIONS_SUFFIX, map_path);
    text options = {"", 0};
    if (!is_file(path) || read_text_file(reader, path, &options)) {
        decoder d = {reader->arena, reader->error, .max_values = MAX_OPTION_VALUES};
        const message_type *type = &navd__v1__import_grid_request__descriptor;
        message *request =
            is_document(options) ? decode_json(&d, type, options) : decode_lines(&d, type, options);
        reader->map->request = (Navd__V1__ImportGridRequest *)request;
    }
    return !reader->error->code || failure_prefix(reader->error, "its " OPTIONS_SUFFIX " file: ");
}

static void add_reference(void *context, const char *path) {
    disk_reader *reader = context;
    if (reader->reference_count == MAX_REFERENCES) return;
    for (const map_reference *known = reader->map->references; known; known = known->next)
        if (strcmp(known->path, path) == 0) return;
    map_reference *added = arena_zeroed(reader->arena, 1, sizeof *added);
    if (!added || !(added->path = arena_string(reader->arena, text_of(path)))) {
        fail_memory(reader->error);
        return;
    }
    reader->reference_count++;
    *reader->last = added;
    reader->last = &added->next;
}

static void list_references(disk_reader *reader, const char *name, text file) {
    import_references(name, file, (import_limits){.bytes = SIZE_MAX / 2}, reader->arena->memory,
                      add_reference, reader);
}

// Images are of no use to an import, and no map should be able to have just any file sent.
static bool is_worth_sending(const char *path) {
    static const char *const extensions[] = {".tsx",  ".tsj", ".tx",    ".tj",
                                             ".json", ".xml", ".ldtkl", ".bin"};
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < COUNT_OF(extensions); i++)
        if (strcasecmp(dot, extensions[i]) == 0) return true;
    return false;
}

static bool is_material_library(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, ".mtl") == 0;
}

// A material library is not sent. It is read for the names of its textures, if it can be.
static bool list_textures(disk_reader *reader, const char *path, const char *name) {
    failure ignored = {0};
    disk_reader own = {reader->arena, &ignored, .bytes_left = reader->bytes_left};
    text contents;
    if (!read_file(&own, path, &contents)) return true;
    reader->bytes_left = own.bytes_left;
    list_references(reader, name, contents);
    return !reader->error->code;
}

static bool attach(disk_reader *reader, const char *map_path, const char *name) {
    const char *slash = *name == '/' ? NULL : strrchr(map_path, '/');
    char path[2 * PATH_MAX];
    snprintf(path, sizeof path, "%.*s%s", slash ? (int)(slash + 1 - map_path) : 0, map_path, name);
    if (is_material_library(name) && is_file(path)) return list_textures(reader, path, name);
    if (!is_worth_sending(name) || !is_file(path)) return true;
    Navd__V1__ImportGridRequest *request = reader->map->request;
    if (request->n_files == MAX_IMPORT_FILES)
        return fail_invalid(reader->error, "it refers to over %d files", MAX_IMPORT_FILES);
    text contents;
    if (!read_file(reader, path, &contents)) return failure_prefix(reader->error, "%.100s: ", name);
    Navd__V1__ImportGridRequest__File *file =
        message_create(reader->arena, &navd__v1__import_grid_request__file__descriptor);
    if (!file) return fail_memory(reader->error);
    file->name = (char *)name;
    file->data = bytes_of(contents);
    request->files[request->n_files++] = file;
    list_references(reader, name, contents);
    return !reader->error->code;
}

bool read_map_from_disk(const char *path, uint64_t max_bytes, arena *a, disk_map *map,
                        failure *error) {
    *map = (disk_map){0};
    disk_reader reader = {a, error, max_bytes, map, &map->references, 0};
    text contents;
    if (!read_file(&reader, path, &contents) || !read_options(&reader, path)) return false;
    map->request->data = bytes_of(contents);
    map->request->n_files = 0;
    map->request->files = arena_array(a, MAX_IMPORT_FILES, sizeof *map->request->files);
    if (!map->request->files) return fail_memory(error);
    list_references(&reader, "", contents);
    for (const map_reference *each = map->references; each; each = each->next)
        if (!attach(&reader, path, each->path)) return false;
    return !error->code;
}

typedef struct fingerprint {
    ProtobufCBuffer sink;
    uLong crc, adler;
} fingerprint;

static void add_to_fingerprint(ProtobufCBuffer *sink, size_t size, const uint8_t *bytes) {
    fingerprint *f = CONTAINER_OF(sink, fingerprint, sink);
    if (!size) return;
    f->crc = crc32_z(f->crc, bytes, size);
    f->adler = adler32_z(f->adler, bytes, size);
}

uint64_t map_fingerprint(const Navd__V1__ImportGridRequest *request) {
    fingerprint f = {{add_to_fingerprint}, 0, 1};
    protobuf_c_message_pack_to_buffer(&request->base, &f.sink);
    return (uint64_t)f.crc << 32 | f.adler;
}
