// The options that pick walls out of a map: names of layers, and sets of values. Letter case never
// matters in a name.
#pragma once

#include "import/importer.h"

// Whether a word is among those of `choices`, which has spaces between them.
bool is_one_of(text word, const char *choices);

// Which options name a layer.
typedef struct layer_naming {
    bool by_layer, by_wall_layer;
} layer_naming;

// Sets a bit in `used` for each pattern that names the layer.
layer_naming name_layer(importer *im, const char *name, const char *path, uint64_t *used);

// Whether people give this name to what cannot be walked through.
bool is_wall_name(const char *name);
// Whether it says collision outright. A layer named "Walls" may hold just their pictures.
bool is_collision_name(const char *name);

// Names for a message: each once, and as many as fit.
typedef struct name_list {
    char text[140];
    bool is_full;
} name_list;

void name_list_add(name_list *names, const char *name);
const char *name_list_text(const name_list *names);

// Fails if some pattern of `layer` or `wallLayer` has no bit in `used`.
bool check_layers_found(importer *im, uint64_t used, const name_list *layers);

// Fails because no option or convention says what a wall is.
bool fail_no_rule(importer *im, const name_list *layers, const name_list *properties);

// These add to the reply's rule: that the part just explained found nothing; what is named like a
// wall and was not read as one; and where walls are drawn over more cells than they block.
void explain_no_match(importer *im);
void explain_unread(importer *im, const name_list *layers, const name_list *properties);
void explain_large_tiles(importer *im, const name_list *layers);

typedef struct value_set {
    struct value_range {
        int64_t low, high;
    } * ranges; // sorted and apart
    size_t count;
} value_set;

// Reads the `values` option. The set is empty if there is none.
bool read_value_set(importer *im, value_set *set);
bool value_set_has(const value_set *set, int64_t value);
