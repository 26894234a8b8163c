// The outlines of Tiled's objects. An outline is traced around the object's own position, then
// rotated as on the screen and turned into cells, and then painted.
#include <math.h>

#include "codec/number.h"
#include "import/tiled/object.h"

// Sums the series, because the results of libm differ between machines.
nav_point direction_of(double degrees) {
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

// Old maps give a tile object no size.
bounds tile_object_box(const object *o, nav_point image) {
    double width = object_number(o, "width", 0), height = object_number(o, "height", 0);
    if (width <= 0) width = image.x;
    if (height <= 0) height = image.y;
    const char *anchor = member_string(o->set ? o->set->node : NULL, "objectalignment");
    if (!*anchor || strcmp(anchor, "unspecified") == 0)
        anchor = o->map->projection.is_isometric ? "bottom" : "bottomleft";
    double left = strstr(anchor, "left") ? 0 : strstr(anchor, "right") ? -width : -width / 2;
    double top = strstr(anchor, "top") ? 0 : strstr(anchor, "bottom") ? -height : -height / 2;
    return (bounds){left, top, left + width, top + height};
}

bounds fit_image(importer *im, const tileset *set, nav_point image, bounds box) {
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
    bounds box = tile_object_box(o, image);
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

bool trace_outline(object *o) {
    nav_point size = {object_number(o, "width", 0), object_number(o, "height", 0)};
    const cJSON *points = object_member(o, object_member(o, "polygon") ? "polygon" : "polyline");
    double cap = fmin(size.x, size.y) / 2;
    o->count = 0;
    if (points) return trace_points(o, points);
    if (o->gid)
        trace_tile(o);
    else if (cap <= 0 || object_member(o, "point") || object_member(o, "text"))
        return true;
    else if (object_member(o, "ellipse"))
        trace_rounded(o, size, (nav_point){size.x / 2, size.y / 2});
    else if (object_member(o, "capsule"))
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

pose pose_of(const object *o, map_projection projection, nav_point offset) {
    return (pose){object_to_screen(projection,
                                   (nav_point){object_number(o, "x", 0), object_number(o, "y", 0)}),
                  direction_of(object_number(o, "rotation", 0)), offset};
}

nav_point place_point(map_projection projection, pose p, nav_point relative) {
    nav_point cell = screen_to_cells(
        projection, (nav_point){p.at.x + relative.x * p.rotation.x - relative.y * p.rotation.y,
                                p.at.y + relative.x * p.rotation.y + relative.y * p.rotation.x});
    return (nav_point){cell.x + p.offset.x, cell.y + p.offset.y};
}

void place_outline(object *o, map_projection projection, nav_point offset) {
    pose origin = pose_of(o, projection, offset);
    for (nav_point *p = o->points; p < o->points + o->count; p++)
        *p = place_point(projection, origin, object_to_screen(projection, *p));
}

bool paint_outline(const object *o, cell_brush brush) {
    tiled_map *m = o->map;
    if (m->im->error->code || !o->count) return !m->im->error->code;
    if (object_member(o, "polyline"))
        return canvas_paint_line(&m->canvas, o->points, o->count, brush);
    return canvas_paint_polygon(&m->canvas, o->points, o->count, brush);
}
