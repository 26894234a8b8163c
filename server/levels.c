// A pass takes one file at a time: a worker reads it, then the loop imports it.
#include "levels.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#include "base/log.h"
#include "convert/convert.h"
#include "import/disk.h"
#include "store/store.h"

// An item of the loader's tables.
typedef struct known_name {
    table_item item;
    uint64_t fingerprint; // of a level's file; 0 until one has been loaded
} known_name;

// While `job` runs, a worker has all of this, and the loader's tables and arena.
typedef struct load_pass {
    level_loader *loader;
    const char *path;
    job job;
    failure error; // of the folder, or of the current file
    struct dirent **entries;
    size_t count;
    known_name **levels; // for each entry: the grid made of it, or NULL
    size_t loaded, failed;

    size_t index; // of the current entry
    call *import; // its request is NULL if the file is no map
    uint64_t fingerprint;
} load_pass;

static service *service_of(const load_pass *pass) {
    return pass->loader->session.service;
}

static const char *current_file(const load_pass *pass) {
    return pass->entries[pass->index]->d_name;
}

static text extension_of(const char *file) {
    const char *dot = strrchr(file, '.');
    return text_of(dot ? dot + 1 : "");
}

// Parts are known in lower case, because a map from Windows or macOS may name a file in any case.
static const char *part_key(const char *path, char key[static NAME_MAX + 1]) {
    snprintf(key, NAME_MAX + 1, "%s", path);
    for (char *at = key; *at; at++) *at = ascii_lower(*at);
    return key;
}

// Returns NULL when out of memory.
static known_name *find_or_add(level_loader *loader, table *names, text name) {
    char key[NAME_MAX + 1];
    snprintf(key, sizeof key, "%.*s", (int)name.size, name.data);
    table_item *item = table_find(names, key);
    if (item) return CONTAINER_OF(item, known_name, item);
    known_name *added = arena_zeroed(&loader->arena, 1, sizeof *added);
    if (!added || !(added->item.name = arena_string(&loader->arena, text_of(key))) ||
        !table_reserve(names))
        return NULL;
    table_add(names, &added->item);
    return added;
}

// On a worker

static bool read_file(const load_pass *pass, const char *file, arena *a, disk_map *map,
                      failure *error) {
    char path[PATH_MAX + NAME_MAX + 1];
    snprintf(path, sizeof path, "%s/%s", pass->path, file);
    return read_map_from_disk(path, service_of(pass)->settings->max_body, a, map, error);
}

// What cannot be read now is reported when its turn comes. Parts are never forgotten, so that those
// of a map that has been broken are not taken for levels.
static void note_parts(load_pass *pass, const char *file) {
    level_loader *loader = pass->loader;
    arena scratch;
    arena_init(&scratch, loader->arena.memory, NULL, 0);
    disk_map map;
    failure error = {0};
    read_file(pass, file, &scratch, &map, &error);
    if (error.lacks_memory) fail_memory(&pass->error);
    char key[NAME_MAX + 1];
    for (const map_reference *each = map.references; each; each = each->next)
        if (strcasecmp(each->path, file) != 0 &&
            !find_or_add(loader, &loader->parts, text_of(part_key(each->path, key))))
            fail_memory(&pass->error);
    arena_free(&scratch);
}

static int is_map_or_part(const struct dirent *entry) {
    text extension = extension_of(entry->d_name);
    return entry->d_name[0] != '.' && entry->d_type != DT_DIR &&
           (is_map_extension(extension) || is_part_extension(extension));
}

static bool scan_folder(job *j) {
    load_pass *pass = CONTAINER_OF(j, load_pass, job);
    int count = scandir(pass->path, &pass->entries, is_map_or_part, alphasort);
    if (count < 0) return !fail_invalid(&pass->error, "%s", strerror(errno));
    if (count == 0) log_info("there are no map files in %s", pass->path);
    pass->count = (size_t)count;
    pass->levels =
        nav_alloc_zeroed(service_of(pass)->memory, pass->count + 1, sizeof *pass->levels);
    if (!pass->levels) fail_memory(&pass->error);
    for (size_t i = 0; i < pass->count && pass->count > 1 && !pass->error.code; i++)
        note_parts(pass, pass->entries[i]->d_name);
    return true;
}

static bool name_grid(load_pass *pass, Navd__V1__ImportGridRequest *request) {
    const char *file = current_file(pass);
    text stem = {file, (size_t)(strrchr(file, '.') - file)};
    if (!*request->grid && !(request->grid = arena_string(&pass->import->arena, stem)))
        return fail_memory(&pass->error);
    if (!check_name("grid", request->grid, &pass->error))
        return failure_prefix(&pass->error,
                              "rename it, or give it grid=NAME in its " OPTIONS_SUFFIX " file: ");
    known_name *level = find_or_add(pass->loader, &pass->loader->levels, text_of(request->grid));
    if (!level) return fail_memory(&pass->error);
    for (size_t i = 0; i < pass->index; i++)
        if (pass->levels[i] == level)
            return fail_invalid(
                &pass->error,
                "%.100s is the grid \"%.64s\" too; rename one, or give it grid=NAME "
                "in its " OPTIONS_SUFFIX " file",
                pass->entries[i]->d_name, request->grid);
    pass->levels[pass->index] = level;
    return true;
}

static bool read_current_file(job *j) {
    load_pass *pass = CONTAINER_OF(j, load_pass, job);
    const char *file = current_file(pass);
    disk_map map;
    if (!read_file(pass, file, &pass->import->arena, &map, &pass->error)) return true;
    text contents = {(const char *)map.request->data.data, map.request->data.len};
    const char *why = describe_non_map(extension_of(file), contents, service_of(pass)->memory);
    if (why) {
        log_info("passed over %s, which %s", file, why);
        return true;
    }
    pass->import->may_skip_bake = !map.request->has_bake_case;
    // A solid mesh may have several floors, and those cannot be baked.
    bool is_solid = map.request->has_agent_height_case || is_solid_extension(extension_of(file));
    if (!map.request->has_bake_case && !is_solid) SET_OPTIONAL(map.request, bake, true);
    if (!name_grid(pass, map.request)) return true;
    pass->fingerprint = map_fingerprint(map.request);
    pass->import->request = map.request;
    return true;
}

// On the loop

static void start_pass(level_loader *loader);
static void start_file(load_pass *pass);

static void run_on_worker(load_pass *pass, bool (*step)(job *), void (*then)(job *)) {
    pass->job = (job){.step = step, .done = then};
    pool_submit(&service_of(pass)->unsliced_pool, &pass->loader->session.unsliced_jobs, &pass->job);
}

static void report_failure(level_loader *loader, const failure *error) {
    if (loader->is_stopping) return;
    if (loader->is_reload)
        log_warn("not reloaded: %s", error->message);
    else
        loader->error = *error;
}

static void end_pass(load_pass *pass) {
    level_loader *loader = pass->loader;
    if (loader->is_reload && !loader->is_stopping) {
        log_field fields[] = {{"loaded", .number = (double)pass->loaded},
                              {"failed", .number = (double)pass->failed}};
        log_entry(LOG_INFO, "reloaded --maps", fields, COUNT_OF(fields));
    }
    service_of(pass)->monitor.failed_levels = pass->failed;
    for (size_t i = 0; i < pass->count; i++) free(pass->entries[i]);
    free(pass->entries);
    nav_free(pass->levels);
    nav_free(pass);
    loader->pass = NULL;
    if (loader->wants_another_pass && !loader->is_stopping) start_pass(loader);
}

static void end_file(load_pass *pass) {
    if (pass->import) call_destroy(pass->import);
    if (pass->error.code) {
        failure_prefix(&pass->error, "%s/%s: ", pass->path, current_file(pass));
        report_failure(pass->loader, &pass->error);
        pass->failed++;
        pass->error = (failure){0};
    }
    pass->index++;
    start_file(pass);
}

static void on_imported(session *own, call *import) {
    load_pass *pass = CONTAINER_OF(own, level_loader, session)->pass;
    const Navd__V1__Grid *grid = import->reply;
    pass->error = import->error;
    if (pass->error.code == CODE_RESOURCE_EXHAUSTED &&
        ((Navd__V1__ImportGridRequest *)import->request)->bake)
        failure_prefix(&pass->error, "loading and baking (see bake=false in docs/maps.md): ");
    if (!pass->error.code) {
        log_info("loaded the grid %s, %u by %u: %s", grid->name, grid->cols, grid->rows,
                 grid->rule);
        pass->levels[pass->index]->fingerprint = pass->fingerprint;
        pass->loaded++;
    }
    end_file(pass);
}

// If this returns false, the import must be the next call.
static bool is_up_to_date(const load_pass *pass) {
    known_name *level = pass->levels[pass->index];
    service *s = service_of(pass);
    if (level->fingerprint == pass->fingerprint && world_peek(&s->world, level->item.name))
        return true;
    if (!store_has_map(s, level->item.name, pass->fingerprint)) return false;
    level->fingerprint = pass->fingerprint;
    return true;
}

static void on_file_read(job *j) {
    load_pass *pass = CONTAINER_OF(j, load_pass, job);
    if (!pass->import->request || pass->loader->is_stopping || is_up_to_date(pass)) {
        end_file(pass);
        return;
    }
    pass->import->method = method_find(text_of("ImportGrid"));
    call_submit(pass->import, 0);
}

static bool is_part(load_pass *pass, const char *file) {
    char key[NAME_MAX + 1];
    return is_part_extension(extension_of(file)) ||
           table_find(&pass->loader->parts, part_key(file, key));
}

static void start_file(load_pass *pass) {
    level_loader *loader = pass->loader;
    while (pass->index < pass->count && is_part(pass, current_file(pass))) pass->index++;
    if (pass->index == pass->count || loader->is_stopping || loader->error.code) {
        end_pass(pass);
    } else if ((pass->import = call_create(&loader->session, 0))) {
        run_on_worker(pass, read_current_file, on_file_read);
    } else {
        fail_memory(&pass->error);
        end_file(pass);
    }
}

static void on_folder_scanned(job *j) {
    load_pass *pass = CONTAINER_OF(j, load_pass, job);
    if (!pass->error.code) {
        start_file(pass);
        return;
    }
    failure_prefix(&pass->error, "--maps: %s: ", pass->path);
    report_failure(pass->loader, &pass->error);
    pass->failed++;
    end_pass(pass);
}

static void start_pass(level_loader *loader) {
    const service *s = loader->session.service;
    loader->wants_another_pass = false;
    if (!*s->settings->maps) return;
    if ((loader->pass = nav_alloc(s->memory, sizeof *loader->pass))) {
        *loader->pass = (load_pass){.loader = loader, .path = s->settings->maps};
        run_on_worker(loader->pass, scan_folder, on_folder_scanned);
    } else {
        failure error = {0};
        fail_memory(&error);
        failure_prefix(&error, "--maps: ");
        report_failure(loader, &error);
    }
}

void levels_init(level_loader *loader, service *owner) {
    *loader = (level_loader){.levels.memory = owner->memory, .parts.memory = owner->memory};
    session_init(&loader->session, owner, on_imported);
    arena_init(&loader->arena, owner->memory, NULL, 0);
}

bool levels_load(level_loader *loader, failure *error) {
    const service *s = loader->session.service;
    start_pass(loader);
    while (loader->pass && !s->is_interrupted) uv_run(s->loop, UV_RUN_ONCE);
    if (loader->error.code) *error = loader->error;
    return !loader->error.code;
}

void levels_reload(level_loader *loader) {
    loader->is_reload = loader->wants_another_pass = true;
    if (!loader->pass) start_pass(loader);
}

void levels_stop(level_loader *loader) {
    loader->is_stopping = true;
    session_cancel(&loader->session, true, CODE_UNAVAILABLE, "the daemon is stopping");
    while (loader->pass) uv_run(loader->session.service->loop, UV_RUN_ONCE);
    table_free(&loader->levels);
    table_free(&loader->parts);
    arena_free(&loader->arena);
}
