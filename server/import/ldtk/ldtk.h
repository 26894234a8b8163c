// What the files of the LDtk reader share.
#pragma once

#include "import/document.h"
#include "import/ldtk/levels.h"
#include "import/rule.h"

typedef enum ldtk_rule {
    RULE_OPTIONS,
    RULE_WALL_LAYERS, // IntGrid layers that are named like walls
    RULE_WALL_VALUES, // IntGrid values that are named like walls, or whose group is
    RULE_WALL_TAGS,   // tiles whose enum tags are named like walls
    RULE_NONE,        // only the layers of `wallLayer`
} ldtk_rule;

typedef struct project {
    importer *im;
    canvas canvas;
    level_list found;
    ldtk_rule rule;
    value_set values;
    double cell_size; // the finest of the layers that are read
    uint64_t used_patterns;
    bool has_property, has_wall_layer, has_wall_value, has_wall_tag;
    bool has_rule_walls; // painted by `rule`, and not by `wallLayer`

    // For messages.
    name_list layers, names;
    name_list read_layers, whole_layers, unread_layers, large_tiles, area_layers;
    name_list wall_values, open_values, unused_names;
} project;

// Says whether a name counts. It may also note the name.
typedef bool name_test(project *, const char *name);

// Where names are looked for.
enum { IN_GROUPS = 1, IN_VALUES = 2, IN_TAGS = 4, IN_ENTITIES = 8, ANYWHERE = 15 };

// What is a wall in one layer.
typedef struct layer_rule {
    bool is_read;
    bool is_whole;    // by `wallLayer`, which no other option narrows
    bool gives_areas; // its values are areas, and nothing in it is a wall
    name_test *test;  // NULL if whatever fills a cell is a wall
    unsigned places;  // where `test` applies
} layer_rule;

static inline bool is_int_grid(const cJSON *layer) {
    return strcmp(member_string(layer, "__type"), "IntGrid") == 0;
}

// names.c. These charge their work, and pass every name to the test.

// The project's definitions for a layer of a level. NULL if there are none, as in a lone level.
const cJSON *layer_definition(project *p, const cJSON *layer);
const cJSON *tileset_definition(project *p, const cJSON *layer);

// Tests the name of an IntGrid value and of its group.
bool test_value(project *p, const cJSON *definition, const cJSON *value, name_test *test);
// Tests an entity's name, its tags and its true fields.
bool test_entity(project *p, const cJSON *entity, name_test *test);
// Tests the names that a layer has in some places.
bool test_layer(project *p, const cJSON *layer, unsigned places, name_test *test);

// paint.c

// Opens the canvas, with walls where there is no level.
bool lay_out_levels(project *p);
bool paint_layer(project *p, const level *l, const cJSON *layer, layer_rule rule);
