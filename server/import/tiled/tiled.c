// Tiled maps: their geometry, their layers and their extent.
#include <math.h>
#include <stdio.h>

#include "import/tiled/tiled.h"

static const char DEFAULT_PROPERTY[] = "collides";

// Tiled lays hexagons out in whole pixels. The grid's centres are Tiled's, though its corners
// differ unless the side is half the tile.
static bool read_hexagons(tiled_map *m) {
    importer *im = m->im;
    bool by_cols = strcasecmp(member_string(im->document, "staggeraxis"), "x") == 0;
    bool is_even = strcasecmp(member_string(im->document, "staggerindex"), "even") == 0;
    nav_point tile = m->projection.tile_size;
    double side = member_number(im, im->document, "hexsidelength", 0);
    double size = 2 * floor((by_cols ? tile.y : tile.x) / 2);
    double tip = trunc(((by_cols ? tile.x : tile.y) - side) / 2), spacing = side + tip;
    if (!(side >= 0 && size > 0 && spacing >= size / 8 && spacing <= size * 8))
        return fail_invalid(im->error,
                            "tiles of %g by %g with a hexsidelength of %g are no hexagons", tile.x,
                            tile.y, side);
    if (*im->options->exits_property)
        return fail_invalid(im->error,
                            "exitsProperty needs square cells, but the map's layout is hexagonal");
    double inset = (spacing + tip) / 2 - spacing * 2 / 3;
    im->map->layout = (by_cols ? NAV_LAYOUT_HEX_ODD_COLS : NAV_LAYOUT_HEX_ODD_ROWS) + is_even;
    im->map->cell_size = size;
    im->map->line_spacing = spacing;
    im->map->origin = by_cols ? (nav_point){inset, 0} : (nav_point){0, inset};
    m->projection.spacing = by_cols ? (nav_point){spacing, size} : (nav_point){size, spacing};
    return true;
}

static void place_hexagons(tiled_map *m) {
    const imported_map *map = m->im->map;
    m->canvas.hexagons = (nav_grid_def){.cell_size = 1,
                                        .origin = screen_to_cells(m->projection, map->origin),
                                        .layout = map->layout,
                                        .line_spacing = 1};
}

static bool read_geometry(tiled_map *m) {
    importer *im = m->im;
    const char *orientation = member_string(im->document, "orientation");
    m->projection.is_isometric = strcasecmp(orientation, "isometric") == 0;
    bool is_hexagonal = strcasecmp(orientation, "hexagonal") == 0;
    if (*orientation && !m->projection.is_isometric && !is_hexagonal &&
        strcasecmp(orientation, "orthogonal") != 0)
        return fail_invalid(
            im->error, "it is %.32s, and only orthogonal, isometric and hexagonal maps make grids",
            orientation);
    nav_point size = m->projection.tile_size =
        (nav_point){member_number(im, im->document, "tilewidth", 0),
                    member_number(im, im->document, "tileheight", 0)};
    if (size.x < 1 || size.y < 1)
        return fail_invalid(im->error, "it needs a tilewidth and a tileheight of at least 1");
    if (is_hexagonal) return read_hexagons(m);
    if (size.x != size.y && !m->projection.is_isometric && !im->options->has_cell_size_case)
        return fail_invalid(im->error,
                            "its tiles are %g by %g, not square; give cellSize to make each tile a "
                            "square cell anyway",
                            size.x, size.y);
    im->map->cell_size = size.y;
    return true;
}

// Layers

typedef struct layer_walk {
    tiled_map *map;
    tiled_layer **last;
    uint64_t used_patterns;
} layer_walk;

static const char *join_path(importer *im, const char *group, const char *name) {
    size_t size = strlen(group) + strlen(name) + 2;
    char *path = importer_allocate(im, size, 1);
    if (path) snprintf(path, size, "%s%s%s", group, *group ? "/" : "", name);
    return path;
}

static bool read_layer(layer_walk *w, const cJSON *node, const tiled_layer *group,
                       tiled_layer *layer) {
    importer *im = w->map->im;
    const char *name = member_string(node, "name");
    *layer = (tiled_layer){node, .path = join_path(im, group->path, name)};
    if (!layer->path) return false;
    nav_point shift =
        screen_to_cells(w->map->projection, (nav_point){member_number(im, node, "offsetx", 0),
                                                        member_number(im, node, "offsety", 0)});
    layer->offset = (nav_point){group->offset.x + shift.x, group->offset.y + shift.y};
    layer->properties = read_cell_properties(w->map, node, group->properties);
    layer->naming = name_layer(im, name, layer->path, &w->used_patterns);
    layer->naming.by_layer |= group->naming.by_layer;
    layer->naming.by_wall_layer |= group->naming.by_wall_layer;
    layer->is_wall_name = is_wall_name(layer->path);
    layer->is_collision_name = is_collision_name(layer->path);
    layer->has_unread_parts = !has_objects(layer) || first_item(member(node, "objects"));
    return !im->error->code || failure_prefix(im->error, "layer \"%.64s\": ", layer->path);
}

// Flattens the groups. A layer takes on what its groups have.
static bool read_layers(layer_walk *w, const tiled_layer *group) {
    EACH_ITEM(node, member(group->node, "layers")) {
        const char *type = member_string(node, "type");
        if (strcmp(type, "imagelayer") == 0) {
            const char *name = member_string(node, "name");
            if (is_wall_name(name)) name_list_add(&w->map->wall_images, name);
            continue;
        }
        tiled_layer *layer = importer_allocate(w->map->im, 1, sizeof *layer);
        if (!layer || !read_layer(w, node, group, layer)) return false;
        if (strcmp(type, "group") == 0) {
            if (!read_layers(w, layer)) return false;
            continue;
        }
        name_list_add(&w->map->layer_names, layer->path);
        *w->last = layer;
        w->last = &layer->next;
    }
    return true;
}

// An infinite map's own width and height mean nothing.
static bounds find_extent(tiled_map *m) {
    const cJSON *root = m->im->document;
    bounds extent = {0};
    if (node_is_true(member(root, "infinite")))
        for (const tiled_layer *layer = m->layers; layer; layer = layer->next)
            if (!has_objects(layer)) extent = bounds_union(extent, tile_layer_extent(m, layer));
    if (extent.left != extent.right) return extent;
    return (bounds){0, 0, member_number(m->im, root, "width", 0),
                    member_number(m->im, root, "height", 0)};
}

static bool read_map(importer *im) {
    const Navd__V1__ImportGridRequest *given = im->options;
    bool has_own_property = *given->property && strcasecmp(given->property, SHAPES_PROPERTY) != 0;
    tiled_map m = {im, .property = has_own_property ? given->property : DEFAULT_PROPERTY};
    layer_walk walk = {&m, .last = &m.layers};
    if (!read_geometry(&m) || !read_value_set(im, &m.values) || !read_tilesets(&m) ||
        !read_layers(&walk, &(tiled_layer){im->document, .path = ""}) ||
        !check_layers_found(im, walk.used_patterns, &m.layer_names) ||
        !canvas_open(&m.canvas, im, find_extent(&m)))
        return false;
    if (im->map->layout) place_hexagons(&m);
    if (!apply_rules(&m)) return false;
    canvas_finish(&m.canvas);
    return true;
}

// Old JSON maps have no type.
static bool recognises(const importer *im) {
    return strcmp(member_string(im->document, "type"), "map") == 0 ||
           (member(im->document, "layers") && member(im->document, "tilewidth"));
}

const map_format tiled_format = {"Tiled", "tmx tmj json",
                                 OPTION_LAYER | OPTION_PROPERTY | OPTION_VALUES |
                                     OPTION_COST_PROPERTY | OPTION_EXITS_PROPERTY |
                                     OPTION_AREA_PROPERTY,
                                 recognises, read_map};
