// Picks a file's format, and sees that the options suit it.
#include "import/document.h"

// Plain tables come last, since almost any text might be one.
static const map_format *const formats[] = {&png_format,       &tiled_format, &ldtk_format,
                                            &moving_ai_format, &obj_format,   &json_rows_format,
                                            &table_format};

static const char *guess_other_format(const importer *im) {
    static const struct {
        const char *start, *what;
    } others[] = {
        {"PK\3\4", "a ZIP archive or a workbook; unpack it, or save the sheet as CSV"},
        {"\x1f\x8b", "compressed with gzip; unpack it first"},
        {"\xff\xd8\xff", "a JPEG image; save it as PNG"},
        {"GIF8", "a GIF image; save it as PNG"},
        {"\n\rnavd snapshot", "a snapshot; send it to RestoreGrid"},
        {"version https://git-lfs", "a Git LFS pointer; run git lfs pull"},
    };
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (text_skip(&(text){im->file.data, im->file.size}, others[i].start))
            return others[i].what;
    const char *type = member_string(im->document, "type");
    if (strcmp(type, "tileset") == 0 || strcmp(type, "template") == 0)
        return "a tileset or a template; send the map first, and this after it";
    return im->file.size ? "not a map" : "empty";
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
        {"level", OPTION_LEVEL, *given->level},
        {"image", OPTION_IMAGE, given->image},
        {"heightScale", OPTION_IMAGE, given->has_height_scale_case},
        {"costs", OPTION_COSTS, given->costs},
        {"maxStep", OPTION_TERRAIN, given->has_max_step_case},
        {"maxSlope", OPTION_TERRAIN, given->has_max_slope_case},
        {"slopePenalty", OPTION_TERRAIN, given->slope_penalty != 0},
        {"minHeight", OPTION_TERRAIN, given->has_min_height_case},
        {"maxHeight", OPTION_MESH, given->has_max_height_case},
        {"maxFaceSlope", OPTION_MESH, given->has_max_face_slope_case},
    };
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (options[i].is_set && !(format->options & options[i].bit))
            return fail_invalid(im->error, "%s: is not an option of this format", options[i].name);
    return given->n_layer <= MAX_LAYER_PATTERNS ||
           fail_invalid(im->error, "layer: is given %zu times; the limit is %d", given->n_layer,
                        MAX_LAYER_PATTERNS);
}

static bool read_as(importer *im, const map_format *format) {
    im->map->format = format->name;
    if (check_options(im, format) && format->read(im) && im->options->invert)
        importer_explain(im, "walls and ground are then swapped");
    return !im->error->code || failure_prefix(im->error, "%s map: ", im->map->format);
}

static bool read_any(importer *im) {
    if (!importer_unpack(im) || !decode_text(im, &im->file)) return false;
    if (is_document(im->file) && !(im->document = parse_document(im, im->file))) return false;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i]->recognises(im)) return read_as(im, formats[i]);
    return fail_invalid(
        im->error,
        "the file is %s; the formats are: Tiled, LDtk, PNG, Moving AI, OBJ, and rows of "
        "cells as CSV, text or JSON",
        guess_other_format(im));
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
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        for (text rest = text_of(formats[i]->extensions); rest.size;) {
            text known = text_cut(&rest, ' ');
            if (known.size == extension.size &&
                strncasecmp(known.data, extension.data, known.size) == 0)
                return true;
        }
    }
    return false;
}

bool is_map_text(text file) {
    const importer im = {.file = file};
    bool is_utf16 = memchr(file.data, 0, file.size);
    return is_utf16 || is_document(file) || moving_ai_format.recognises(&im) ||
           obj_format.recognises(&im) || table_format.recognises(&im);
}
