// Picks a file's format, and sees that the options suit it.
#include <limits.h>

#include "import/document.h"
#include "import/rule.h"

// Plain tables come last, since almost any text might be one.
static const map_format *const formats[] = {&png_format,       &gltf_format,      &tiled_format,
                                            &ldtk_format,      &moving_ai_format, &obj_format,
                                            &json_rows_format, &table_format};

// Whether the file has JSON or XML after something else, such as a comment. No table ends so.
static bool is_document_with_preamble(const importer *im) {
    text file = trim_space(im->file);
    while (file.size && strchr(";)` \r\n", file.data[file.size - 1])) file.size--;
    if (im->document || !file.size) return false;
    char last = file.data[file.size - 1];
    return (last == '}' || last == ']' || last == '>') && memchr(file.data,
                                                                 last == '}'   ? '{'
                                                                 : last == ']' ? '['
                                                                               : '<',
                                                                 file.size);
}

static const char *name_other_format(const importer *im) {
    static const struct {
        const char *start, *what;
    } others[] = {
        {"PK\3\4", "a ZIP archive or a workbook; unpack it, or save the sheet as CSV"},
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
        {"\xff\xd8\xff", "a JPEG image; save it as PNG"},
        {"GIF8", "a GIF image; save it as PNG"},
        {"Kaydara FBX", "an FBX model; export it as glTF or OBJ"},
        {"; FBX", "an FBX model; export it as glTF or OBJ"},
        {"BLENDER", "a Blender file; export it as glTF or OBJ"},
        {"\n\rnavd snapshot", "a snapshot; send it to RestoreGrid"},
        {"version https://git-lfs", "a Git LFS pointer; run git lfs pull"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_skip(&(text){im->file.data, im->file.size}, others[i].start))
            return others[i].what;
    const char *type = member_string(im->document, "type");
    if (strcmp(type, "tileset") == 0 || strcmp(type, "template") == 0)
        return "a tileset or a template; send the map first, and this after it";
    return NULL;
}

// Whether the body is one short line that ends in a map's extension, as "maps/level.tmx" does.
static bool is_file_name(text body) {
    if (!body.size || body.size > PATH_MAX || memchr(body.data, '\n', body.size)) return false;
    const char *dot = memrchr(body.data, '.', body.size);
    return dot && is_map_extension((text){dot + 1, (size_t)(body.data + body.size - dot - 1)});
}

static bool fail_unknown_format(importer *im) {
    const char *what = name_other_format(im);
    if (!what && !im->document && !check_utf8(im, im->file)) return false;
    if (!what && is_file_name(im->file))
        return fail_invalid(im->error, "the body is a file's name, not its contents; with curl, "
                                       "put @ before the name");
    if (!what && is_document_with_preamble(im))
        return fail_invalid(im->error, "the file seems to be JSON or XML after a comment, a title "
                                       "or code; remove all but the map itself");
    if (!what) what = im->file.size ? "not a map" : "empty";
    return fail_invalid(
        im->error,
        "the file is %s; the formats are: Tiled, LDtk, PNG, Moving AI, OBJ, glTF, and rows of "
        "cells as CSV, text or JSON",
        what);
}

static bool check_options(importer *im, const map_format *format) {
    const Navd__V1__ImportGridRequest *given = im->options;
    const struct {
        const char *name;
        import_option bit;
        bool is_set;
    } options[] = {
        {"layer", OPTION_LAYER, given->n_layer},
        {"property", OPTION_PROPERTY, *given->property},
        {"values", OPTION_VALUES, *given->values},
        {"costProperty", OPTION_COST_PROPERTY, *given->cost_property},
        {"wallLayer", OPTION_LAYER, given->n_wall_layer},
        {"exitsProperty", OPTION_EXITS_PROPERTY, *given->exits_property},
        {"areaProperty", OPTION_AREA_PROPERTY, *given->area_property},
        {"areas", OPTION_AREAS, given->areas},
        {"level", OPTION_LEVEL, *given->level},
        {"image", OPTION_IMAGE, given->image},
        {"heightScale", OPTION_IMAGE, given->has_height_scale_case},
        {"costs", OPTION_COSTS, given->costs},
        {"maxStep", OPTION_TERRAIN, given->has_max_step_case},
        {"maxSlope", OPTION_TERRAIN, given->has_max_slope_case},
        {"slopePenalty", OPTION_TERRAIN, given->slope_penalty != 0},
        {"minHeight", OPTION_TERRAIN, given->has_min_height_case},
        {"maxHeight", OPTION_MESH, given->has_max_height_case},
        {"maxFaceSlope", OPTION_TERRAIN, given->has_max_face_slope_case},
        {"agentHeight", OPTION_MESH, given->has_agent_height_case},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].is_set && !(format->options & options[i].bit))
            return fail_invalid(im->error, "%s: is not an option of this format", options[i].name);
    size_t patterns = given->n_layer + given->n_wall_layer;
    return patterns <= MAX_LAYER_PATTERNS ||
           fail_invalid(im->error, "layer: is given %zu times, with wallLayer; the limit is %d",
                        patterns, MAX_LAYER_PATTERNS);
}

static bool read_as(importer *im, const map_format *format) {
    im->map->format = format->name;
    if (check_options(im, format) && format->read(im) && im->options->invert)
        importer_explain(im, "walls and ground are then swapped");
    return !im->error->code || failure_prefix(im->error, "%s map: ", im->map->format);
}

static const map_format *find_format(const importer *im) {
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (formats[i] == &table_format && is_document_with_preamble(im)) break;
        if (formats[i]->recognises(im)) return formats[i];
    }
    return NULL;
}

static bool read_any(importer *im) {
    if (!importer_unpack(im) || !read_text(im, &im->file, &im->document)) return false;
    const map_format *format = find_format(im);
    return format ? read_as(im, format) : fail_unknown_format(im);
}

bool import_map(const Navd__V1__ImportGridRequest *request, import_limits limits, arena *a,
                imported_map *map, failure *error) {
    *map = (imported_map){.cell_size = 1, .rule = ""};
    importer im = {.options = request, .limits = limits, .error = error, .result = a, .map = map};
    bool ok = importer_open(&im, a->memory) && read_any(&im);
    importer_close(&im);
    return ok;
}

bool is_map_extension(text extension) {
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (is_one_of(extension, formats[i]->extensions)) return true;
    return false;
}

bool is_solid_extension(text extension) {
    return is_one_of(extension, gltf_format.extensions);
}

// What editors keep beside maps as .json: tilesets, templates, worlds, sprite sheets, and Tiled's
// lists of property types and object types.
static bool is_companion_json(const cJSON *root) {
    if (cJSON_IsArray(root)) return !root->child || member(root->child, "name");
    return is_one_of(text_of(member_string(root, "type")), "tileset template world") ||
           member(root, "tilecount") || (member(root, "frames") && member(root, "meta")) ||
           member(root, "textures");
}

const char *describe_non_map(text extension, text file, nav_memory *memory) {
    failure ignored = {0};
    importer im = {.limits.bytes = SIZE_MAX / 2, .error = &ignored, .file = file};
    const char *what = NULL;
    if (!is_one_of(extension, "txt json")) return NULL;
    if (importer_open(&im, memory) && read_text(&im, &im.file, &im.document)) {
        const map_format *format = find_format(&im);
        if (is_one_of(extension, "txt") && !im.document && !format &&
            !is_document_with_preamble(&im))
            what = "has no rows of cells";
        if (im.document && (!format || format == &json_rows_format) &&
            is_companion_json(im.document))
            what = "is an editor's file, but no map";
    }
    importer_close(&im);
    return what;
}
