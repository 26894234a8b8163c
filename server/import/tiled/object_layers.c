// Paints the objects of an object layer, and the collision shapes of those that are tiles.
#include "import/tiled/object.h"

enum { QUARTER_STEPS = 64 }; // a curve strays by under a ten-thousandth of its radius

static bool paint_object(object *o, const tiled_layer *layer) {
    tiled_map *m = o->map;
    tileset template_set;
    if (!resolve_object(o, "", &template_set)) return false;
    bool has_class = *class_of(o->node) || *class_of(o->template_node);
    cell_properties of_tile = tile_properties(m, o->set, o->gid, !has_class);
    if (of_tile.has_exits)
        of_tile.exits =
            turn_exits(m, of_tile.exits, o->flips, direction_of(object_number(o, "rotation", 0)));
    cell_properties properties =
        object_properties(o, inherit_properties(of_tile, layer->properties));
    placed_tile tile = {o->set,     o->gid,
                        o->flips,   object_global_id(o),
                        properties, .shapes = tile_shapes(m, o->set, o->gid, properties)};
    cell_brush brush = choose_brush(m, tile.global_id, properties);
    if (brush_paints(brush) && trace_outline(o)) {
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
