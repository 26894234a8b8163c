// The container, the lists and the extensions.
#include "import/mesh/gltf.h"

#include <math.h>
#include <nav/mesh.h>

#include "codec/message.h"
#include "codec/number.h"

enum { GLB_HEADER = 12, CHUNK_HEADER = 8 };

bool gltf_is_document(const cJSON *document) {
    return *member_string(member(document, "asset"), "version") != '\0';
}

gltf_item *gltf_item_at(gltf *g, gltf_list *from, double index) {
    if (index >= 0 && index < (double)from->count && index == floor(index))
        return &from->items[(size_t)index];
    fail_invalid(g->im->error, "%s[%g] is used, but the file has %zu", from->name, index,
                 from->count);
    return NULL;
}

gltf_item *gltf_item_named(gltf *g, gltf_list *from, const cJSON *object, const char *name) {
    double index;
    if (node_number(member(object, name), &index)) return gltf_item_at(g, from, index);
    fail_invalid(g->im->error, "\"%s\" is missing, or is no index of %s", name, from->name);
    return NULL;
}

bool gltf_size(gltf *g, const cJSON *object, const char *name, size_t absent, size_t *size) {
    double value = (double)absent;
    const cJSON *node = member(object, name);
    if ((node && !node_number(node, &value)) || !(value >= 0 && value <= UINT32_MAX) ||
        value != floor(value))
        return fail_invalid(g->im->error, "\"%s\" must be a whole number from 0 to %u", name,
                            UINT32_MAX);
    *size = (size_t)value;
    return true;
}

const gltf_accessor *gltf_numbers(gltf *g, const cJSON *object, const char *name) {
    static const gltf_accessor none;
    const cJSON *node = member(object, name);
    text rest = trim_space(text_of(node && node->valuestring ? node->valuestring : ""));
    if (!rest.size && !first_item(node)) return &none;
    gltf_accessor *numbers =
        importer_allocate(g->im, 1, sizeof *numbers + (rest.size / 2 + 1) * sizeof(double));
    if (!numbers) return NULL;
    do {
        if (read_double(trim_space(text_cut(&rest, ',')), &numbers->values[numbers->count++]))
            continue;
        fail_invalid(g->im->error, "\"%s\" must be a list of numbers", name);
        return NULL;
    } while (rest.size);
    return numbers;
}

static bool index_list(gltf *g, const char *name, gltf_list *out) {
    const cJSON *items = member(g->root, name);
    *out = (gltf_list){.name = name};
    EACH_ITEM(item, items) out->count++;
    gltf_item *next = out->items = importer_allocate(g->im, out->count + 1, sizeof *out->items);
    if (!next) return false;
    EACH_ITEM(item, items)(next++)->json = item;
    return true;
}

static bool starts_with(const char *name, const char *start) {
    return strncmp(name, start, strlen(start)) == 0;
}

static bool check_extension(importer *im, const char *name) {
    static const char *const harmless[] = {"KHR_materials_",        "KHR_texture_",
                                           "EXT_texture_",          "KHR_lights_",
                                           "KHR_mesh_quantization", "EXT_mesh_gpu_instancing",
                                           "KHR_node_visibility"};
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        if (starts_with(name, harmless[i])) return true;
    if (strstr(name, "_compression"))
        return fail_invalid(
            im->error, "its meshes are compressed with %.64s; export it again without compression",
            name);
    return fail_invalid(im->error, "it needs the extension %.64s; export it again without that",
                        name);
}

static bool check_root(gltf *g) {
    const char *version = member_string(member(g->root, "asset"), "version");
    if (!starts_with(version, "2."))
        return fail_invalid(g->im->error, "its version is \"%.16s\"; export it as glTF 2.0",
                            version);
    EACH_ITEM(name, member(g->root, "extensionsRequired")) {
        if (cJSON_IsString(name) && !check_extension(g->im, name->valuestring)) return false;
    }
    return true;
}

static uint32_t word_at(text bytes, size_t offset) {
    uint32_t word;
    memcpy(&word, bytes.data + offset, sizeof word);
    return word;
}

// False unless the next chunk is whole and of this type.
static bool cut_chunk(text *rest, const char type[4], text *chunk) {
    if (rest->size < CHUNK_HEADER || memcmp(rest->data + 4, type, 4) != 0 ||
        word_at(*rest, 0) > rest->size - CHUNK_HEADER)
        return false;
    *chunk = (text){rest->data + CHUNK_HEADER, word_at(*rest, 0)};
    *rest = (text){chunk->data + chunk->size, rest->size - CHUNK_HEADER - chunk->size};
    return true;
}

static bool open_glb(gltf *g) {
    text file = g->im->file, json;
    if (word_at(file, 4) != 2)
        return fail_invalid(g->im->error, "its version is %u; export it as glTF 2.0",
                            word_at(file, 4));
    text rest = {file.data + GLB_HEADER, file.size - GLB_HEADER};
    if (word_at(file, 8) > file.size || !cut_chunk(&rest, "JSON", &json))
        return fail_invalid(
            g->im->error,
            "the file is cut short or damaged; with curl, send it with --data-binary");
    cut_chunk(&rest, "BIN", &g->binary);
    return read_text(g->im, &json, &g->root);
}

static bool read_gltf(importer *im) {
    if (im->options->invert || im->options->n_wall_layer)
        return fail_invalid(im->error, "%s: is not an option of this format",
                            im->options->invert ? "invert" : "wallLayer");
    gltf g = {im, .root = im->document};
    Navd__V1__Mesh *mesh = im->map->mesh = message_create(im->result, &navd__v1__mesh__descriptor);
    if (!mesh) return fail_memory(im->error);
    mesh->has_agent_height_case = NAVD__V1__MESH__HAS_AGENT_HEIGHT_AGENT_HEIGHT;
    mesh->agent_height = NAV_DEFAULT_AGENT_HEIGHT;
    return (g.root || open_glb(&g)) && check_root(&g) && index_list(&g, "buffers", &g.buffers) &&
           index_list(&g, "bufferViews", &g.views) && index_list(&g, "accessors", &g.accessors) &&
           index_list(&g, "meshes", &g.meshes) && index_list(&g, "nodes", &g.nodes) &&
           index_list(&g, "scenes", &g.scenes) && gltf_read_scene(&g, mesh);
}

// A table of text may begin with the same four letters, but has no zero byte.
static bool recognises(const importer *im) {
    text file = im->file;
    return gltf_is_document(im->document) ||
           (file.size >= GLB_HEADER && memcmp(file.data, "glTF", 4) == 0 && !file.data[7]);
}

const map_format gltf_format = {"glTF", "gltf glb", OPTION_LAYER | OPTION_TERRAIN | OPTION_MESH,
                                recognises, read_gltf};
