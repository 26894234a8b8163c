#include "import/importer.h"

#include <stdio.h>

static void *allocate_from_parent(void *context, size_t size) {
    importer *im = context;
    void *block = nav_alloc(im->parent_memory, size);
    im->is_parent_full |= !block;
    return block;
}

static void free_to_parent(void *context, void *block) {
    (void)context;
    nav_free(block);
}

bool importer_open(importer *im, nav_memory *memory) {
    im->parent_memory = memory;
    im->memory = nav_memory_create(
        &(nav_memory_def){im->limits.bytes, allocate_from_parent, free_to_parent, im});
    arena_init(&im->scratch, im->memory, NULL, 0);
    return im->memory || fail_memory(im->error);
}

void importer_close(importer *im) {
    arena_free(&im->scratch);
    nav_memory_destroy(im->memory);
}

static bool fail_import_limit(importer *im) {
    return fail(im->error, CODE_RESOURCE_EXHAUSTED,
                "it unpacks to more than the limit of %zu bytes (see --max-import)",
                (size_t)im->limits.bytes);
}

bool importer_fail_memory(importer *im) {
    return im->is_parent_full ? fail_memory(im->error) : fail_import_limit(im);
}

void *importer_allocate(importer *im, size_t count, size_t size) {
    void *items = arena_zeroed(&im->scratch, count, size);
    if (!items) importer_fail_memory(im);
    return items;
}

bool importer_charge(importer *im, uint64_t bytes) {
    if (im->limits.is_stopped && atomic_load_explicit(im->limits.is_stopped, memory_order_relaxed))
        return fail(im->error, CODE_CANCELED, "the import was stopped");
    if (bytes > im->limits.bytes - im->charged) return fail_import_limit(im);
    im->charged += bytes;
    return true;
}

// The text is formatted as a failure's message is, which makes it one printable line.
void importer_explain(importer *im, const char *format, ...) {
    failure line = {0};
    va_list arguments;
    va_start(arguments, format);
    fail_with(&line, CODE_INTERNAL, format, arguments);
    va_end(arguments);
    const char *before = im->map->rule;
    size_t size = strlen(before) + strlen(line.message) + sizeof "; ";
    char *rule = arena_allocate(im->result, size);
    if (!rule) {
        fail_memory(im->error);
        return;
    }
    snprintf(rule, size, "%s%s%s", before, *before ? "; " : "", line.message);
    im->map->rule = rule;
}
