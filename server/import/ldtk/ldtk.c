// LDtk projects and single level files.
#include <math.h>

#include "codec/number.h"
#include "import/document.h"
#include "import/ldtk/levels.h"
#include "import/rule.h"

typedef enum ldtk_rule {
    RULE_OPTIONS,
    RULE_SOLID_LAYERS, // IntGrid layers that are named like walls
    RULE_SOLID_VALUES, // IntGrid values that are named like walls
} ldtk_rule;

typedef struct project {
    importer *im;
    canvas canvas;
    level_list found;
    ldtk_rule rule;
    value_set values;
    double cell_size; // the finest of the layers that are read
    uint64_t used_patterns;
    name_list layers, names, read;
    bool has_property, has_solid_layer, has_solid_value;
} project;

// Rules

static bool is_int_grid(const cJSON *layer) {
    return strcmp(member_string(layer, "__type"), "IntGrid") == 0;
}

static const cJSON *value_definitions(project *p, const cJSON *layer) {
    const char *name = member_string(layer, "__identifier");
    EACH_ITEM(definition, member(member(p->im->document, "defs"), "layers")) {
        if (!importer_charge(p->im, 256)) break;
        if (strcmp(member_string(definition, "identifier"), name) != 0) continue;
        const cJSON *values = member(definition, "intGridValues");
        return importer_charge(p->im, (size_t)cJSON_GetArraySize(values) * 256) ? values : NULL;
    }
    return NULL;
}

static bool is_property(project *p, const char *name) {
    if (*name) name_list_add(&p->names, name);
    bool matches = *name && strcasecmp(name, p->im->options->property) == 0;
    p->has_property |= matches;
    return matches;
}

static bool entity_has_property(project *p, const cJSON *entity) {
    bool has = is_property(p, member_string(entity, "__identifier"));
    EACH_ITEM(tag, member(entity, "__tags")) {
        has |= cJSON_IsString(tag) && is_property(p, tag->valuestring);
    }
    EACH_ITEM(field, member(entity, "fieldInstances")) {
        const cJSON *value = member(field, "__value");
        has |= cJSON_IsBool(value) && is_property(p, member_string(field, "__identifier")) &&
               cJSON_IsTrue(value);
    }
    return has;
}

static void scan_names(project *p, const cJSON *layer) {
    EACH_ITEM(value, value_definitions(p, layer)) {
        is_property(p, member_string(value, "identifier"));
        p->has_solid_value |= is_wall_name(member_string(value, "identifier"));
    }
    EACH_ITEM(entity, member(layer, "entityInstances")) entity_has_property(p, entity);
}

static bool scan_layer(project *p, const level *l, const cJSON *layer) {
    const char *name = member_string(layer, "__identifier");
    (void)l;
    name_list_add(&p->layers, name);
    is_layer_named(p->im, name, name, &p->used_patterns);
    p->has_solid_layer |= is_int_grid(layer) && is_wall_name(name);
    scan_names(p, layer);
    return !p->im->error->code;
}

static bool choose_rule(project *p) {
    const Navd__V1__ImportGridRequest *given = p->im->options;
    if (!check_layers_found(p->im, p->used_patterns, &p->layers)) return false;
    if (*given->property && !p->has_property)
        return fail_invalid(p->im->error,
                            "property: nothing has \"%.64s\"; its values and entities are %s",
                            given->property, name_list_text(&p->names));
    if (given->n_layer || *given->property || *given->values) return true;
    p->rule = p->has_solid_layer ? RULE_SOLID_LAYERS : RULE_SOLID_VALUES;
    return p->has_solid_layer || p->has_solid_value ||
           fail_invalid(p->im->error,
                        "give layer, property or values to say what a wall is. Layers: %s. "
                        "Properties: %s",
                        name_list_text(&p->layers), name_list_text(&p->names));
}

// A layer that cannot hold a wall must not set the size of the cells.
static bool names_a_wall(project *p, const cJSON *layer) {
    p->has_property = p->has_solid_value = false;
    scan_names(p, layer);
    return p->rule == RULE_SOLID_VALUES ? p->has_solid_value : p->has_property;
}

static bool is_read(project *p, const cJSON *layer) {
    const Navd__V1__ImportGridRequest *given = p->im->options;
    const char *name = member_string(layer, "__identifier");
    if (given->n_layer && !is_layer_named(p->im, name, name, &p->used_patterns)) return false;
    if (*given->values && !is_int_grid(layer)) return false;
    if (*given->property || p->rule == RULE_SOLID_VALUES) return names_a_wall(p, layer);
    if (is_int_grid(layer)) return p->rule != RULE_SOLID_LAYERS || is_wall_name(name);
    return given->n_layer;
}

static bool measure_layer(project *p, const level *l, const cJSON *layer) {
    (void)l;
    if (!is_read(p, layer)) return true;
    double size = member_number(p->im, layer, "__gridSize", 0);
    if (size < 1) return fail_invalid(p->im->error, "needs a __gridSize of at least 1");
    if (p->cell_size == 0 || size < p->cell_size) p->cell_size = size;
    name_list_add(&p->read, member_string(layer, "__identifier"));
    return true;
}

// Painting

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
} layer_painter;

static bool paint_wall(const layer_painter *painter, nav_point at, nav_point size) {
    project *p = painter->project;
    double left = painter->cells.left + (at.x + painter->offset.x) / p->cell_size;
    double top = painter->cells.top + (at.y + painter->offset.y) / p->cell_size;
    bounds box = {fmax(left, painter->cells.left), fmax(top, painter->cells.top),
                  fmin(left + size.x / p->cell_size, painter->cells.right),
                  fmin(top + size.y / p->cell_size, painter->cells.bottom)};
    return importer_charge(p->im, canvas_paint_box(&p->canvas, box, WALL_BRUSH));
}

static bool is_wall_value(project *p, const cJSON *definitions, uint32_t value) {
    if (p->values.count ? !value_set_has(&p->values, value) : !value) return false;
    if (p->rule != RULE_SOLID_VALUES && !*p->im->options->property) return true;
    EACH_ITEM(definition, definitions) {
        if (!importer_charge(p->im, 16)) break;
        if (member_number(p->im, definition, "value", 0) != value) continue;
        const char *name = member_string(definition, "identifier");
        return p->rule == RULE_SOLID_VALUES ? is_wall_name(name) : is_property(p, name);
    }
    return false;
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
    const cJSON *definitions = value_definitions(painter->project, layer);
    bool is_wall = false;
    for (size_t row = 0, i = 0; row < rows; row++) {
        for (size_t col = 0; col < cols; col++, i++) {
            if (!i || values[i] != values[i - 1])
                is_wall = is_wall_value(painter->project, definitions, values[i]);
            nav_point at = {(double)col * painter->grid_size, (double)row * painter->grid_size};
            if (is_wall &&
                !paint_wall(painter, at, (nav_point){painter->grid_size, painter->grid_size}))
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

static bool paint_tiles(const layer_painter *painter, const cJSON *tiles) {
    EACH_ITEM(tile, tiles) {
        nav_point at = member_pair(painter->project->im, tile, "px");
        if (!paint_wall(painter, at, (nav_point){painter->grid_size, painter->grid_size}))
            return false;
    }
    return true;
}

static bool paint_entities(const layer_painter *painter, const cJSON *entities) {
    importer *im = painter->project->im;
    EACH_ITEM(entity, entities) {
        if (*im->options->property && !entity_has_property(painter->project, entity)) continue;
        nav_point at = member_pair(im, entity, "px"), pivot = member_pair(im, entity, "__pivot");
        nav_point size = {member_number(im, entity, "width", 0),
                          member_number(im, entity, "height", 0)};
        if (!paint_wall(painter, (nav_point){at.x - pivot.x * size.x, at.y - pivot.y * size.y},
                        size))
            return false;
    }
    return true;
}

static bool paint_layer(project *p, const level *l, const cJSON *layer) {
    if (!is_read(p, layer)) return true;
    layer_painter painter = {p,
                             level_cells(p, l),
                             {member_number(p->im, layer, "__pxTotalOffsetX", 0),
                              member_number(p->im, layer, "__pxTotalOffsetY", 0)},
                             member_number(p->im, layer, "__gridSize", 0)};
    if (is_int_grid(layer)) return paint_int_grid(&painter, layer);
    return paint_tiles(&painter, member(layer, "gridTiles")) &&
           paint_tiles(&painter, member(layer, "autoLayerTiles")) &&
           paint_entities(&painter, member(layer, "entityInstances"));
}

static bool visit_layers(project *p, bool (*visit)(project *, const level *, const cJSON *)) {
    for (const level *l = p->found.levels; l < p->found.levels + p->found.level_count; l++) {
        EACH_ITEM(layer, member(l->node, "layerInstances")) {
            if (!visit(p, l, layer) || p->im->error->code)
                return failure_prefix(p->im->error, "level \"%.48s\", layer \"%.48s\": ", l->name,
                                      member_string(layer, "__identifier"));
        }
    }
    return true;
}

static bool lay_out_levels(project *p) {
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

static void explain(const project *p) {
    const char *property = p->im->options->property, *values = p->im->options->values;
    const char *what = *values                        ? "the values "
                       : p->rule == RULE_SOLID_VALUES ? "the values named like walls"
                                                      : "the filled cells";
    importer_explain(p->im, "walls are %s%.64s%s%.64s%s in %s", what, values,
                     *property ? " marked \"" : "", property, *property ? "\"" : "", p->read.text);
}

static bool read_project(importer *im) {
    project p = {.im = im, .found.im = im};
    if (!read_value_set(im, &p.values) || !read_levels(&p.found) || !visit_layers(&p, scan_layer) ||
        !choose_rule(&p) || !visit_layers(&p, measure_layer) || !lay_out_levels(&p) ||
        !visit_layers(&p, paint_layer))
        return false;
    im->map->cell_size = p.cell_size;
    explain(&p);
    canvas_finish(&p.canvas);
    return true;
}

static bool recognises(const importer *im) {
    return member(im->document, "layerInstances") || member(im->document, "jsonVersion");
}

const map_format ldtk_format = {"LDtk", "ldtk",
                                OPTION_LAYER | OPTION_PROPERTY | OPTION_VALUES | OPTION_LEVEL,
                                recognises, read_project};
