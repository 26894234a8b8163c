// What the readers of all formats share: one import's memory, its limits and its files.
#pragma once

#include <cjson/cJSON.h>

#include "base/list.h"
#include "import/import.h"

// A file that travels with the map.
typedef struct sent_file {
    const char *name;
    text data;
    const cJSON *document; // once parsed
    void *parsed;          // what a reader made of it, to use again
} sent_file;

typedef struct importer {
    const Navd__V1__ImportGridRequest *options;
    import_limits limits;
    failure *error;
    arena *result;
    imported_map *map;

    nav_memory *memory; // allocates from `parent_memory`, up to limits.bytes
    arena scratch;      // in `memory`
    nav_memory *parent_memory;
    bool is_parent_full;
    uint64_t charged;

    text file;             // the map; if it is text, then UTF-8 with no byte order mark
    const cJSON *document; // the same as a tree, if it is XML or JSON
    sent_file *files;
    size_t file_count;
} importer;

typedef enum import_option {
    OPTION_LAYER = 1 << 0, // and wallLayer
    OPTION_PROPERTY = 1 << 1,
    OPTION_VALUES = 1 << 2,
    OPTION_COST_PROPERTY = 1 << 3,
    OPTION_LEVEL = 1 << 4,
    OPTION_IMAGE = 1 << 5,
    OPTION_COSTS = 1 << 6,
    OPTION_TERRAIN = 1 << 7, // maxStep, maxSlope, maxFaceSlope, slopePenalty and minHeight
    OPTION_MESH = 1 << 8,    // maxHeight and agentHeight
    OPTION_EXITS_PROPERTY = 1 << 9,
    OPTION_AREA_PROPERTY = 1 << 10,
    OPTION_AREAS = 1 << 11,
} import_option;

typedef struct map_format {
    const char *name;
    const char *extensions; // that --maps looks for, separated by spaces
    unsigned options;       // that it takes, besides `invert`
    bool (*recognises)(const importer *);
    bool (*read)(importer *);
} map_format;

extern const map_format png_format, tiled_format, ldtk_format, moving_ai_format, obj_format,
    gltf_format, json_rows_format, table_format;

// importer.c

// Takes an importer with its limits and its error set. It must be closed even if this fails.
bool importer_open(importer *im, nav_memory *memory);
void importer_close(importer *im);

// Fails with a message that says whether --max-import or --max-memory was reached. Returns false.
bool importer_fail_memory(importer *im);

// Zeroed scratch memory, or NULL with the error set.
void *importer_allocate(importer *im, size_t count, size_t size);

// Counts work that the file's size does not bound against --max-import. Fails past that limit, or
// if the call was cancelled, which charging 0 bytes checks alone.
bool importer_charge(importer *im, uint64_t bytes);

// Adds to what the reply says about how walls were told from ground.
void importer_explain(importer *im, const char *format, ...) PRINTF_LIKE(2);

// files.c

// Sets `file` and `files` from the request, whose data may be multipart/form-data.
bool importer_unpack(importer *im);

bool importer_add_file(importer *im, const char *name, text data);

// The path, from the map, of what the file `from` calls `reference`. NULL with the error set.
const char *resolve_path(importer *im, const char *from, const char *reference);

// How many trailing components two paths share, or SIZE_MAX if the paths are equal.
size_t path_match_score(const char *a, const char *b);

// `*found` is NULL if it was not sent.
bool importer_find(importer *im, const char *path, sent_file **found);

// Finds and parses a file. `*found` is NULL if it was not sent.
bool importer_load(importer *im, const char *path, sent_file **found);

// Fails because the rule needs a file that was not sent.
bool fail_missing_file(importer *im, const char *path);

// form.c

// If `file` is multipart/form-data, leaves its first part there and adds the others to `files`.
bool unpack_form(importer *im);

// encoding.c

// Drops a byte order mark, and turns UTF-16 that has one into UTF-8.
bool decode_text(importer *im, text *file);

// Fails unless the file is UTF-8 with no NUL, and names the first line that is not.
bool check_utf8(importer *im, text file);
