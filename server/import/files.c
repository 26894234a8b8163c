// The files of one import: taking them out of the request, and finding the one that a map names.
#include "import/document.h"

enum { MAX_PATH_SIZE = 1024, MAX_BOUNDARY_SIZE = 72 };

// Text encodings

static char *write_utf8(char *at, uint32_t point) {
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    int more = (point >= 0x80) + (point >= 0x800) + (point >= 0x10000);
    *at++ = (char)(leads[more] | point >> 6 * more);
    while (more--) *at++ = (char)(0x80 | (point >> 6 * more & 0x3f));
    return at;
}

static bool decode_utf16(importer *im, text *file, bool is_big_endian) {
    char *utf8 = importer_allocate(im, file->size / 2 + 1, 3), *at = utf8;
    if (!utf8) return false;
    const uint8_t *bytes = (const uint8_t *)file->data;
    uint32_t high = 0;
    for (size_t i = 0; i + 1 < file->size; i += 2) {
        uint32_t unit = (uint32_t)bytes[i + !is_big_endian] << 8 | bytes[i + is_big_endian];
        if (unit >> 10 == 0x36)
            high = unit & 0x3ff;
        else
            at =
                write_utf8(at, unit >> 10 == 0x37 ? 0x10000 + (high << 10) + (unit & 0x3ff) : unit);
    }
    *file = (text){utf8, (size_t)(at - utf8)};
    return true;
}

bool decode_text(importer *im, text *file) {
    if (text_skip(file, "\xff\xfe")) return decode_utf16(im, file, false);
    if (text_skip(file, "\xfe\xff")) return decode_utf16(im, file, true);
    while (text_skip(file, "\xef\xbb\xbf")) continue;
    return true;
}

// Paths

const char *resolve_path(importer *im, const char *from, const char *reference) {
    const char *slash = strrchr(from, '/');
    size_t size = slash ? (size_t)(slash + 1 - from) : 0, added = strlen(reference);
    if (size + added > MAX_PATH_SIZE) {
        fail_invalid(im->error, "the path \"%.64s\" is over %d bytes", reference, MAX_PATH_SIZE);
        return NULL;
    }
    char *path = importer_allocate(im, size + added + 2, 1);
    if (!path) return NULL;
    if (*reference == '/') size = 1;
    memcpy(path, *reference == '/' ? "/" : from, size);
    for (const char *at = reference; *at; at += *at != '\0') {
        text part = {at, strcspn(at, "/\\")};
        at += part.size;
        size_t parent = size ? size - 1 : 0;
        while (parent && path[parent - 1] != '/') parent--;
        if (text_is(part, "..") && size > 1 && strncmp(path + parent, "../", 3) != 0) {
            size = parent;
        } else if (part.size && !text_is(part, ".")) {
            memcpy(path + size, part.data, part.size);
            size += part.size;
            path[size++] = '/';
        }
    }
    path[size ? size - 1 : 0] = '\0';
    return path;
}

size_t path_match_score(const char *a, const char *b) {
    if (strcmp(a, b) == 0) return SIZE_MAX;
    size_t i = strlen(a), j = strlen(b), parts = 0;
    for (; i && j && ascii_lower(a[i - 1]) == ascii_lower(b[j - 1]); i--, j--)
        parts += a[i - 1] == '/';
    return parts + ((!i || a[i - 1] == '/') && (!j || b[j - 1] == '/'));
}

// Browsers and curl send only the last part of a file's path, so the closest name is taken.
static bool find_file(importer *im, const char *path, sent_file **found) {
    size_t best = 0, ties = 0;
    *found = NULL;
    for (size_t i = 0; i < im->file_count; i++) {
        sent_file *file = &im->files[i];
        size_t score = path_match_score(file->name, path);
        if (score == best) ties++;
        if (score <= best) continue;
        best = score;
        ties = 0;
        *found = file;
    }
    if (*found && ties)
        return fail_invalid(im->error,
                            "several of the files could be \"%.100s\"; send each under "
                            "its path from the map",
                            path);
    return importer_charge(im, im->file_count * 16);
}

bool importer_load(importer *im, const char *path, sent_file **found) {
    if (!path || !find_file(im, path, found)) return false;
    sent_file *file = *found;
    if (!file || file->document) return true;
    if (decode_text(im, &file->data)) file->document = parse_document(im, file->data);
    return file->document || failure_prefix(im->error, "%.100s: ", file->name);
}

bool fail_missing_file(importer *im, const char *path) {
    return fail_invalid(im->error,
                        "it needs the file \"%.120s\", which was not sent. --maps and the clients "
                        "look for it from the map's folder; with curl, add it after the map, as in "
                        "-F map=@MAP -F file=@FILE",
                        path);
}

static bool add_file(importer *im, const char *name, text data) {
    if (im->file_count == MAX_IMPORT_FILES)
        return fail_invalid(im->error, "files: the limit is %d", MAX_IMPORT_FILES);
    const char *path = resolve_path(im, "", name);
    if (path) im->files[im->file_count++] = (sent_file){.name = path, .data = data};
    return path != NULL;
}

// multipart/form-data

// Leaves in `rest` what is after the first `mark`, and in `before` what is before it.
static bool cut_at(text *rest, text mark, text *before) {
    const char *at = memmem(rest->data, rest->size, mark.data, mark.size);
    if (!at) return false;
    *before = (text){rest->data, (size_t)(at - rest->data)};
    *rest = (text){at + mark.size, rest->size - before->size - mark.size};
    return true;
}

// The body's first line is its boundary, so it needs no Content-Type and suits every transport.
static bool is_multipart(text body) {
    text line = text_cut(&body, '\n');
    return text_skip(&line, "--") && line.size <= MAX_BOUNDARY_SIZE && body.size > 8 &&
           strncasecmp(body.data, "content-", 8) == 0;
}

static text header_parameter(text headers, const char *key) {
    text before;
    if (!cut_at(&headers, text_of(key), &before)) return (text){"", 0};
    if (text_skip(&headers, "\"")) return text_cut(&headers, '"');
    text line = text_cut(&headers, '\r');
    return text_cut(&line, ';');
}

static bool add_part(importer *im, text headers, text data, bool is_map) {
    text name = header_parameter(headers, "filename=");
    if (!name.size) name = header_parameter(headers, "name=");
    bool is_file = memmem(headers.data, headers.size, "filename=", strlen("filename=")) ||
                   memchr(name.data, '.', name.size) ||
                   (is_map && (is_document(data) || memchr(data.data, '\n', data.size)));
    if (is_file && is_map) {
        im->file = data;
        return true;
    }
    if (!is_file)
        return fail_invalid(im->error,
                            "the form's field \"%.*s\" is not a file; options go in the URL",
                            TEXT_QUOTE(name));
    const char *copy = arena_string(&im->scratch, name);
    return copy ? add_file(im, copy, data) : importer_fail_memory(im);
}

static bool read_parts(importer *im, text rest) {
    char storage[MAX_BOUNDARY_SIZE + 4] = "\r\n";
    text first = text_trim(text_cut(&rest, '\n')), boundary = {storage, first.size + 2};
    memcpy(storage + 2, first.data, first.size);
    bool is_map = true;
    do {
        text part, headers;
        if (!cut_at(&rest, boundary, &part) || !cut_at(&part, text_of("\r\n\r\n"), &headers))
            return fail_invalid(im->error, "the multipart body is cut short");
        if (!add_part(im, headers, part, is_map)) return false;
        is_map = false;
    } while (!text_skip(&rest, "--"));
    return true;
}

static text text_of_bytes(ProtobufCBinaryData bytes) {
    return (text){bytes.len ? (const char *)bytes.data : "", bytes.len};
}

bool importer_unpack(importer *im) {
    const Navd__V1__ImportGridRequest *request = im->options;
    im->file = text_of_bytes(request->data);
    bool has_parts = is_multipart(im->file);
    if (!has_parts && !request->n_files) return true;
    if (!(im->files = importer_allocate(im, MAX_IMPORT_FILES, sizeof *im->files))) return false;
    for (size_t i = 0; i < request->n_files; i++)
        if (!add_file(im, request->files[i]->name, text_of_bytes(request->files[i]->data)))
            return false;
    return !has_parts || read_parts(im, im->file);
}
