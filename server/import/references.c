// Lists the files that a map names, for whoever has a disk to look for them on.
#include "codec/number.h"
#include "import/document.h"
#include "import/mesh/gltf.h"
#include "import/rows/row.h"
#include "import/rule.h"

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

// A glTF file names buffers and images.
static void list_gltf(listing *l, const cJSON *items) {
    EACH_ITEM(item, items) {
        const char *uri = member_string(item, "uri");
        const char *name = *uri && !gltf_is_data_uri(uri) ? gltf_unescape(&l->im, uri) : NULL;
        const char *path = name ? resolve_path(&l->im, l->name, name) : NULL;
        if (path) l->found(l->context, path);
    }
}

// Wavefront files. A mesh names its material libraries, and those name textures.

static text cut_word(text *rest) {
    size_t size = 0;
    while (size < rest->size && rest->data[size] != ' ' && rest->data[size] != '\t') size++;
    text word = {rest->data, size};
    *rest = text_trim((text){rest->data + size, rest->size - size});
    return word;
}

// Skips options such as "-s 2 2 1" and "-clamp on". Each has one argument, or up to three numbers.
static text skip_texture_options(text rest) {
    while (rest.size && *rest.data == '-') {
        cut_word(&rest);
        cut_word(&rest);
        for (text after = rest; read_double(cut_word(&after), &(double){0}) && after.size;)
            rest = after;
    }
    return rest;
}

// Exporters often write a path on the artist's machine, of which only the last part still holds.
static text without_absolute_folder(text path) {
    if (path.size < 2 || (*path.data != '/' && path.data[1] != ':')) return path;
    size_t start = path.size;
    while (start && path.data[start - 1] != '/' && path.data[start - 1] != '\\') start--;
    return (text){path.data + start, path.size - start};
}

static void list_path(listing *l, text reference) {
    if (reference.size > 1 && *reference.data == '"')
        reference = (text){reference.data + 1, reference.size - 2};
    const char *copy = arena_string(&l->im.scratch, without_absolute_folder(reference));
    const char *path = copy && *copy ? resolve_path(&l->im, l->name, copy) : NULL;
    if (path) l->found(l->context, path);
}

static void list_wavefront(listing *l, text file) {
    for (bool is_in_material = false; file.size;) {
        text rest = text_trim(next_line(&file)), keyword = cut_word(&rest);
        is_in_material |= text_is(keyword, "newmtl");
        if (text_is(keyword, "mtllib")) {
            list_path(l, rest); // one name with spaces in it, or several names
            while (rest.size) list_path(l, cut_word(&rest));
        } else if (is_in_material &&
                   is_one_of(text_cut(&keyword, '_'), "map bump disp decal refl norm")) {
            list_path(l, skip_texture_options(rest));
        }
    }
}

bool is_part_extension(text extension) {
    return is_one_of(extension, "tsx tsj tx tj ldtkl mtl");
}

void import_references(const char *name, text file, import_limits limits, nav_memory *memory,
                       void (*found)(void *context, const char *path), void *context) {
    failure ignored = {0};
    listing l = {{.limits = limits, .error = &ignored}, name, found, context};
    const cJSON *document;
    if (importer_open(&l.im, memory) && read_text(&l.im, &file, &document)) {
        if (gltf_is_document(document)) {
            list_gltf(&l, member(document, "buffers"));
            list_gltf(&l, member(document, "images"));
        } else if (document) {
            list_below(&l, document);
        } else {
            list_wavefront(&l, file);
        }
    }
    importer_close(&l.im);
}
