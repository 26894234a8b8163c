// Paints the IntGrid values, tiles and entities of LDtk layers.
#include <math.h>
#include <stdlib.h>

#include "base/buffer.h"
#include "codec/number.h"
#include "import/ldtk/ldtk.h"

// A level of a free layout is moved to the nearest cell, so that its walls keep their thickness.
static bounds level_cells(const project *p, const level *l) {
    double left = round(l->box.left / p->cell_size), top = round(l->box.top / p->cell_size);
    return (bounds){left, top, left + ceil((l->box.right - l->box.left) / p->cell_size),
                    top + ceil((l->box.bottom - l->box.top) / p->cell_size)};
}

// A layer of one level, to paint on in that layer's pixels.
typedef struct layer_painter {
    project *project;
    bounds cells;
    nav_point offset;
    double grid_size;
    layer_rule rule;
} layer_painter;

static bool paint_box(const layer_painter *painter, nav_point at, nav_point size,
                      cell_brush brush) {
    project *p = painter->project;
    double left = painter->cells.left + (at.x + painter->offset.x) / p->cell_size;
    double top = painter->cells.top + (at.y + painter->offset.y) / p->cell_size;
    bounds box = {fmax(left, painter->cells.left), fmax(top, painter->cells.top),
                  fmin(left + size.x / p->cell_size, painter->cells.right),
                  fmin(top + size.y / p->cell_size, painter->cells.bottom)};
    return importer_charge(p->im, canvas_paint_box(&p->canvas, box, brush));
}

static bool paint_wall(const layer_painter *painter, nav_point at, nav_point size) {
    return paint_box(painter, at, size, WALL_BRUSH);
}

static const cJSON *find_value(importer *im, const cJSON *definition, uint32_t value) {
    EACH_ITEM(item, member(definition, "intGridValues")) {
        if (!importer_charge(im, 16)) break;
        if (member_number(im, item, "value", 0) == value) return item;
    }
    return NULL;
}

static bool is_wall_value(const layer_painter *painter, const cJSON *definition, uint32_t value) {
    project *p = painter->project;
    if (p->values.count && !painter->rule.is_whole ? !value_set_has(&p->values, value) : !value)
        return false;
    return !painter->rule.test ||
           test_value(p, definition, find_value(p->im, definition, value), painter->rule.test);
}

static cell_brush brush_for(const layer_painter *painter, const cJSON *definition, uint32_t value) {
    if (!painter->rule.gives_areas)
        return is_wall_value(painter, definition, value) ? WALL_BRUSH : (cell_brush){0};
    return (cell_brush){.has_area = value && check_area(painter->project->im, "areas", value),
                        .area = (uint8_t)value};
}

static bool paint_int_grid(const layer_painter *painter, const cJSON *layer) {
    importer *im = painter->project->im;
    double width = member_number(im, layer, "__cWid", 0),
           height = member_number(im, layer, "__cHei", 0);
    text data = text_of(member_string(layer, "intGridCsv"));
    if (width < 1 || height < 1 || width * height > (double)data.size)
        return fail_invalid(im->error, "its intGridCsv does not fill %g by %g cells", width,
                            height);
    size_t cols = (size_t)width, rows = (size_t)height;
    uint32_t *values = importer_allocate(im, cols * rows, sizeof *values);
    if (!values || !read_number_list(im, data, values, cols * rows)) return false;
    const cJSON *definition = layer_definition(painter->project, layer);
    cell_brush brush = {0};
    for (size_t row = 0, i = 0; row < rows; row++) {
        for (size_t col = 0; col < cols; col++, i++) {
            if (!i || values[i] != values[i - 1]) brush = brush_for(painter, definition, values[i]);
            nav_point at = {(double)col * painter->grid_size, (double)row * painter->grid_size};
            if ((brush.set || brush.has_area) &&
                !paint_box(painter, at, (nav_point){painter->grid_size, painter->grid_size}, brush))
                return false;
        }
    }
    return true;
}

static nav_point member_pair(importer *im, const cJSON *node, const char *name) {
    text y = text_of(member_string(node, name)), x = text_cut(&y, ',');
    nav_point pair = {0};
    if (!read_double(trim_space(x), &pair.x) || !read_double(trim_space(y), &pair.y) ||
        fabs(pair.x) + fabs(pair.y) > 1e10)
        fail_invalid(im->error, "a \"%s\" is not a pair of numbers", name);
    return im->error->code ? (nav_point){0} : pair;
}

static int compare_ids(const void *left, const void *right) {
    const double *a = left, *b = right;
    return (*a > *b) - (*a < *b);
}

// Fills `ids` with the tiles that have an enum tag that passes the test, as sorted doubles.
static bool list_tagged_tiles(project *p, const cJSON *tileset, name_test *test, buffer *ids) {
    EACH_ITEM(tag, member(tileset, "enumTags")) {
        if (!test(p, member_string(tag, "enumValueId"))) continue;
        text rest = trim_space(text_of(member_string(tag, "tileIds")));
        if (!importer_charge(p->im, rest.size)) return false;
        for (double id; rest.size; buffer_append(ids, &id, sizeof id))
            if (!read_double(trim_space(text_cut(&rest, ',')), &id))
                return fail_invalid(p->im->error, "the tileIds of an enum tag are not numbers");
    }
    if (ids->failed) return importer_fail_memory(p->im);
    if (ids->size) qsort(ids->data, ids->size / sizeof(double), sizeof(double), compare_ids);
    return true;
}

static bool is_tagged(importer *im, const cJSON *tile, const buffer *ids) {
    double id = member_number(im, tile, "t", -1);
    return ids->size && bsearch(&id, ids->data, ids->size / sizeof id, sizeof id, compare_ids);
}

static bool paint_tile_list(const layer_painter *painter, const cJSON *tiles, const buffer *ids) {
    importer *im = painter->project->im;
    EACH_ITEM(tile, tiles) {
        if (painter->rule.test && !is_tagged(im, tile, ids)) continue;
        if (!paint_wall(painter, member_pair(im, tile, "px"),
                        (nav_point){painter->grid_size, painter->grid_size}))
            return false;
    }
    return true;
}

static bool paint_tiles(const layer_painter *painter, const cJSON *layer) {
    project *p = painter->project;
    const cJSON *tileset = tileset_definition(p, layer);
    size_t marks = p->canvas.marks;
    buffer ids = {.memory = p->im->memory};
    bool ok = (!painter->rule.test || list_tagged_tiles(p, tileset, painter->rule.test, &ids)) &&
              paint_tile_list(painter, member(layer, "gridTiles"), &ids) &&
              paint_tile_list(painter, member(layer, "autoLayerTiles"), &ids);
    buffer_free(&ids);
    if (p->canvas.marks > marks &&
        member_number(p->im, tileset, "tileGridSize", 0) > painter->grid_size)
        name_list_add(&p->large_tiles, member_string(layer, "__identifier"));
    return ok;
}

static bool paint_entities(const layer_painter *painter, const cJSON *entities) {
    importer *im = painter->project->im;
    EACH_ITEM(entity, entities) {
        if (painter->rule.test && !test_entity(painter->project, entity, painter->rule.test))
            continue;
        nav_point at = member_pair(im, entity, "px"), pivot = member_pair(im, entity, "__pivot");
        nav_point size = {member_number(im, entity, "width", 0),
                          member_number(im, entity, "height", 0)};
        if (!paint_wall(painter, (nav_point){at.x - pivot.x * size.x, at.y - pivot.y * size.y},
                        size))
            return false;
    }
    return true;
}

// The tiles of an IntGrid layer are the pictures of its values, so only a tag makes them walls.
bool paint_layer(project *p, const level *l, const cJSON *layer, layer_rule rule) {
    layer_painter painter = {p,
                             level_cells(p, l),
                             {member_number(p->im, layer, "__pxTotalOffsetX", 0),
                              member_number(p->im, layer, "__pxTotalOffsetY", 0)},
                             member_number(p->im, layer, "__gridSize", 0),
                             rule};
    bool has_values = is_int_grid(layer) && (!rule.test || rule.places & IN_VALUES);
    bool has_tiles = rule.test ? rule.places & IN_TAGS : !is_int_grid(layer);
    return (!has_values || paint_int_grid(&painter, layer)) &&
           (!has_tiles || paint_tiles(&painter, layer)) &&
           paint_entities(&painter, member(layer, "entityInstances"));
}

bool lay_out_levels(project *p) {
    if (p->cell_size == 0) return fail_invalid(p->im->error, "the options leave no layer to read");
    bounds extent = {0};
    for (size_t i = 0; i < p->found.level_count; i++)
        extent = bounds_union(extent, level_cells(p, &p->found.levels[i]));
    if (!canvas_open(&p->canvas, p->im, extent)) return false;
    canvas_paint_box(&p->canvas, extent, (cell_brush){.set = CELL_ABSENT});
    for (size_t i = 0; i < p->found.level_count; i++) {
        bounds cells = level_cells(p, &p->found.levels[i]);
        if (!importer_charge(
                p->im, canvas_paint_box(&p->canvas, cells, (cell_brush){.clear = CELL_ABSENT})))
            return false;
    }
    return true;
}
