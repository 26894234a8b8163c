// The options that pick walls out of a map: names of layers, and sets of values. Letter case never
// matters in a name.
#pragma once

#include "import/importer.h"

// Whether the `layer` option names this layer. Sets a bit in `used` for each pattern that does.
bool is_layer_named(importer *im, const char *name, const char *path, uint64_t *used);

// Whether people give this name to what cannot be walked through.
bool is_wall_name(const char *name);

// Names for a message: each once, and as many as fit.
typedef struct name_list {
    char text[140];
    bool is_full;
} name_list;

void name_list_add(name_list *names, const char *name);
const char *name_list_text(const name_list *names);

// Fails if some pattern of the `layer` option has no bit in `used`.
bool check_layers_found(importer *im, uint64_t used, const name_list *layers);

typedef struct value_set {
    struct value_range {
        int64_t low, high;
    } * ranges; // sorted and apart
    size_t count;
} value_set;

// Reads the `values` option. The set is empty if there is none.
bool read_value_set(importer *im, value_set *set);
bool value_set_has(const value_set *set, int64_t value);
