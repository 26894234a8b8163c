// What the files of the Tiled reader share.
#pragma once

#include "import/canvas.h"
#include "import/document.h"
#include "import/rule.h"

// The four bits above these flip and rotate a tile.
enum { GID_MASK = 0x0fffffff };
static const uint32_t FLIP_HORIZONTAL = 1U << 31, FLIP_VERTICAL = 1U << 30,
                      FLIP_DIAGONAL = 1U << 29;

// As the `property` option, this picks the collision shapes that are drawn inside tiles.
static const char SHAPES_PROPERTY[] = "collisionShapes";

typedef enum solidity { SOLIDITY_UNSET, SOLIDITY_GROUND, SOLIDITY_WALL } solidity;

// What a layer, a tile or an object says about the properties that the rule asks for.
typedef struct cell_properties {
    solidity solidity;
    bool has_cost;
    float cost;
    bool has_exits;
    uint8_t exits;
    bool has_area;
    uint8_t area;
} cell_properties;

typedef struct tiled_layer {
    const cJSON *node;
    const char *path;
    nav_point offset; // in cells, with those of its groups
    cell_properties properties;
    layer_naming naming; // with that of its groups
    bool is_wall_name, is_collision_name;
    bool has_unread_parts; // it may hold a tile or an object that no rule has judged
    struct tiled_layer *next;
} tiled_layer;

typedef struct tileset {
    uint32_t first_gid;
    const char *path;               // NULL if it is in the map
    const struct tile_table *tiles; // once loaded, and if it was sent
    const cJSON *node;
    bool is_loaded, is_broken;
} tileset;

// One walk over some of the layers.
typedef enum tiled_pass {
    PASS_EVERYTHING,
    PASS_VALUES,        // the tiles that the `values` option names
    PASS_UNLESS_DENIED, // everything whose property is not false
    PASS_PROPERTY,
    PASS_SHAPES, // the same, but collision shapes have the property unless they deny it
    PASS_GROUND, // costs, exits and areas
} tiled_pass;

// How cells lie on the screen.
typedef struct map_projection {
    bool is_isometric;
    nav_point tile_size; // in pixels
    nav_point spacing;   // of the columns and rows of hexagons, in pixels; otherwise zero
} map_projection;

typedef struct tiled_map {
    importer *im;
    canvas canvas;
    map_projection projection;
    tiled_layer *layers;
    name_list layer_names;
    name_list wall_images; // image layers that are named like walls
    tileset *tilesets;     // by first_gid
    size_t tileset_count;

    const char *property; // the name of the property that makes a wall
    value_set values;
    tiled_pass pass;
    const char *missing;    // the first file that the pass needed and lacked
    bool has_unread_shapes; // some tile's collision shapes would count under PASS_SHAPES alone
    bool has_unread_parts, has_large_walls, has_empty_walls; // in the layer that is being painted
    name_list large_walls; // layers with walls that are larger than a cell
    name_list empty_walls; // layers with walls that have no area
} tiled_map;

static inline bool has_objects(const tiled_layer *layer) {
    return strcmp(member_string(layer->node, "type"), "objectgroup") == 0;
}

// A shift on the screen, in pixels, as a shift in cells.
static inline nav_point screen_to_cells(map_projection projection, nav_point shift) {
    if (projection.spacing.x > 0)
        return (nav_point){shift.x / projection.spacing.x, shift.y / projection.spacing.y};
    double x = shift.x / projection.tile_size.x, y = shift.y / projection.tile_size.y;
    return projection.is_isometric ? (nav_point){y + x, y - x} : (nav_point){x, y};
}

// Whatever fails below sets the importer's error.

// rules.c

// Paints the walls, costs, exits and areas that the options or the conventions give, and explains
// them.
bool apply_rules(tiled_map *m);

// properties.c

// "" if the node has none.
const char *class_of(const cJSON *node);
bool has_rule_class(const tiled_map *m, const cJSON *node);
// The name of an item in a list of properties, and its value.
const char *property_name(const cJSON *item);
const cJSON *property_value(const cJSON *item);
// The members of a property that is of a class. NULL if it has none.
const cJSON *property_members(const cJSON *item);
bool is_class_property(const cJSON *item);
// What a list of properties sets, with `inherited` for what it does not.
cell_properties read_properties(tiled_map *m, const cJSON *items, cell_properties inherited);
// The same for a node's properties and its class.
cell_properties read_cell_properties(tiled_map *m, const cJSON *node, cell_properties inherited);
cell_properties inherit_properties(cell_properties own, cell_properties inherited);
// The exits of a tile that is flipped, and then turned by a cosine and a sine.
uint8_t turn_exits(const tiled_map *m, uint8_t exits, uint32_t flips, nav_point rotation);
// What the pass does to a tile or an object. `gid` is 0 for a plain shape.
cell_brush choose_brush(tiled_map *m, uint32_t gid, cell_properties properties);

static inline bool brush_paints(cell_brush b) {
    return b.set || b.has_cost || b.has_exits || b.has_area;
}

static inline bool pass_reads_properties(const tiled_map *m) {
    return m->pass != PASS_EVERYTHING && m->pass != PASS_VALUES;
}

// tilesets.c

bool read_tilesets(tiled_map *m);
bool read_tileset_reference(tiled_map *m, const char *from, const cJSON *node, tileset *set);
// Loads the tileset that holds a tile. NULL if there is none.
tileset *find_tileset(tiled_map *m, uint32_t gid);
void load_tileset(tiled_map *m, tileset *set);
// What a tile and its tileset set. An object with a class of its own does not take the tile's.
cell_properties tile_properties(tiled_map *m, const tileset *set, uint32_t gid, bool takes_class);
// The size of a tile's image, in pixels.
nav_point tile_image_size(const tiled_map *m, const tileset *set, uint32_t gid);
// Whether a tile of a layer is drawn over more than its cell. False if its tileset cannot be read.
bool is_large_tile(tiled_map *m, uint32_t gid);
// A tile's collision shapes, as an object layer. NULL unless the pass may paint some of them.
const cJSON *tile_shapes(tiled_map *m, const tileset *set, uint32_t gid,
                         cell_properties properties);
// Notes that the pass needs a file that was not sent.
void note_missing(tiled_map *m, const char *path);

// names.c

// The properties and classes in the map, and in those of its files that have been read.
typedef struct name_survey {
    const char *sought;
    bool is_found; // as a class, or as a property with a plain value
    bool is_found_as_class_property;
    name_list all;
    name_list members;   // of the property that is sought
    name_list wall_like; // classes and true properties, apart from the one that is sought
} name_survey;

name_survey survey_names(tiled_map *m, const char *sought);

// tiles.c

// The cells that a tile layer has data for.
bounds tile_layer_extent(tiled_map *m, const tiled_layer *layer);
// Charges a layer's unpacked size in advance, so that a decompression bomb is never unpacked.
bool charge_tile_layer(tiled_map *m, const tiled_layer *layer);
bool paint_tile_layer(tiled_map *m, const tiled_layer *layer);

// collision_shapes.c

// A tile of a layer or an object.
typedef struct placed_tile {
    const tileset *set;
    uint32_t gid, flips;
    uint32_t global_id; // differs from `gid` where that is a template's
    cell_properties properties;
    bool has_turning_exits; // they are the tile's own, so they flip and turn with it
    const cJSON *shapes;
} placed_tile;

// `cell` is the cell's low corner, or on hexagons its centre.
bool paint_shapes_in_cell(tiled_map *m, const placed_tile *tile, nav_point cell);

// object_layers.c

bool paint_object_layer(tiled_map *m, const tiled_layer *layer);
