// Buffers, views of them, and accessors. Each buffer and accessor is decoded once.
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "codec/base64.h"
#include "import/mesh/gltf.h"

enum { BYTE = 5120, UNSIGNED_BYTE, SHORT, UNSIGNED_SHORT, UNSIGNED_INT = 5125, FLOAT };

bool gltf_is_data_uri(const char *uri) {
    return strncmp(uri, "data:", 5) == 0;
}

const char *gltf_unescape(importer *im, const char *uri) {
    char *plain = importer_allocate(im, strlen(uri) + 1, 1);
    for (char *out = plain; plain && *uri; out++) {
        bool is_escape =
            *uri == '%' && isxdigit((unsigned char)uri[1]) && isxdigit((unsigned char)uri[2]);
        *out = *uri;
        if (is_escape) *out = (char)strtol((char[]){uri[1], uri[2], 0}, NULL, 16);
        uri += is_escape ? 3 : 1;
    }
    return plain;
}

static bool decode_data_uri(importer *im, const char *uri, text *bytes) {
    const char *start = strstr(uri, ";base64,");
    size_t size = start ? strlen(start += strlen(";base64,")) : 0;
    char *copy = importer_allocate(im, size + 1, 1);
    if (!copy) return false;
    if (!start || !base64_read_in_place(memcpy(copy, start, size + 1), &size))
        return fail_invalid(im->error, "a buffer's data is not base64");
    *bytes = (text){copy, size};
    return true;
}

static bool load_buffer(gltf *g, const gltf_item *item, text *bytes) {
    const char *uri = member_string(item->json, "uri");
    if (gltf_is_data_uri(uri)) return decode_data_uri(g->im, uri, bytes);
    if (!*uri) {
        *bytes = g->binary;
        return (item == g->buffers.items && bytes->data) ||
               fail_invalid(g->im->error, "a buffer has no data");
    }
    const char *name = gltf_unescape(g->im, uri),
               *path = name ? resolve_path(g->im, "", name) : NULL;
    sent_file *file;
    if (!path || !importer_find(g->im, path, &file)) return false;
    if (!file) return fail_missing_file(g->im, path);
    *bytes = file->data;
    return true;
}

static const text *buffer_of(gltf *g, const cJSON *view) {
    gltf_item *item = gltf_item_named(g, &g->buffers, view, "buffer");
    if (!item || item->made) return item ? item->made : NULL;
    text *bytes = importer_allocate(g->im, 1, sizeof *bytes);
    return item->made = bytes && load_buffer(g, item, bytes) ? bytes : NULL;
}

typedef struct buffer_view {
    text bytes;
    size_t stride; // 0 if elements are packed
} buffer_view;

static const buffer_view *view_of(gltf *g, const cJSON *object) {
    gltf_item *item = gltf_item_named(g, &g->views, object, "bufferView");
    if (!item || item->made) return item ? item->made : NULL;
    const text *whole = buffer_of(g, item->json);
    buffer_view *view = whole ? importer_allocate(g->im, 1, sizeof *view) : NULL;
    size_t offset, size;
    if (!view || !gltf_size(g, item->json, "byteOffset", 0, &offset) ||
        !gltf_size(g, item->json, "byteLength", 0, &size) ||
        !gltf_size(g, item->json, "byteStride", 0, &view->stride))
        return NULL;
    if (offset + size > whole->size) {
        fail_invalid(g->im->error, "bufferViews[%td] ends beyond its buffer",
                     item - g->views.items);
        return NULL;
    }
    view->bytes = (text){whole->data + offset, size};
    return item->made = view;
}

typedef struct element_type {
    size_t component, width;
    bool is_normalized;
} element_type;

// 0 if there is no such type.
static size_t component_size(size_t component) {
    static const uint8_t sizes[] = {1, 1, 2, 2, 0, 4, 4};
    return component >= BYTE && component <= FLOAT ? sizes[component - BYTE] : 0;
}

static double component_at(const char *bytes, element_type type) {
    static const double greatest[] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX, 0, UINT32_MAX, 1};
    union {
        int8_t tiny;
        int16_t small;
        uint32_t whole;
        float real;
    } read = {.whole = 0};
    memcpy(&read, bytes, component_size(type.component));
    if (type.component == FLOAT) return read.real;
    double value = type.component == BYTE    ? read.tiny
                   : type.component == SHORT ? read.small
                                             : (double)read.whole;
    return type.is_normalized ? fmax(value / greatest[type.component - BYTE], -1) : value;
}

// Reads from the view and the offset that `object` gives.
static bool read_elements(gltf *g, const cJSON *object, element_type type, size_t count,
                          double *values) {
    const buffer_view *view = view_of(g, object);
    size_t offset, size = component_size(type.component);
    if (!view || !gltf_size(g, object, "byteOffset", 0, &offset)) return false;
    if (!size)
        return fail_invalid(g->im->error, "componentType is %zu, which glTF does not have",
                            type.component);
    size_t stride = view->stride ? view->stride : size * type.width;
    if (count && offset + (count - 1) * stride + size * type.width > view->bytes.size)
        return fail_invalid(g->im->error, "it ends beyond its bufferView");
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < type.width; k++)
            *values++ = component_at(view->bytes.data + offset + i * stride + k * size, type);
    return true;
}

static bool apply_sparse(gltf *g, const cJSON *sparse, element_type type, gltf_accessor *out) {
    element_type index_type = {.width = 1};
    size_t count;
    if (!gltf_size(g, sparse, "count", 0, &count) ||
        !gltf_size(g, member(sparse, "indices"), "componentType", 0, &index_type.component))
        return false;
    double *indices = importer_allocate(g->im, count + 1, (1 + type.width) * sizeof(double));
    if (!indices || !read_elements(g, member(sparse, "indices"), index_type, count, indices) ||
        !read_elements(g, member(sparse, "values"), type, count, indices + count))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!(indices[i] >= 0 && indices[i] < (double)out->count))
            return fail_invalid(g->im->error, "a sparse index is %g, but it has %zu elements",
                                indices[i], out->count);
        memcpy(out->values + (size_t)indices[i] * type.width, indices + count + i * type.width,
               type.width * sizeof(double));
    }
    return true;
}

static gltf_accessor *decode_accessor(gltf *g, const cJSON *json) {
    const char *name = member_string(json, "type");
    element_type type = {.is_normalized = node_is_true(member(json, "normalized"))};
    type.width = strcmp(name, "SCALAR") == 0 ? 1
                 : strcmp(name, "VEC3") == 0 ? 3
                 : strcmp(name, "VEC4") == 0 ? 4
                                             : 0;
    size_t count;
    if (!gltf_size(g, json, "count", 0, &count) ||
        !gltf_size(g, json, "componentType", 0, &type.component))
        return NULL;
    gltf_accessor *out =
        importer_allocate(g->im, 1, sizeof *out + count * type.width * sizeof(double));
    if (!out || !type.width) return out;
    out->count = count;
    out->width = type.width;
    if (member(json, "bufferView") && !read_elements(g, json, type, count, out->values))
        return NULL;
    return !member(json, "sparse") || apply_sparse(g, member(json, "sparse"), type, out) ? out
                                                                                         : NULL;
}

const gltf_accessor *gltf_read_accessor(gltf *g, const cJSON *object, const char *name,
                                        size_t width) {
    gltf_item *item = gltf_item_named(g, &g->accessors, object, name);
    if (!item) return NULL;
    if (!item->made) item->made = decode_accessor(g, item->json);
    const gltf_accessor *found = item->made;
    if (found && found->width == width) return found;
    if (found) fail_invalid(g->im->error, "its type does not suit \"%s\"", name);
    failure_prefix(g->im->error, "accessors[%td]: ", item - g->accessors.items);
    return NULL;
}
