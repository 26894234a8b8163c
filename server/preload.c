// --maps: a client inside the daemon, which makes ordinary ImportGrid calls.
#include "preload.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "base/log.h"
#include "convert/convert.h"
#include "import/disk.h"
#include "rpc/call.h"
#include "store/store.h"

typedef struct folder {
    const char *path;
    struct dirent **entries;
    size_t count;
    bool *is_part;      // for each entry: it belongs to another map, as a tileset or its image does
    const char **grids; // for each entry: the grid made of it, or NULL
    arena arena;
    session loader;
    failure *error;
} folder;

static bool read_entry(folder *f, size_t index, arena *a, disk_map *map, failure *error) {
    char path[PATH_MAX + sizeof f->entries[index]->d_name];
    snprintf(path, sizeof path, "%s/%s", f->path, f->entries[index]->d_name);
    return read_map_from_disk(path, f->loader.service->settings->max_body, a, map, error);
}

// What cannot be read now is reported when its turn comes, if it does.
static void mark_parts(folder *f, size_t index) {
    arena scratch;
    arena_init(&scratch, f->arena.memory, NULL, 0);
    disk_map map;
    read_entry(f, index, &scratch, &map, &(failure){0});
    for (const map_reference *each = map.references; each; each = each->next)
        for (size_t i = 0; i < f->count; i++)
            f->is_part[i] |= i != index && strcmp(f->entries[i]->d_name, each->path) == 0;
    arena_free(&scratch);
}

static bool name_grid(folder *f, size_t index, call *c, Navd__V1__ImportGridRequest *request) {
    const char *file = f->entries[index]->d_name;
    text name = {file, (size_t)(strrchr(file, '.') - file)};
    request->grid = arena_string(&f->arena, *request->grid ? text_of(request->grid) : name);
    if (!request->grid) return fail_memory(&c->error);
    if (!check_name("grid", request->grid, &c->error))
        return failure_prefix(&c->error,
                              "rename it, or give it grid=NAME in its " OPTIONS_SUFFIX " file: ");
    for (size_t i = 0; i < index; i++)
        if (f->grids[i] && strcmp(f->grids[i], request->grid) == 0)
            return fail_invalid(
                &c->error,
                "%.100s is the grid \"%.64s\" too; rename one, or give it grid=NAME "
                "in its " OPTIONS_SUFFIX " file",
                f->entries[i]->d_name, request->grid);
    f->grids[index] = request->grid;
    return true;
}

static bool is_prose(const char *file, ProtobufCBinaryData data) {
    return strcasecmp(strrchr(file, '.'), ".txt") == 0 &&
           !is_map_text((text){(const char *)data.data, data.len});
}

static void on_imported(session *s, call *c) {
    (void)s;
    (void)c;
}

static void import_entry(folder *f, size_t index, call *c) {
    const char *file = f->entries[index]->d_name;
    disk_map map;
    if (!read_entry(f, index, &c->arena, &map, &c->error)) return;
    if (is_prose(file, map.request->data)) {
        log_info("passed over %s, which has no rows of cells", file);
        return;
    }
    if (!map.request->has_bake_case) SET_OPTIONAL(map.request, bake, true);
    if (!name_grid(f, index, c, map.request) || store_has_map(c->service, map.request)) return;
    c->method = method_find(text_of("ImportGrid"));
    c->request = map.request;
    call_run_at_start(c);
    const Navd__V1__Grid *grid = c->reply;
    if (c->error.code == CODE_RESOURCE_EXHAUSTED && map.request->bake)
        failure_prefix(&c->error, "loading and baking (see bake=false in docs/maps.md): ");
    if (!c->error.code)
        log_info("loaded the grid %s, %u by %u: %s", grid->name, grid->cols, grid->rows,
                 grid->rule);
}

static bool load_entry(folder *f, size_t index) {
    call *c = call_create(&f->loader, 0);
    if (!c) return fail_memory(f->error);
    import_entry(f, index, c);
    *f->error = c->error;
    call_destroy(c);
    return !f->error->code ||
           failure_prefix(f->error, "%s/%s: ", f->path, f->entries[index]->d_name);
}

static bool load_entries(folder *f) {
    f->is_part = arena_zeroed(&f->arena, f->count, sizeof *f->is_part);
    f->grids = arena_zeroed(&f->arena, f->count, sizeof *f->grids);
    if (!f->is_part || !f->grids) return fail_memory(f->error);
    for (size_t i = 0; i < f->count && f->count > 1; i++) mark_parts(f, i);
    for (size_t i = 0; i < f->count; i++)
        if (!f->is_part[i] && !load_entry(f, i)) return false;
    return true;
}

static int is_map_file(const struct dirent *entry) {
    const char *dot = strrchr(entry->d_name, '.');
    return entry->d_name[0] != '.' && entry->d_type != DT_DIR && dot &&
           is_map_extension(text_of(dot + 1));
}

bool preload_maps(service *s, const char *directory, failure *error) {
    folder f = {directory, .error = error};
    int count = scandir(directory, &f.entries, is_map_file, alphasort);
    if (count < 0) return fail_invalid(error, "--maps: %s: %s", directory, strerror(errno));
    if (count == 0) log_info("there are no map files in %s", directory);
    f.count = (size_t)count;
    arena_init(&f.arena, s->memory, NULL, 0);
    session_init(&f.loader, s, on_imported);
    bool ok = load_entries(&f);
    arena_free(&f.arena);
    for (size_t i = 0; i < f.count; i++) free(f.entries[i]);
    free(f.entries);
    return ok;
}
