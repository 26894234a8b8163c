// Chooses what is a wall in a Tiled map, paints it in one pass over the layers for each part of the
// rule, and says what was read and what was left out.
#include "import/tiled/tiled.h"

typedef bool layer_test(const tiled_map *, const tiled_layer *);

static bool is_asked_for(const tiled_map *m, const tiled_layer *layer) {
    return layer->naming.by_layer || !m->im->options->n_layer;
}

static bool is_named_like_walls(const tiled_map *m, const tiled_layer *layer) {
    return layer->is_wall_name && is_asked_for(m, layer);
}

static bool is_named_collision(const tiled_map *m, const tiled_layer *layer) {
    return layer->is_collision_name && layer->has_unread_parts && is_asked_for(m, layer);
}

static bool is_wall_layer(const tiled_map *m, const tiled_layer *layer) {
    (void)m;
    return layer->naming.by_wall_layer;
}

typedef struct pass_result {
    name_list layers;
    bool has_walls;
} pass_result;

static bool paint_layer(tiled_map *m, tiled_layer *layer) {
    m->has_unread_parts = m->has_large_walls = m->has_empty_walls = false;
    if (!(has_objects(layer) ? paint_object_layer(m, layer) : paint_tile_layer(m, layer)))
        return failure_prefix(m->im->error, "layer \"%.64s\": ", layer->path);
    if (m->pass != PASS_GROUND) layer->has_unread_parts &= m->has_unread_parts;
    if (m->has_large_walls) name_list_add(&m->large_walls, layer->path);
    if (m->has_empty_walls) name_list_add(&m->empty_walls, layer->path);
    return true;
}

// Paints the layers that `chooses` accepts.
static bool run_pass(tiled_map *m, tiled_pass pass, layer_test *chooses, pass_result *result) {
    size_t marks = m->canvas.marks;
    m->pass = pass;
    m->missing = NULL;
    *result = (pass_result){0};
    for (const tiled_layer *layer = m->layers; layer; layer = layer->next)
        if (chooses(m, layer) && !has_objects(layer) && !charge_tile_layer(m, layer)) return false;
    for (tiled_layer *layer = m->layers; layer; layer = layer->next) {
        if (!chooses(m, layer)) continue;
        name_list_add(&result->layers, layer->path);
        if (!paint_layer(m, layer)) return false;
    }
    result->has_walls = m->canvas.marks > marks;
    return true;
}

// As run_pass, but a file that it needs and lacks is an error.
static bool run_whole_pass(tiled_map *m, tiled_pass pass, layer_test *chooses,
                           pass_result *result) {
    return run_pass(m, pass, chooses, result) &&
           (!m->missing || fail_missing_file(m->im, m->missing));
}

static name_survey survey_all_names(tiled_map *m, const char *sought) {
    for (size_t i = 0; i < m->tileset_count; i++) load_tileset(m, &m->tilesets[i]);
    return survey_names(m, sought);
}

// A mistyped property would otherwise give a map with no walls.
static bool check_property_exists(tiled_map *m, const char *option, const char *name) {
    if (!*name) return true;
    name_survey names = survey_all_names(m, name);
    if (names.is_found) return !m->im->error->code;
    if (names.is_found_as_class_property)
        return fail_invalid(m->im->error,
                            "%s: \"%.64s\" holds a class, so name a member; the map sets %s",
                            option, name, name_list_text(&names.members));
    return fail_invalid(m->im->error,
                        "%s: nothing has \"%.64s\"; its properties and classes are %s", option,
                        name, name_list_text(&names.all));
}

static bool apply_options(tiled_map *m) {
    const char *property = m->im->options->property, *values = m->im->options->values;
    tiled_pass pass = *values ? PASS_VALUES : PASS_EVERYTHING;
    if (*property) pass = strcasecmp(property, SHAPES_PROPERTY) == 0 ? PASS_SHAPES : PASS_PROPERTY;
    pass_result read;
    if (!run_whole_pass(m, pass, is_asked_for, &read) ||
        !check_property_exists(m, "property", property))
        return false;
    importer_explain(m->im, "walls are the %stiles%s%.64s%s%.64s%s in %s",
                     pass == PASS_SHAPES ? "collision shapes, and the " : "",
                     *values ? " with ids " : " and objects", values, *property ? " marked \"" : "",
                     *property ? m->property : "", *property ? "\"" : "",
                     name_list_text(&read.layers));
    if (!read.has_walls) explain_no_match(m->im);
    return true;
}

static void explain_whole_layers(const tiled_map *m, const pass_result *read) {
    importer_explain(m->im, "walls are %sthe tiles and objects in %s",
                     *m->im->map->rule ? "also " : "", name_list_text(&read->layers));
    if (!read->has_walls) explain_no_match(m->im);
}

// Conventions

static bool reads_ground(const importer *im) {
    return *im->options->cost_property || *im->options->exits_property ||
           *im->options->area_property;
}

static bool apply_shapes(tiled_map *m) {
    pass_result read = {0};
    if (m->has_unread_shapes && !run_whole_pass(m, PASS_SHAPES, is_asked_for, &read)) return false;
    if (read.has_walls) importer_explain(m->im, "walls are the collision shapes of tiles");
    if (read.has_walls || m->im->options->n_wall_layer) return true;
    if (reads_ground(m->im)) {
        importer_explain(m->im, "nothing is marked or named as a wall");
        return true;
    }
    name_survey names = survey_all_names(m, "");
    return fail_no_rule(m->im, &m->layer_names, &names.all);
}

static void mention_shapes(const tiled_map *m) {
    if (m->has_unread_shapes)
        importer_explain(m->im, "property=%s would read the collision shapes of tiles",
                         SHAPES_PROPERTY);
}

static bool add_collision_layers(tiled_map *m) {
    pass_result read;
    if (!run_whole_pass(m, PASS_UNLESS_DENIED, is_named_collision, &read)) return false;
    if (*read.layers.text) explain_whole_layers(m, &read);
    mention_shapes(m);
    return true;
}

// Finds the walls when no option names them: by the default property and collision layers, else by
// layer names, else by collision shapes. A file that was not sent might hold that property, so the
// reply mentions it.
static bool apply_conventions(tiled_map *m) {
    pass_result read;
    if (!run_pass(m, PASS_PROPERTY, is_asked_for, &read)) return false;
    const char *unread = m->missing;
    if (read.has_walls) {
        importer_explain(m->im, "walls are the tiles and objects marked \"%s\"", m->property);
        return unread ? fail_missing_file(m->im, unread) : add_collision_layers(m);
    }
    if (!run_whole_pass(m, PASS_EVERYTHING, is_named_like_walls, &read)) return false;
    if (*read.layers.text) {
        explain_whole_layers(m, &read);
        mention_shapes(m);
    } else if (unread && !m->im->options->n_wall_layer) {
        return fail_missing_file(m->im, unread);
    } else if (!unread && !apply_shapes(m)) {
        return false;
    }
    if (unread) importer_explain(m->im, "\"%.100s\" was not sent, so it was not read", unread);
    return true;
}

// The other parts of the rule

static bool add_wall_layers(tiled_map *m) {
    pass_result read;
    if (!run_whole_pass(m, PASS_EVERYTHING, is_wall_layer, &read)) return false;
    explain_whole_layers(m, &read);
    return true;
}

static void explain_ground(tiled_map *m, const char *what, const char *property, bool is_painted,
                           const pass_result *read) {
    if (!*property) return;
    importer_explain(m->im, "%s are \"%.64s\" in %s", what, property,
                     name_list_text(&read->layers));
    if (!is_painted) explain_no_match(m->im);
}

static bool apply_ground(tiled_map *m) {
    const char *costs = m->im->options->cost_property, *exits = m->im->options->exits_property,
               *areas = m->im->options->area_property;
    pass_result read;
    if ((*costs && !canvas_keep_costs(&m->canvas)) || (*exits && !canvas_keep_exits(&m->canvas)) ||
        (*areas && !canvas_keep_areas(&m->canvas)) ||
        !run_whole_pass(m, PASS_GROUND, is_asked_for, &read) ||
        !check_property_exists(m, "costProperty", costs) ||
        !check_property_exists(m, "exitsProperty", exits) ||
        !check_property_exists(m, "areaProperty", areas))
        return false;
    explain_ground(m, "costs", costs, m->canvas.has_painted_costs, &read);
    explain_ground(m, "exits", exits, m->canvas.has_painted_exits, &read);
    explain_ground(m, "areas", areas, m->canvas.has_painted_areas, &read);
    return true;
}

static void explain_the_rest(tiled_map *m, bool has_read_property) {
    importer *im = m->im;
    name_list unread = {0};
    for (const tiled_layer *layer = m->layers; layer; layer = layer->next)
        if (layer->is_wall_name && layer->has_unread_parts) name_list_add(&unread, layer->path);
    name_survey names = survey_names(m, has_read_property ? m->property : "");
    if (m->canvas.thin_walls) importer_explain(im, "lines along the edges of tiles are thin walls");
    explain_unread(im, &unread, &names.wall_like);
    explain_large_tiles(im, &m->large_walls);
    if (*m->empty_walls.text)
        importer_explain(im, "points, text and shapes with no area block nothing, in %s",
                         m->empty_walls.text);
    if (*m->wall_images.text)
        importer_explain(im, "image layers are not read: %s", m->wall_images.text);
}

bool apply_rules(tiled_map *m) {
    const Navd__V1__ImportGridRequest *given = m->im->options;
    bool has_rule = *given->property || *given->values || (given->n_layer && !reads_ground(m->im));
    if (!(has_rule ? apply_options(m) : apply_conventions(m))) return false;
    if (given->n_wall_layer && !add_wall_layers(m)) return false;
    if (reads_ground(m->im) && !apply_ground(m)) return false;
    explain_the_rest(m, !has_rule || *given->property);
    return !m->im->error->code;
}
