// Tiled maps: their layers, their extent, and the choice of a rule.
#include <stdio.h>

#include "import/tiled/tiled.h"

static const char DEFAULT_PROPERTY[] = "collides";

static bool read_geometry(tiled_map *m) {
    importer *im = m->im;
    const char *orientation = member_string(im->document, "orientation");
    m->projection.is_isometric = strcasecmp(orientation, "isometric") == 0;
    if (*orientation && !m->projection.is_isometric && strcasecmp(orientation, "orthogonal") != 0)
        return fail_invalid(im->error,
                            "it is %.32s, and only orthogonal and isometric maps make square grids",
                            orientation);
    nav_point size = m->projection.tile_size =
        (nav_point){member_number(im, im->document, "tilewidth", 0),
                    member_number(im, im->document, "tileheight", 0)};
    if (size.x < 1 || size.y < 1)
        return fail_invalid(im->error, "it needs a tilewidth and a tileheight of at least 1");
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
    name_list names;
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
    layer->is_named = is_layer_named(im, name, layer->path, &w->used_patterns) || group->is_named;
    layer->is_wall_name = is_wall_name(layer->path);
    return !im->error->code || failure_prefix(im->error, "layer \"%.64s\": ", layer->path);
}

// Flattens the groups. A layer takes on what its groups have.
static bool read_layers(layer_walk *w, const tiled_layer *group) {
    EACH_ITEM(node, member(group->node, "layers")) {
        const char *type = member_string(node, "type");
        if (strcmp(type, "imagelayer") == 0) continue;
        tiled_layer *layer = importer_allocate(w->map->im, 1, sizeof *layer);
        if (!layer || !read_layer(w, node, group, layer)) return false;
        if (strcmp(type, "group") == 0) {
            if (!read_layers(w, layer)) return false;
            continue;
        }
        name_list_add(&w->names, layer->path);
        *w->last = layer;
        w->last = &layer->next;
    }
    return true;
}

static bool has_objects(const tiled_layer *layer) {
    return strcmp(member_string(layer->node, "type"), "objectgroup") == 0;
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

// Rules

static bool is_asked_for(const tiled_map *m, const tiled_layer *layer) {
    return layer->is_named || !m->im->options->n_layer;
}

static bool is_solid(const tiled_map *m, const tiled_layer *layer) {
    return layer->is_wall_name && is_asked_for(m, layer);
}

// Paints the layers that `chooses` accepts, and lists their names in `read`.
static bool run_pass(tiled_map *m, tiled_pass pass,
                     bool (*chooses)(const tiled_map *, const tiled_layer *), name_list *read) {
    m->pass = pass;
    m->missing = NULL;
    *read = (name_list){0};
    for (const tiled_layer *layer = m->layers; layer; layer = layer->next)
        if (chooses(m, layer) && !has_objects(layer) && !charge_tile_layer(m, layer)) return false;
    for (const tiled_layer *layer = m->layers; layer; layer = layer->next) {
        if (!chooses(m, layer)) continue;
        name_list_add(read, layer->path);
        bool ok = has_objects(layer) ? paint_object_layer(m, layer) : paint_tile_layer(m, layer);
        if (!ok) return failure_prefix(m->im->error, "layer \"%.64s\": ", layer->path);
    }
    return true;
}

static bool check_nothing_missing(tiled_map *m) {
    return !m->missing || fail_missing_file(m->im, m->missing);
}

// A mistyped property would otherwise give a map with no walls.
static bool check_property_exists(tiled_map *m, const char *option, const char *name) {
    name_list known = {0};
    return !*name || list_properties(m, name, &known) ||
           fail_invalid(m->im->error,
                        "%s: nothing has \"%.64s\"; its properties and classes are %s", option,
                        name, name_list_text(&known));
}

static bool asks_for_shapes(const importer *im) {
    return strcasecmp(im->options->property, SHAPES_PROPERTY) == 0;
}

static bool apply_options(tiled_map *m) {
    const char *property = m->im->options->property, *values = m->im->options->values;
    tiled_pass pass = asks_for_shapes(m->im) ? PASS_SHAPES
                      : *property            ? PASS_PROPERTY
                                             : PASS_EVERYTHING;
    name_list read;
    if (!run_pass(m, pass, is_asked_for, &read) || !check_nothing_missing(m) ||
        !check_property_exists(m, "property", property))
        return false;
    importer_explain(m->im, "walls are the %stiles%s%.64s%s%.64s%s in %s",
                     pass == PASS_SHAPES ? "collision shapes, and the " : "",
                     *values ? " with ids " : " and objects", values, *property ? " marked \"" : "",
                     *property ? m->property : "", *property ? "\"" : "", name_list_text(&read));
    return true;
}

static bool fail_no_rule(tiled_map *m, const name_list *layers) {
    name_list properties = {0};
    list_properties(m, "", &properties);
    return fail_invalid(m->im->error,
                        "give layer, property or values to say what a wall is. Layers: %s. "
                        "Properties: %s",
                        name_list_text(layers), name_list_text(&properties));
}

static bool apply_shapes(tiled_map *m, const name_list *layers) {
    name_list read;
    if (m->has_unread_shapes &&
        !(run_pass(m, PASS_SHAPES, is_asked_for, &read) && check_nothing_missing(m)))
        return false;
    if (!m->canvas.has_marks) return *m->im->options->cost_property || fail_no_rule(m, layers);
    importer_explain(m->im, "walls are the collision shapes of tiles");
    return true;
}

static void mention_shapes(const tiled_map *m) {
    if (m->has_unread_shapes)
        importer_explain(m->im, "property=%s would read the collision shapes of tiles",
                         SHAPES_PROPERTY);
}

// Finds the walls when no option names them: by the default property, else by layer names, else by
// collision shapes. A file that was not sent might hold that property, so the reply mentions it.
static bool apply_conventions(tiled_map *m, const name_list *layers) {
    name_list read;
    if (!run_pass(m, PASS_PROPERTY, is_asked_for, &read)) return false;
    if (m->canvas.has_marks) {
        importer_explain(m->im, "walls are the tiles and objects marked \"%s\"", DEFAULT_PROPERTY);
        mention_shapes(m);
        return check_nothing_missing(m);
    }
    const char *unread = m->missing;
    if (!run_pass(m, PASS_EVERYTHING, is_solid, &read) || !check_nothing_missing(m)) return false;
    if (!*read.text && unread) return fail_missing_file(m->im, unread);
    if (!*read.text) return apply_shapes(m, layers);
    importer_explain(m->im, "walls are the tiles and objects in %s", read.text);
    mention_shapes(m);
    if (unread) importer_explain(m->im, "\"%.100s\" was not sent, so it was not read", unread);
    return true;
}

static bool apply_costs(tiled_map *m) {
    const char *property = m->im->options->cost_property;
    name_list read;
    if (!canvas_keep_costs(&m->canvas) || !run_pass(m, PASS_COSTS, is_asked_for, &read) ||
        !check_nothing_missing(m) || !check_property_exists(m, "costProperty", property))
        return false;
    importer_explain(m->im, "costs are \"%.64s\" in %s", property, name_list_text(&read));
    return true;
}

static bool read_map(importer *im) {
    const Navd__V1__ImportGridRequest *given = im->options;
    bool has_own_property = *given->property && !asks_for_shapes(im);
    tiled_map m = {im, .property = has_own_property ? given->property : DEFAULT_PROPERTY};
    layer_walk walk = {&m, .last = &m.layers};
    if (!read_geometry(&m) || !read_value_set(im, &m.values) || !read_tilesets(&m) ||
        !read_layers(&walk, &(tiled_layer){im->document, .path = ""}) ||
        !check_layers_found(im, walk.used_patterns, &walk.names) ||
        !canvas_open(&m.canvas, im, find_extent(&m)))
        return false;
    bool has_costs = *given->cost_property;
    bool has_rule = *given->property || *given->values || (given->n_layer && !has_costs);
    if (!(has_rule ? apply_options(&m) : apply_conventions(&m, &walk.names))) return false;
    if (has_costs && !apply_costs(&m)) return false;
    canvas_finish(&m.canvas);
    return true;
}

// Old JSON maps have no type.
static bool recognises(const importer *im) {
    return strcmp(member_string(im->document, "type"), "map") == 0 ||
           (member(im->document, "layers") && member(im->document, "tilewidth"));
}

const map_format tiled_format = {
    "Tiled", "tmx tmj json", OPTION_LAYER | OPTION_PROPERTY | OPTION_VALUES | OPTION_COST_PROPERTY,
    recognises, read_map};
