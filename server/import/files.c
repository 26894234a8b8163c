// The files of one import: taking them out of the request, and finding the one that a map names.
#include "import/document.h"

enum { MAX_PATH_SIZE = 1024 };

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
bool importer_find(importer *im, const char *path, sent_file **found) {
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
    if (!path || !importer_find(im, path, found)) return false;
    sent_file *file = *found;
    if (!file || file->document) return true;
    if (read_text(im, &file->data, &file->document) && !file->document)
        fail_invalid(im->error, "it is neither XML nor JSON");
    return file->document || failure_prefix(im->error, "%.100s: ", file->name);
}

bool fail_missing_file(importer *im, const char *path) {
    return fail_invalid(im->error,
                        "it needs the file \"%.120s\", which was not sent. --maps and the clients "
                        "look for it from the map's folder; with curl, add it after the map, as in "
                        "-F map=@MAP -F file=@FILE",
                        path);
}

bool importer_add_file(importer *im, const char *name, text data) {
    if (im->file_count == MAX_IMPORT_FILES)
        return fail_invalid(im->error, "files: the limit is %d", MAX_IMPORT_FILES);
    if (!im->files && !(im->files = importer_allocate(im, MAX_IMPORT_FILES, sizeof *im->files)))
        return false;
    const char *path = resolve_path(im, "", name);
    if (path) im->files[im->file_count++] = (sent_file){.name = path, .data = data};
    return path != NULL;
}

static text text_of_bytes(ProtobufCBinaryData bytes) {
    return (text){bytes.len ? (const char *)bytes.data : "", bytes.len};
}

bool importer_unpack(importer *im) {
    const Navd__V1__ImportGridRequest *request = im->options;
    im->file = text_of_bytes(request->data);
    for (size_t i = 0; i < request->n_files; i++)
        if (!importer_add_file(im, request->files[i]->name, text_of_bytes(request->files[i]->data)))
            return false;
    return unpack_form(im);
}
