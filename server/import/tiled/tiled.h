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
} cell_properties;

typedef struct tiled_layer {
    const cJSON *node;
    const char *path;
    nav_point offset; // in cells, with those of its groups
    cell_properties properties;
    bool is_named, is_wall_name;
    struct tiled_layer *next;
} tiled_layer;

typedef struct tileset {
    uint32_t first_gid;
    const char *path;               // NULL if it is in the map
    const struct tile_table *tiles; // once loaded, and if it was sent
    const cJSON *node;
    bool is_loaded;
} tileset;

// One walk over some of the layers.
typedef enum tiled_pass {
    PASS_EVERYTHING,
    PASS_PROPERTY,
    PASS_SHAPES, // the same, but collision shapes have the property unless they deny it
    PASS_COSTS,
} tiled_pass;

// How cells lie on the screen.
typedef struct map_projection {
    bool is_isometric;
    nav_point tile_size; // in pixels
} map_projection;

typedef struct tiled_map {
    importer *im;
    canvas canvas;
    map_projection projection;
    tiled_layer *layers;
    tileset *tilesets; // by first_gid
    size_t tileset_count;

    const char *property; // the name of the property that makes a wall
    value_set values;
    tiled_pass pass;
    const char *missing;    // the first file that the pass needed and lacked
    bool has_unread_shapes; // some tile's collision shapes would count under PASS_SHAPES alone
} tiled_map;

// A shift on the screen, in pixels, as a shift in cells.
static inline nav_point screen_to_cells(map_projection projection, nav_point shift) {
    double x = shift.x / projection.tile_size.x, y = shift.y / projection.tile_size.y;
    return projection.is_isometric ? (nav_point){y + x, y - x} : (nav_point){x, y};
}

// properties.c. Whatever fails here sets the importer's error.

// The properties that `node` sets itself, with `inherited` for those that it does not.
cell_properties read_cell_properties(tiled_map *m, const cJSON *node, cell_properties inherited);
bool read_tilesets(tiled_map *m);
bool read_tileset_reference(tiled_map *m, const char *from, const cJSON *node, tileset *set);
// Loads the tileset that holds a tile. NULL if there is none.
tileset *find_tileset(tiled_map *m, uint32_t gid);
void load_tileset(tiled_map *m, tileset *set);
cell_properties tile_properties(tiled_map *m, const tileset *set, uint32_t gid,
                                cell_properties inherited);
// The size of a tile's image, in pixels.
nav_point tile_image_size(const tiled_map *m, const tileset *set, uint32_t gid);
// A tile's collision shapes, as an object layer. NULL unless the pass may paint some of them.
const cJSON *tile_shapes(tiled_map *m, const tileset *set, uint32_t gid,
                         cell_properties properties);
// Notes that the pass needs a file that was not sent.
void note_missing(tiled_map *m, const char *path);
// What the pass does to a tile or an object. `gid` is 0 for a plain shape.
cell_brush choose_brush(const tiled_map *m, uint32_t gid, cell_properties properties);
// Lists the properties and classes in the map and its tilesets. Returns whether `sought` is one.
bool list_properties(tiled_map *m, const char *sought, name_list *names);

static inline bool brush_paints(cell_brush b) {
    return b.set || b.has_cost;
}

// tiles.c

// The cells that a tile layer has data for.
bounds tile_layer_extent(tiled_map *m, const tiled_layer *layer);
// Charges a layer's unpacked size in advance, so that a decompression bomb is never unpacked.
bool charge_tile_layer(tiled_map *m, const tiled_layer *layer);
bool paint_tile_layer(tiled_map *m, const tiled_layer *layer);

// objects.c

// A tile of a layer or an object.
typedef struct placed_tile {
    const tileset *set;
    uint32_t gid, flips;
    uint32_t global_id; // differs from `gid` where that is a template's
    cell_properties properties;
    const cJSON *shapes;
} placed_tile;

bool paint_shapes_in_cell(tiled_map *m, const placed_tile *tile, nav_point cell);
bool paint_object_layer(tiled_map *m, const tiled_layer *layer);
