// Tiled's objects. Each becomes an outline around its own position, which is rotated as on the
// screen and then painted. A tile's collision shapes are objects too, which go where its image
// goes.
#include <math.h>

#include "codec/number.h"
#include "import/tiled/tiled.h"

enum { QUARTER_STEPS = 64 };      // a curve strays by under a ten-thousandth of its radius
enum { SHAPE_QUARTER_STEPS = 8 }; // or by half a percent, in a shape that a map repeats
enum { SHAPE_WORK = 128 };        // what reading a collision shape counts as, in bytes

// In fractions of a tile. A shape that overhangs its tile's edge by up to MAX_STRAY is pulled to
// just inside, so that it does not touch the next cell.
static const double INSET = 1e-6;

typedef struct object {
    tiled_map *map;
    const cJSON *node, *template_node; // the template has whatever the object itself lacks
    const tileset *set;
    uint32_t gid, flips;
    nav_point points[NAV_MAX_POLYGON_POINTS];
    size_t count;
    int quarter_steps;
} object;

static const cJSON *owner_of(const object *o, const char *name) {
    return member(o->node, name) ? o->node : o->template_node;
}

static double number_of(const object *o, const char *name, double absent) {
    return member_number(o->map->im, owner_of(o, name), name, absent);
}

static const cJSON *member_of(const object *o, const char *name) {
    const cJSON *value = member(owner_of(o, name), name);
    return cJSON_IsFalse(value) ? NULL : value;
}

// The cosine and sine, by their series: libm's differ between machines. Right angles are exact.
static nav_point direction_of(double degrees) {
    double quarters = round(degrees / 90), angle = (degrees - quarters * 90) * (M_PI / 180);
    nav_point unit = {1, 1};
    for (int n = 16; n > 0; n -= 2) {
        unit.x = 1 - unit.x * angle * angle / (n * (n - 1));
        unit.y = 1 - unit.y * angle * angle / (n * (n + 1));
    }
    unit.y *= angle;
    for (int64_t turns = (int64_t)quarters & 3; turns--;) unit = (nav_point){-unit.y, unit.x};
    return unit;
}

// Outlines, in pixels from the object's position

static void trace_box(object *o, bounds box) {
    nav_point corners[] = {
        {box.left, box.top}, {box.right, box.top}, {box.right, box.bottom}, {box.left, box.bottom}};
    memcpy(o->points, corners, sizeof corners);
    o->count = COUNT_OF(corners);
}

// A box with rounded corners: an ellipse or a capsule.
static void trace_rounded(object *o, nav_point size, nav_point radius) {
    for (int quarter = 0; quarter < 4; quarter++) {
        nav_point centre = {quarter == 0 || quarter == 3 ? size.x - radius.x : radius.x,
                            quarter < 2 ? size.y - radius.y : radius.y};
        for (int step = 0; step <= o->quarter_steps; step++) {
            nav_point unit = direction_of(90 * (quarter + (double)step / o->quarter_steps));
            o->points[o->count++] =
                (nav_point){centre.x + unit.x * radius.x, centre.y + unit.y * radius.y};
        }
    }
}

// The box that a tile object is drawn in, before its tileset's offset. Old maps give it no size.
static bounds tile_box(const object *o, nav_point image) {
    double width = number_of(o, "width", 0), height = number_of(o, "height", 0);
    if (width <= 0) width = image.x;
    if (height <= 0) height = image.y;
    const char *anchor = member_string(o->set ? o->set->node : NULL, "objectalignment");
    if (!*anchor || strcmp(anchor, "unspecified") == 0)
        anchor = o->map->projection.is_isometric ? "bottom" : "bottomleft";
    double left = strstr(anchor, "left") ? 0 : strstr(anchor, "right") ? -width : -width / 2;
    double top = strstr(anchor, "top") ? 0 : strstr(anchor, "bottom") ? -height : -height / 2;
    return (bounds){left, top, left + width, top + height};
}

// Where an image lands when it is drawn in a box. The tileset's offset stretches with the image.
static bounds fit_image(importer *im, const tileset *set, nav_point image, bounds box) {
    const cJSON *node = set ? set->node : NULL, *offset = member(node, "tileoffset");
    nav_point scale = {(box.right - box.left) / image.x, (box.bottom - box.top) / image.y};
    if (strcmp(member_string(node, "fillmode"), "preserve-aspect-fit") == 0)
        scale.x = scale.y = fmin(scale.x, scale.y);
    double x = (box.left + box.right) / 2 + member_number(im, offset, "x", 0) * scale.x;
    double y = (box.top + box.bottom) / 2 + member_number(im, offset, "y", 0) * scale.y;
    nav_point half = {image.x * scale.x / 2, image.y * scale.y / 2};
    return (bounds){x - half.x, y - half.y, x + half.x, y + half.y};
}

// On an isometric map a tile stands on a diamond of its width, at the foot of its box. An offset
// there serves to set the image on that diamond.
static void trace_tile(object *o) {
    tiled_map *m = o->map;
    if (o->set && !o->set->tiles) note_missing(m, o->set->path);
    nav_point image = tile_image_size(m, o->set, o->gid), tile = m->projection.tile_size;
    bounds box = tile_box(o, image);
    if (!m->projection.is_isometric) {
        trace_box(o, fit_image(m->im, o->set, image, box));
        return;
    }
    nav_point foot =
        screen_to_cells(m->projection, (nav_point){(box.left + box.right) / 2, box.bottom});
    double side = (box.right - box.left) / tile.x;
    trace_box(o, (bounds){(foot.x - side) * tile.y, (foot.y - side) * tile.y, foot.x * tile.y,
                          foot.y * tile.y});
}

static bool add_point(object *o, nav_point point) {
    if (o->count == NAV_MAX_POLYGON_POINTS)
        return fail_invalid(o->map->im->error, "has over %d points", NAV_MAX_POLYGON_POINTS);
    o->points[o->count++] = point;
    return true;
}

// JSON has a list of points, and XML has "x,y x,y".
static bool trace_points(object *o, const cJSON *shape) {
    importer *im = o->map->im;
    EACH_ITEM(item, cJSON_IsArray(shape) ? shape : NULL) {
        nav_point point = {member_number(im, item, "x", 0), member_number(im, item, "y", 0)};
        if (!add_point(o, point)) return false;
    }
    for (text rest = text_of(member_string(shape, "points")); (rest = trim_space(rest)).size;) {
        text pair = text_cut(&rest, ' '), y = pair, x = text_cut(&y, ',');
        nav_point point;
        if (!read_double(x, &point.x) || !read_double(y, &point.y) ||
            fabs(point.x) + fabs(point.y) > 1e10)
            return fail_invalid(im->error, "has the point \"%.*s\"", TEXT_QUOTE(pair));
        if (!add_point(o, point)) return false;
    }
    return true;
}

// Points, text and shapes with no size get no outline.
static bool trace(object *o) {
    nav_point size = {number_of(o, "width", 0), number_of(o, "height", 0)};
    const cJSON *points = member_of(o, member_of(o, "polygon") ? "polygon" : "polyline");
    double cap = fmin(size.x, size.y) / 2;
    o->count = 0;
    if (points) return trace_points(o, points);
    if (o->gid)
        trace_tile(o);
    else if (cap <= 0 || member_of(o, "point") || member_of(o, "text"))
        return true;
    else if (member_of(o, "ellipse"))
        trace_rounded(o, size, (nav_point){size.x / 2, size.y / 2});
    else if (member_of(o, "capsule"))
        trace_rounded(o, size, (nav_point){cap, cap});
    else
        trace_box(o, (bounds){0, 0, size.x, size.y});
    return true;
}

// On an isometric map both of an object's axes run along the tiles, and count in tile heights.
static nav_point object_to_screen(map_projection projection, nav_point p) {
    if (!projection.is_isometric) return p;
    return (nav_point){(p.x - p.y) * projection.tile_size.x / projection.tile_size.y / 2,
                       (p.x + p.y) / 2};
}

// An object's transform: its position on the screen, a rotation about that position as a cosine and
// a sine, and an offset in cells.
typedef struct pose {
    nav_point at, rotation, offset;
} pose;

static pose pose_of(const object *o, map_projection projection, nav_point offset) {
    return (pose){
        object_to_screen(projection, (nav_point){number_of(o, "x", 0), number_of(o, "y", 0)}),
        direction_of(number_of(o, "rotation", 0)), offset};
}

// Turns a point in pixels, relative to a pose, into cells.
static nav_point place_point(map_projection projection, pose p, nav_point relative) {
    nav_point cell = screen_to_cells(
        projection, (nav_point){p.at.x + relative.x * p.rotation.x - relative.y * p.rotation.y,
                                p.at.y + relative.x * p.rotation.y + relative.y * p.rotation.x});
    return (nav_point){cell.x + p.offset.x, cell.y + p.offset.y};
}

static void place_outline(object *o, map_projection projection, nav_point offset) {
    pose origin = pose_of(o, projection, offset);
    for (nav_point *p = o->points; p < o->points + o->count; p++)
        *p = place_point(projection, origin, object_to_screen(projection, *p));
}

// Sets the object's template and its tile. A template's tile is from the template's own tileset.
static bool resolve(object *o, const char *from, tileset *template_set) {
    importer *im = o->map->im;
    const char *reference = member_string(o->node, "template");
    const char *path = *reference ? resolve_path(im, from, reference) : NULL;
    sent_file *file = NULL;
    if (*reference && !importer_load(im, path, &file)) return false;
    if (path && !file) note_missing(o->map, path);
    if (file && !importer_charge(im, file->data.size)) return false;
    o->template_node = file ? member(file->document, "object") : NULL;
    if (file && !o->template_node)
        return fail_invalid(im->error, "\"%.100s\" is not a template", path);
    uint32_t flipped = (uint32_t)(int64_t)number_of(o, "gid", 0);
    o->gid = flipped & GID_MASK;
    o->flips = flipped & (FLIP_HORIZONTAL | FLIP_VERTICAL);
    o->set = NULL;
    if (!o->gid) return true;
    if (member(o->node, "gid") || !file) {
        o->set = find_tileset(o->map, o->gid);
    } else if (read_tileset_reference(o->map, path, member(file->document, "tileset"),
                                      template_set)) {
        load_tileset(o->map, template_set);
        o->set = template_set;
    }
    return !im->error->code;
}

// The id that the map's own tile layers have for the object's tile.
static uint32_t global_id(const object *o) {
    const tiled_map *m = o->map;
    if (!m->values.count || !o->set || !o->set->path || member(o->node, "gid")) return o->gid;
    importer_charge(m->im, m->tileset_count * 16);
    for (const tileset *set = m->tilesets; set < m->tilesets + m->tileset_count; set++)
        if (set->path && strcmp(set->path, o->set->path) == 0)
            return o->gid - o->set->first_gid + set->first_gid;
    return 0;
}

// An object has one class: its own, else its template's, else its tile's.
static cell_properties object_properties(const object *o, cell_properties inherited) {
    tiled_map *m = o->map;
    if (*class_of(o->node))
        inherited = read_properties(m, member(o->template_node, "properties"), inherited);
    else
        inherited = read_cell_properties(m, o->template_node, inherited);
    return read_cell_properties(m, o->node, inherited);
}

static bool paint_outline(const object *o, cell_brush brush) {
    tiled_map *m = o->map;
    if (m->im->error->code || !o->count) return !m->im->error->code;
    if (member_of(o, "polyline")) return canvas_paint_line(&m->canvas, o->points, o->count, brush);
    return canvas_paint_polygon(&m->canvas, o->points, o->count, brush);
}

// Collision shapes

// A tile's image, and where it is drawn.
typedef struct tile_frame {
    nav_point image;
    bounds box; // in pixels from `origin`
    pose origin;
    // It is a hexagon's own tile, whose centre is at `origin.offset`. The images of those overlap
    // their neighbours, so a shape in one counts for that cell alone.
    bool is_hexagon;
} tile_frame;

// Shapes are drawn as on a map of one cell: the image, or a diamond at its foot.
static map_projection shape_projection(importer *im, const tileset *set, nav_point image) {
    const cJSON *grid = member(set->node, "grid");
    if (strcmp(member_string(grid, "orientation"), "isometric") != 0)
        return (map_projection){.tile_size = image};
    return (map_projection){.is_isometric = true,
                            .tile_size = {fmax(1, member_number(im, grid, "width", image.x)),
                                          fmax(1, member_number(im, grid, "height", image.y))}};
}

static double pull_inside(double value) {
    return value < -MAX_STRAY || value > 1 + MAX_STRAY ? value
                                                       : fmin(fmax(value, INSET), 1 - INSET);
}

// Turns a point of a collision shape, in fractions of its tile, into pixels from the frame's
// origin.
static nav_point shape_to_frame(map_projection projection, const tile_frame *f, uint32_t flips,
                                nav_point p) {
    p = (nav_point){pull_inside(p.x), pull_inside(p.y)};
    if (projection.is_isometric)
        p = (nav_point){(p.x - p.y + 1) / 2 * projection.tile_size.x / f->image.x,
                        1 + (p.x + p.y - 2) / 2 * projection.tile_size.y / f->image.y};
    if (flips & FLIP_DIAGONAL) p = (nav_point){p.y, p.x};
    if (flips & FLIP_HORIZONTAL) p.x = 1 - p.x;
    if (flips & FLIP_VERTICAL) p.y = 1 - p.y;
    return (nav_point){f->box.left + p.x * (f->box.right - f->box.left),
                       f->box.top + p.y * (f->box.bottom - f->box.top)};
}

static bool paint_shape(object *o, const placed_tile *tile, const tile_frame *f,
                        cell_properties properties) {
    tiled_map *m = o->map;
    tileset template_set;
    if (!importer_charge(m->im, SHAPE_WORK) ||
        !resolve(o, tile->set->path ? tile->set->path : "", &template_set))
        return false;
    cell_brush brush = choose_brush(m, tile->global_id, object_properties(o, properties));
    brush.exits = turn_exits(m, brush.exits, tile->flips, f->origin.rotation);
    if (o->gid || !brush_paints(brush) || !trace(o)) return !m->im->error->code;
    if (f->is_hexagon) {
        if (o->count) canvas_paint_hexagon(&m->canvas, f->origin.offset, brush);
        return true;
    }
    map_projection projection = shape_projection(m->im, tile->set, f->image);
    place_outline(o, projection, (nav_point){0});
    for (nav_point *p = o->points; p < o->points + o->count; p++)
        *p = place_point(m->projection, f->origin, shape_to_frame(projection, f, tile->flips, *p));
    return paint_outline(o, brush);
}

// A tile that has the property or a cost has been painted whole, so its shapes do not inherit
// those.
static bool paint_shapes(tiled_map *m, const placed_tile *tile, const tile_frame *f) {
    bool is_solid = m->pass == PASS_SHAPES && tile->properties.solidity != SOLIDITY_GROUND;
    cell_properties properties = read_cell_properties(
        m, tile->shapes, (cell_properties){.solidity = is_solid ? SOLIDITY_WALL : SOLIDITY_UNSET});
    object o;
    o.map = m;
    o.quarter_steps = SHAPE_QUARTER_STEPS;
    EACH_ITEM(node, member(tile->shapes, "objects")) {
        o.node = node;
        if (!paint_shape(&o, tile, f, properties))
            return failure_prefix(m->im->error, "a collision shape of tile %u: ", tile->gid);
    }
    return true;
}

// An image stands on the bottom left corner of the box around its cell, even once it is turned.
bool paint_shapes_in_cell(tiled_map *m, const placed_tile *tile, nav_point cell) {
    nav_point image = tile_image_size(m, tile->set, tile->gid), grid = m->projection.tile_size;
    bool fills_cell = strcmp(member_string(tile->set->node, "tilerendersize"), "grid") == 0;
    nav_point size = fills_cell ? grid : image;
    bounds box = fit_image(m->im, tile->set, image, (bounds){0, -size.y, size.x, 0});
    if (tile->flips & FLIP_DIAGONAL) {
        double shift = (size.y - size.x) / 2, x = (box.left + box.right) / 2 + shift;
        double y = (box.top + box.bottom) / 2 + shift;
        nav_point half = {(box.bottom - box.top) / 2, (box.right - box.left) / 2};
        box = (bounds){x - half.x, y - half.y, x + half.x, y + half.y};
    }
    nav_point corner = {m->projection.is_isometric ? -grid.x / 2 : 0, grid.y};
    return paint_shapes(
        m, tile,
        &(tile_frame){
            image, box, {corner, {1, 0}, cell}, m->canvas.hexagons.layout != NAV_LAYOUT_SQUARE});
}

static bool paint_shapes_in_object(const object *o, const placed_tile *tile, nav_point offset) {
    tiled_map *m = o->map;
    nav_point image = tile_image_size(m, o->set, o->gid);
    bounds box = fit_image(m->im, o->set, image, tile_box(o, image));
    return paint_shapes(m, tile,
                        &(tile_frame){image, box, pose_of(o, m->projection, offset), false});
}

// Object layers

static bool paint_object(object *o, const tiled_layer *layer) {
    tiled_map *m = o->map;
    tileset template_set;
    if (!resolve(o, "", &template_set)) return false;
    bool has_class = *class_of(o->node) || *class_of(o->template_node);
    cell_properties of_tile = tile_properties(m, o->set, o->gid, !has_class);
    if (of_tile.has_exits)
        of_tile.exits =
            turn_exits(m, of_tile.exits, o->flips, direction_of(number_of(o, "rotation", 0)));
    cell_properties properties =
        object_properties(o, inherit_properties(of_tile, layer->properties));
    placed_tile tile = {o->set,     o->gid,
                        o->flips,   global_id(o),
                        properties, .shapes = tile_shapes(m, o->set, o->gid, properties)};
    cell_brush brush = choose_brush(m, tile.global_id, properties);
    if (brush_paints(brush) && trace(o)) {
        m->has_empty_walls |= brush.set && !o->count;
        place_outline(o, m->projection, layer->offset);
        paint_outline(o, brush);
    }
    return !m->im->error->code && (!tile.shapes || paint_shapes_in_object(o, &tile, layer->offset));
}

bool paint_object_layer(tiled_map *m, const tiled_layer *layer) {
    object o;
    o.map = m;
    o.quarter_steps = QUARTER_STEPS;
    EACH_ITEM(node, member(layer->node, "objects")) {
        double id;
        o.node = node;
        if (paint_object(&o, layer)) continue;
        return node_number(member(node, "id"), &id) &&
               failure_prefix(m->im->error, "object %g: ", id);
    }
    return true;
}
