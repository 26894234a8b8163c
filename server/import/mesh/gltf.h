// glTF 2.0, as JSON or as GLB: the triangles of its scene.
#pragma once

#include "import/document.h"

// One of the file's top-level lists, with what was made of each item on its first use.
typedef struct gltf_list {
    const char *name;
    size_t count;
    struct gltf_item {
        const cJSON *json;
        void *made;
    } * items;
} gltf_list;

typedef struct gltf_item gltf_item;

typedef struct gltf {
    importer *im;
    const cJSON *root;
    text binary; // a GLB file's own buffer
    gltf_list buffers, views, accessors, meshes, nodes, scenes;
} gltf;

typedef struct gltf_accessor {
    size_t count, width; // elements, and numbers in each
    double values[];
} gltf_accessor;

// gltf.c

bool gltf_is_document(const cJSON *document);

// These return false or NULL with the error set.

// The item with an index, or with the one that a member of `object` gives.
gltf_item *gltf_item_at(gltf *g, gltf_list *from, double index);
gltf_item *gltf_item_named(gltf *g, gltf_list *from, const cJSON *object, const char *name);

// A whole number from 0, or `absent`.
bool gltf_size(gltf *g, const cJSON *object, const char *name, size_t absent, size_t *size);

// A list of numbers, which is empty if there is no such member.
const gltf_accessor *gltf_numbers(gltf *g, const cJSON *object, const char *name);

// gltf_data.c

bool gltf_is_data_uri(const char *uri);
const char *gltf_unescape(importer *im, const char *uri);

// The accessor that a member of `object` names. Its elements must have `width` numbers.
const gltf_accessor *gltf_read_accessor(gltf *g, const cJSON *object, const char *name,
                                        size_t width);

// gltf_scene.c

bool gltf_read_scene(gltf *g, Navd__V1__Mesh *mesh);
