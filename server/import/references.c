// Lists the files that a map names, for whoever has a disk to look for them on.
#include "import/document.h"

typedef struct listing {
    importer im;
    const char *name;
    void (*found)(void *context, const char *path);
    void *context;
} listing;

static bool is_reference(const cJSON *node) {
    static const char *const keys[] = {"source",          "template", "image",
                                       "externalRelPath", "relPath",  "bgRelPath"};
    if (!node->string || !cJSON_IsString(node) || !*node->valuestring) return false;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(node->string, keys[i]) == 0) return true;
    return false;
}

static void list_below(listing *l, const cJSON *parent) {
    EACH_ITEM(node, parent) {
        const char *path =
            is_reference(node) ? resolve_path(&l->im, l->name, node->valuestring) : NULL;
        if (path) l->found(l->context, path);
        list_below(l, node);
    }
}

void import_references(const char *name, text file, import_limits limits, nav_memory *memory,
                       void (*found)(void *context, const char *path), void *context) {
    failure ignored = {0};
    listing l = {{.limits = limits, .error = &ignored}, name, found, context};
    if (importer_open(&l.im, memory) && decode_text(&l.im, &file) && is_document(file))
        list_below(&l, parse_document(&l.im, file));
    importer_close(&l.im);
}
