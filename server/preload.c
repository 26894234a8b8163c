// --maps: a client inside the daemon, which makes ordinary ImportGrid calls.
#include "preload.h"

#include <dirent.h>
#include <errno.h>
#include <navd/v1/nav.pb-c.h>
#include <stdlib.h>

#include "api/call.h"
#include "base/log.h"
#include "import/import.h"

enum { READ_SIZE = 64 << 10 };

static bool read_file(const char *path, uint64_t most, buffer *contents, failure *error) {
    FILE *file = fopen(path, "rbe");
    if (!file) return fail_invalid(error, "%s", strerror(errno));
    for (char *room; contents->size <= most && !feof(file) && !ferror(file) &&
                     (room = buffer_reserve(contents, READ_SIZE));)
        contents->size += fread(room, 1, READ_SIZE, file);
    if (ferror(file)) fail_invalid(error, "%s", strerror(errno));
    fclose(file);
    if (contents->size > most) fail_invalid(error, "it is larger than --max-body");
    if (contents->failed) fail_memory(error);
    return !error->code;
}

static void prepare_import(call *c, const char *path, text name) {
    c->method = method_find(text_of("ImportGrid"));
    Navd__V1__ImportGridRequest *request = message_create(&c->arena, c->method->request_type);
    c->request = request;
    if (!request || !(request->grid = arena_string(&c->arena, name)))
        fail_memory(&c->error);
    else if (read_file(path, c->service->settings->max_body, &c->received, &c->error))
        request->data = (ProtobufCBinaryData){c->received.size, (uint8_t *)c->received.data};
}

static void on_imported(session *s, call *c) {
    (void)s;
    *(bool *)c->envelope = true;
}

static bool load_map(session *s, const char *path, text name, failure *error) {
    call *c = call_create(s, sizeof(bool));
    if (!c) return fail_memory(error);
    prepare_import(c, path, name);
    call_submit(c, 0);
    while (!*(bool *)c->envelope) uv_run(s->service->loop, UV_RUN_ONCE);
    *error = c->error;
    const Navd__V1__Grid *grid = c->reply;
    if (!error->code) log_info("loaded the grid %s, %u by %u", grid->name, grid->cols, grid->rows);
    call_destroy(c);
    return !error->code || failure_prefix(error, "%s: ", path);
}

static int is_map_file(const struct dirent *entry) {
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && entry->d_type != DT_DIR && dot &&
           is_map_extension(text_of(dot + 1));
}

bool preload_maps(service *s, const char *directory, failure *error) {
    struct dirent **entries;
    int count = scandir(directory, &entries, is_map_file, alphasort);
    if (count < 0) return fail_invalid(error, "--maps: %s: %s", directory, strerror(errno));
    if (count == 0) log_info("there are no map files in %s", directory);
    session loader;
    session_init(&loader, s, on_imported);
    for (int i = 0; i < count; i++) {
        const char *file = entries[i]->d_name;
        char path[PATH_MAX + sizeof entries[i]->d_name];
        snprintf(path, sizeof path, "%s/%s", directory, file);
        if (!error->code)
            load_map(&loader, path, (text){file, (size_t)(strrchr(file, '.') - file)}, error);
        free(entries[i]);
    }
    free(entries);
    return !error->code;
}
