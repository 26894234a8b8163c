// The collision shapes of tiles. They are objects that go wherever their tile's image is drawn.
#include <math.h>

#include "import/tiled/object.h"

enum { SHAPE_QUARTER_STEPS = 8 }; // a curve strays by under half a percent of its radius
enum { SHAPE_WORK = 128 };        // what reading a collision shape counts as, in bytes

// In fractions of a tile. A shape that overhangs its tile's edge by up to MAX_STRAY is pulled to
// just inside, so that it does not touch the next cell.
static const double INSET = 1e-6;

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
        !resolve_object(o, tile->set->path ? tile->set->path : "", &template_set))
        return false;
    cell_brush brush = choose_brush(m, tile->global_id, object_properties(o, properties));
    brush.exits = turn_exits(m, brush.exits, tile->flips, f->origin.rotation);
    if (o->gid || !brush_paints(brush) || !trace_outline(o)) return !m->im->error->code;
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

bool paint_shapes_in_object(const object *o, const placed_tile *tile, nav_point offset) {
    tiled_map *m = o->map;
    nav_point image = tile_image_size(m, o->set, o->gid);
    bounds box = fit_image(m->im, o->set, image, tile_object_box(o, image));
    return paint_shapes(m, tile,
                        &(tile_frame){image, box, pose_of(o, m->projection, offset), false});
}
