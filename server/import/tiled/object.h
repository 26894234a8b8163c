// One object of a Tiled map, as it is read and painted. A tile's collision shapes are objects too.
#pragma once

#include "import/tiled/tiled.h"

typedef struct object {
    tiled_map *map;
    const cJSON *node, *template_node; // the template has whatever the object itself lacks
    const tileset *set;
    uint32_t gid, flips;
    nav_point points[NAV_MAX_POLYGON_POINTS]; // its outline
    size_t count;
    int quarter_steps; // the segments in a quarter of an ellipse
} object;

static inline const cJSON *member_owner(const object *o, const char *name) {
    return member(o->node, name) ? o->node : o->template_node;
}

static inline double object_number(const object *o, const char *name, double absent) {
    return member_number(o->map->im, member_owner(o, name), name, absent);
}

static inline const cJSON *object_member(const object *o, const char *name) {
    const cJSON *value = member(member_owner(o, name), name);
    return cJSON_IsFalse(value) ? NULL : value;
}

// An object's transform: its position on the screen, a rotation about that position as a cosine and
// a sine, and an offset in cells.
typedef struct pose {
    nav_point at, rotation, offset;
} pose;

// object.c

// Sets the object's template and its tile. A template's tile is from the template's own tileset.
bool resolve_object(object *o, const char *from, tileset *template_set);
// The id that the map's own tile layers have for the object's tile.
uint32_t object_global_id(const object *o);
cell_properties object_properties(const object *o, cell_properties inherited);

// outlines.c

// The cosine and sine of an angle, the same on every machine. Right angles are exact.
nav_point direction_of(double degrees);
// The box that a tile object is drawn in, before its tileset's offset.
bounds tile_object_box(const object *o, nav_point image);
// Where an image lands when it is drawn in a box. The tileset's offset stretches with the image.
bounds fit_image(importer *im, const tileset *set, nav_point image, bounds box);
// Sets the outline, in pixels from the object's position. Points, text and shapes with no size get
// an empty outline.
bool trace_outline(object *o);
pose pose_of(const object *o, map_projection projection, nav_point offset);
// Turns a point in pixels, relative to a pose, into cells.
nav_point place_point(map_projection projection, pose p, nav_point relative);
// Turns the whole outline into cells.
void place_outline(object *o, map_projection projection, nav_point offset);
bool paint_outline(const object *o, cell_brush brush);

// collision_shapes.c

bool paint_shapes_in_object(const object *o, const placed_tile *tile, nav_point offset);
