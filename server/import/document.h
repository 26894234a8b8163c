// XML and JSON files as one kind of tree.
//
// Tiled's XML is read into the shape of Tiled's JSON, with a string for every attribute. A JSON
// list with no strings, lists or objects in it is kept as the text between its brackets: as nodes,
// a map's tiles would take thirty times the room.
#pragma once

#include "import/importer.h"

bool is_document(text file);

// Decodes a file as decode_text does. `*document` is then its tree, in the scratch arena, or NULL
// if it is neither XML nor JSON.
bool read_text(importer *im, text *file, const cJSON **document);

// An `encoding` that is not NULL overrides the XML's declaration. NULL with the error set.
const cJSON *parse_tmx(importer *im, text file, const char *encoding);

// Without the white space, line ends included, at either end.
text trim_space(text t);

// All of these take NULL, and a node of any type.

#define EACH_ITEM(item, list)                                                                      \
    for (const cJSON *item = first_item(list); item; item = item->next) // NOLINT

static inline const cJSON *first_item(const cJSON *items) {
    return items ? items->child : NULL;
}

const cJSON *member(const cJSON *object, const char *name);
// "" if there is none.
const char *member_string(const cJSON *object, const char *name);
// A number, or a string that is one.
bool node_number(const cJSON *node, double *value);
// true, 1, or a string that says so.
bool node_is_true(const cJSON *node);

// Returns `absent` if there is no such member. One that is no number, or beyond what any map holds,
// sets the error, so a reader can take several and check once.
double member_number(importer *im, const cJSON *object, const char *name, double absent);

// Reads exactly `count` whole numbers with commas between them.
bool read_number_list(importer *im, text numbers, uint32_t *values, size_t count);
