// LDtk projects and single level files: chooses what is a wall, and says what was left out.
#include "import/ldtk/ldtk.h"

static const char *name_of(const cJSON *layer) {
    return member_string(layer, "__identifier");
}

static bool visit_layers(project *p, bool (*visit)(project *, const level *, const cJSON *)) {
    for (const level *l = p->found.levels; l < p->found.levels + p->found.level_count; l++) {
        EACH_ITEM(layer, member(l->node, "layerInstances")) {
            if (!visit(p, l, layer) || p->im->error->code)
                return failure_prefix(p->im->error, "level \"%.48s\", layer \"%.48s\": ", l->name,
                                      name_of(layer));
        }
    }
    return true;
}

// Choosing the rule

static bool is_property(project *p, const char *name) {
    return *name && strcasecmp(name, p->im->options->property) == 0;
}

static bool is_like_wall(project *p, const char *name) {
    (void)p;
    return is_wall_name(name);
}

static bool list_name(project *p, const char *name) {
    name_list_add(&p->names, name);
    return is_property(p, name);
}

// A field is a property of the project even if it is false everywhere.
static void list_false_fields(project *p, const cJSON *layer) {
    EACH_ITEM(entity, member(layer, "entityInstances")) {
        EACH_ITEM(field, member(entity, "fieldInstances")) {
            if (cJSON_IsFalse(member(field, "__value")))
                p->has_property |= list_name(p, name_of(field));
        }
    }
}

static bool scan_layer(project *p, const level *l, const cJSON *layer) {
    (void)l;
    name_list_add(&p->layers, name_of(layer));
    name_layer(p->im, name_of(layer), name_of(layer), &p->used_patterns);
    p->has_property |= test_layer(p, layer, ANYWHERE, list_name);
    list_false_fields(p, layer);
    p->has_wall_layer |= is_int_grid(layer) && is_wall_name(name_of(layer));
    p->has_wall_value |= test_layer(p, layer, IN_GROUPS | IN_VALUES, is_like_wall);
    p->has_wall_tag |= test_layer(p, layer, IN_TAGS, is_like_wall);
    return true;
}

static bool choose_rule(project *p) {
    const Navd__V1__ImportGridRequest *given = p->im->options;
    if (!check_layers_found(p->im, p->used_patterns, &p->layers)) return false;
    if (*given->property && !p->has_property)
        return fail_invalid(p->im->error,
                            "property: nothing has \"%.64s\"; its values and entities are %s",
                            given->property, name_list_text(&p->names));
    if ((given->n_layer && !given->areas) || *given->property || *given->values) return true;
    p->rule = p->has_wall_layer   ? RULE_WALL_LAYERS
              : p->has_wall_value ? RULE_WALL_VALUES
              : p->has_wall_tag   ? RULE_WALL_TAGS
                                  : RULE_NONE;
    return p->rule != RULE_NONE || given->n_wall_layer || given->areas ||
           fail_no_rule(p->im, &p->layers, &p->names);
}

// A layer that cannot hold a wall is not read, so that it does not set the size of the cells.
static layer_rule pick_by_name(project *p, const cJSON *layer, unsigned places, name_test *test) {
    return (layer_rule){test_layer(p, layer, places, test), .test = test, .places = places};
}

static layer_rule rule_from_options(project *p, const cJSON *layer, bool is_named) {
    const Navd__V1__ImportGridRequest *given = p->im->options;
    if ((given->n_layer && !is_named) || (*given->values && !is_int_grid(layer)))
        return (layer_rule){0};
    if (*given->property)
        return pick_by_name(p, layer, *given->values ? IN_GROUPS | IN_VALUES : ANYWHERE,
                            is_property);
    return (layer_rule){.is_read = is_named || is_int_grid(layer)};
}

// A group of values that is named like walls says that the layer's other values are something else.
static layer_rule rule_for(project *p, const cJSON *layer) {
    layer_naming naming = name_layer(p->im, name_of(layer), name_of(layer), &p->used_patterns);
    if (naming.by_wall_layer) return (layer_rule){.is_read = true, .is_whole = true};
    if (p->im->options->n_layer && !naming.by_layer) return (layer_rule){0};
    switch (p->rule) {
    case RULE_OPTIONS: return rule_from_options(p, layer, naming.by_layer);
    case RULE_WALL_LAYERS:
        if (!is_int_grid(layer) || !is_wall_name(name_of(layer))) return (layer_rule){0};
        if (!test_layer(p, layer, IN_GROUPS, is_like_wall)) return (layer_rule){.is_read = true};
        return pick_by_name(p, layer, IN_GROUPS | IN_VALUES, is_like_wall);
    case RULE_WALL_VALUES: return pick_by_name(p, layer, IN_GROUPS | IN_VALUES, is_like_wall);
    case RULE_WALL_TAGS: return pick_by_name(p, layer, IN_TAGS, is_like_wall);
    default: return (layer_rule){0};
    }
}

// Reading

static bool note_unused_name(project *p, const char *name) {
    if (is_wall_name(name) && !is_property(p, name)) name_list_add(&p->unused_names, name);
    return false;
}

// A convention cannot know what a ladder or water is, so the reply lists what it made of each
// value.
static void note_values(project *p, const cJSON *layer, layer_rule rule) {
    const cJSON *definition = layer_definition(p, layer);
    EACH_ITEM(value, member(definition, "intGridValues")) {
        const char *name = member_string(value, "identifier");
        bool is_wall = !rule.test || test_value(p, definition, value, rule.test);
        if (*name) name_list_add(is_wall ? &p->wall_values : &p->open_values, name);
    }
}

static void note_layer(project *p, const cJSON *layer, layer_rule rule) {
    bool is_by_convention = rule.is_read && !rule.is_whole && p->rule != RULE_OPTIONS;
    if (rule.is_read)
        name_list_add(rule.is_whole ? &p->whole_layers : &p->read_layers, name_of(layer));
    else if (is_wall_name(name_of(layer)))
        name_list_add(&p->unread_layers, name_of(layer));
    if (is_by_convention && p->rule != RULE_WALL_TAGS) note_values(p, layer, rule);
    if (!rule.is_read)
        test_layer(p, layer, IN_GROUPS | IN_VALUES | IN_ENTITIES, note_unused_name);
    else if (rule.test == is_property)
        test_layer(p, layer, ANYWHERE, note_unused_name);
    if (!rule.is_read && p->rule != RULE_WALL_TAGS) test_layer(p, layer, IN_TAGS, note_unused_name);
}

static bool gives_areas(project *p, const cJSON *layer) {
    const Navd__V1__ImportGridRequest *given = p->im->options;
    return given->areas && is_int_grid(layer) &&
           (!given->n_layer ||
            name_layer(p->im, name_of(layer), name_of(layer), &p->used_patterns).by_layer);
}

static bool measure_layer(project *p, const level *l, const cJSON *layer) {
    (void)l;
    layer_rule rule = rule_for(p, layer);
    note_layer(p, layer, rule);
    if (!rule.is_read && !gives_areas(p, layer)) return true;
    double size = member_number(p->im, layer, "__gridSize", 0);
    if (size < 1) return fail_invalid(p->im->error, "needs a __gridSize of at least 1");
    if (p->cell_size == 0 || size < p->cell_size) p->cell_size = size;
    return true;
}

static bool read_layer(project *p, const level *l, const cJSON *layer) {
    layer_rule rule = rule_for(p, layer);
    size_t marks = p->canvas.marks;
    if (rule.is_read && !paint_layer(p, l, layer, rule)) return false;
    p->has_rule_walls |= !rule.is_whole && p->canvas.marks > marks;
    return true;
}

// Layers are listed from the top down, and the area of the top one wins.
static bool read_areas(project *p, const level *l) {
    const cJSON *layers = member(l->node, "layerInstances");
    size_t count = 0;
    EACH_ITEM(layer, layers) count += gives_areas(p, layer);
    const cJSON **chosen = importer_allocate(p->im, count, sizeof *chosen);
    if (!chosen) return false;
    size_t next = count;
    EACH_ITEM(layer, layers) {
        if (gives_areas(p, layer)) chosen[--next] = layer;
    }
    for (; next < count; next++) {
        name_list_add(&p->area_layers, name_of(chosen[next]));
        if (!paint_layer(p, l, chosen[next], (layer_rule){.gives_areas = true}) ||
            p->im->error->code)
            return failure_prefix(p->im->error, "level \"%.48s\", layer \"%.48s\": ", l->name,
                                  name_of(chosen[next]));
    }
    return true;
}

static bool read_all_areas(project *p) {
    if (!p->im->options->areas) return true;
    if (!canvas_keep_areas(&p->canvas)) return false;
    for (size_t i = 0; i < p->found.level_count; i++)
        if (!read_areas(p, &p->found.levels[i])) return false;
    return true;
}

static void explain_rule(const project *p) {
    const char *property = p->im->options->property, *values = p->im->options->values;
    const char *what = *values                     ? "the values "
                       : p->rule == RULE_WALL_TAGS ? "the tiles tagged like walls"
                       : p->rule == RULE_WALL_VALUES || *p->open_values.text
                           ? "the values named or grouped like walls"
                           : "the filled cells";
    importer_explain(p->im, "walls are %s%.64s%s%.64s%s in %s", what, values,
                     *property ? " marked \"" : "", property, *property ? "\"" : "",
                     name_list_text(&p->read_layers));
    if (!p->has_rule_walls) explain_no_match(p->im);
    if (*p->wall_values.text) importer_explain(p->im, "values that block: %s", p->wall_values.text);
    if (*p->open_values.text)
        importer_explain(p->im, "values that do not: %s", p->open_values.text);
}

static void explain(const project *p) {
    bool has_rule = *p->read_layers.text || p->rule == RULE_OPTIONS;
    if (has_rule) explain_rule(p);
    if (*p->whole_layers.text)
        importer_explain(p->im, "walls are %sthe filled cells in %s", has_rule ? "also " : "",
                         p->whole_layers.text);
    if (!has_rule && !p->canvas.marks && (!p->canvas.areas || *p->whole_layers.text))
        explain_no_match(p->im);
    if (p->canvas.areas)
        importer_explain(p->im, "areas are the values in %s", name_list_text(&p->area_layers));
    if (p->canvas.areas && !p->canvas.has_painted_areas) explain_no_match(p->im);
    explain_unread(p->im, &p->unread_layers, &p->unused_names);
    explain_large_tiles(p->im, &p->large_tiles);
    if (p->found.is_linear && p->found.level_count > 1)
        importer_explain(
            p->im,
            "the %zu levels of its linear layout are joined edge to edge, and level would pick one",
            p->found.level_count);
}

static bool read_project(importer *im) {
    project p = {.im = im, .found.im = im};
    if (!read_value_set(im, &p.values) || !read_levels(&p.found) || !visit_layers(&p, scan_layer) ||
        !choose_rule(&p) || !visit_layers(&p, measure_layer) || !lay_out_levels(&p) ||
        !visit_layers(&p, read_layer) || !read_all_areas(&p))
        return false;
    im->map->cell_size = p.cell_size;
    explain(&p);
    canvas_finish(&p.canvas);
    return true;
}

static bool recognises(const importer *im) {
    return member(im->document, "layerInstances") || member(im->document, "jsonVersion");
}

const map_format ldtk_format = {
    "LDtk", "ldtk", OPTION_LAYER | OPTION_PROPERTY | OPTION_VALUES | OPTION_LEVEL | OPTION_AREAS,
    recognises, read_project};
