// Tiled's tilesets. Before Tiled 1.2, JSON kept tiles in objects by id; later it uses lists.
#include <math.h>
#include <stdlib.h>

#include "import/tiled/tiled.h"

typedef struct tile_entry {
    uint32_t id;
    cell_properties properties;
    bool has_rule_class;
    nav_point size; // of its own image; 0 in a sheet of tiles
    const cJSON *shapes;
    bool has_shape_properties; // some shape has a solidity or a cost of its own
} tile_entry;

// The tiles of one tileset that it describes, by id.
typedef struct tile_table {
    cell_properties shared; // the tileset's own
    bool has_large_tiles;   // its tiles are, unless they have sizes of their own
    bool fits_grid;         // tiles are drawn at the size of a cell
    size_t count;
    tile_entry entries[];
} tile_table;

// A tile may be a part of its image. XML has the image's size in an element, and JSON in the tile.
static double image_side(importer *im, const cJSON *tile, const char *side, const char *in_json) {
    double whole = member_number(im, member(tile, "image"), side, 0);
    return member_number(im, tile, side, member_number(im, tile, in_json, whole));
}

static tile_entry read_tile(tiled_map *m, const cJSON *node) {
    tile_entry entry = {.properties =
                            read_properties(m, member(node, "properties"), (cell_properties){0}),
                        .has_rule_class = has_rule_class(m, node),
                        .size = {image_side(m->im, node, "width", "imagewidth"),
                                 image_side(m->im, node, "height", "imageheight")}};
    const cJSON *group = member(node, "objectgroup");
    cell_properties shared = read_cell_properties(m, group, (cell_properties){0});
    EACH_ITEM(shape, member(group, "objects")) {
        cell_properties properties = read_cell_properties(m, shape, shared);
        entry.shapes = group;
        entry.has_shape_properties |= properties.solidity || properties.has_cost ||
                                      properties.has_exits || properties.has_area ||
                                      member(shape, "template");
    }
    return entry;
}

static void add_tile(tiled_map *m, tile_table *table, const cJSON *node, tile_entry entry) {
    uint64_t id = 0;
    if (node->string)
        text_to_unsigned(text_of(node->string), &id);
    else
        id = (uint64_t)(int64_t)member_number(m->im, node, "id", 0);
    entry.id = (uint32_t)id;
    if (id <= GID_MASK) table->entries[table->count++] = entry;
}

static void merge_tile(tile_entry *kept, tile_entry other) {
    kept->properties = inherit_properties(other.properties, kept->properties);
    kept->has_rule_class |= other.has_rule_class;
    if (other.size.x > 0) kept->size = other.size;
    if (other.shapes) kept->shapes = other.shapes;
    kept->has_shape_properties |= other.has_shape_properties;
}

static int compare_tiles(const void *left, const void *right) {
    const tile_entry *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

// On an isometric map a tall image is an upright thing on one cell.
static bool is_larger_than_cell(const tiled_map *m, nav_point image) {
    nav_point cell = m->projection.tile_size;
    return image.x > cell.x || (image.y > cell.y && !m->projection.is_isometric);
}

static void read_shared(tiled_map *m, const cJSON *set, tile_table *table) {
    nav_point size = {member_number(m->im, set, "tilewidth", 0),
                      member_number(m->im, set, "tileheight", 0)};
    table->shared = read_cell_properties(m, set, (cell_properties){0});
    table->has_large_tiles = is_larger_than_cell(m, size);
    table->fits_grid = strcmp(member_string(set, "tilerendersize"), "grid") == 0;
}

static tile_table *read_tiles(tiled_map *m, const cJSON *set) {
    const cJSON *tiles = member(set, "tiles"), *old = member(set, "tileproperties");
    size_t most = (size_t)cJSON_GetArraySize(tiles) + (size_t)cJSON_GetArraySize(old);
    tile_table *table = importer_allocate(m->im, 1, sizeof *table + most * sizeof(tile_entry));
    if (!table) return NULL;
    read_shared(m, set, table);
    EACH_ITEM(tile, tiles) add_tile(m, table, tile, read_tile(m, tile));
    EACH_ITEM(tile, old) {
        add_tile(m, table, tile,
                 (tile_entry){.properties = read_properties(m, tile, (cell_properties){0})});
    }
    qsort(table->entries, table->count, sizeof(tile_entry), compare_tiles);
    size_t kept = 0;
    for (const tile_entry *next = table->entries; next < table->entries + table->count; next++) {
        if (kept && table->entries[kept - 1].id == next->id)
            merge_tile(&table->entries[kept - 1], *next);
        else
            table->entries[kept++] = *next;
    }
    table->count = kept;
    return m->im->error->code ? NULL : table;
}

// Tilesets in different folders may share a name, and one file must not stand in for both. A
// template may spell the path of one of the map's tilesets in its own way.
static bool is_file_for(tiled_map *m, const sent_file *file, const char *path) {
    size_t own = 0, best_other = 0;
    for (const tileset *set = m->tilesets; set < m->tilesets + m->tileset_count; set++) {
        if (!set->path) continue;
        if (!importer_charge(m->im, strlen(set->path) + strlen(path))) return false;
        size_t score = path_match_score(file->name, set->path);
        if (strcasecmp(set->path, path) == 0)
            own = score;
        else if (score > best_other)
            best_other = score;
    }
    if (!own || own != best_other) return !own || own > best_other;
    return fail_invalid(m->im->error,
                        "\"%.100s\" could be several of its tilesets; send each under its path "
                        "from the map, such as \"%.100s\"",
                        file->name, path);
}

void load_tileset(tiled_map *m, tileset *set) {
    sent_file *file;
    if (set->is_loaded) return;
    set->is_loaded = true;
    if (!set->path) {
        set->tiles = read_tiles(m, set->node);
    } else if (importer_load(m->im, set->path, &file) && file && is_file_for(m, file, set->path)) {
        if (!member(file->document, "tilewidth"))
            fail_invalid(m->im->error, "\"%.100s\" is not a tileset", set->path);
        if (!file->parsed) file->parsed = read_tiles(m, file->document);
        set->tiles = file->parsed;
        set->node = file->document;
    }
}

bool read_tileset_reference(tiled_map *m, const char *from, const cJSON *node, tileset *set) {
    const char *source = member_string(node, "source");
    double first = member_number(m->im, node, "firstgid", 1);
    if (first < 1 || first > GID_MASK)
        return fail_invalid(m->im->error, "a tileset's firstgid is %g", first);
    *set = (tileset){(uint32_t)first, *source ? resolve_path(m->im, from, source) : NULL,
                     .node = node};
    return !m->im->error->code;
}

static int compare_tilesets(const void *left, const void *right) {
    const tileset *a = left, *b = right;
    return (a->first_gid > b->first_gid) - (a->first_gid < b->first_gid);
}

bool read_tilesets(tiled_map *m) {
    const cJSON *nodes = member(m->im->document, "tilesets");
    m->tilesets = importer_allocate(m->im, (size_t)cJSON_GetArraySize(nodes), sizeof(tileset));
    if (!m->tilesets) return false;
    EACH_ITEM(node, nodes) {
        if (!read_tileset_reference(m, "", node, &m->tilesets[m->tileset_count++])) return false;
    }
    qsort(m->tilesets, m->tileset_count, sizeof(tileset), compare_tilesets);
    return true;
}

static tileset *locate_tileset(tiled_map *m, uint32_t gid) {
    size_t low = 0, high = m->tileset_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (m->tilesets[middle].first_gid <= gid)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? &m->tilesets[low - 1] : NULL;
}

tileset *find_tileset(tiled_map *m, uint32_t gid) {
    tileset *set = locate_tileset(m, gid);
    if (set) load_tileset(m, set);
    return set;
}

// For a remark in the reply. A fault in the tileset is left for a rule that needs it to report.
static void try_to_load_tileset(tiled_map *m, tileset *set) {
    if (set->is_loaded || set->is_broken || m->im->error->code) return;
    tileset before = *set;
    load_tileset(m, set);
    if (m->im->error->code != CODE_INVALID_ARGUMENT) return;
    *m->im->error = (failure){0};
    *set = before;
    set->is_broken = true;
}

void note_missing(tiled_map *m, const char *path) {
    if (!m->missing) m->missing = path;
}

static const tile_entry *find_tile(const tileset *set, uint32_t gid) {
    if (!set || !set->tiles) return NULL;
    tile_entry key = {.id = gid - set->first_gid};
    return bsearch(&key, set->tiles->entries, set->tiles->count, sizeof key, compare_tiles);
}

cell_properties tile_properties(tiled_map *m, const tileset *set, uint32_t gid, bool takes_class) {
    if (set && !set->tiles && pass_reads_properties(m)) note_missing(m, set->path);
    cell_properties properties = set && set->tiles ? set->tiles->shared : (cell_properties){0};
    const tile_entry *found = find_tile(set, gid);
    if (!found) return properties;
    if (found->has_rule_class && takes_class) properties.solidity = SOLIDITY_WALL;
    return inherit_properties(found->properties, properties);
}

bool is_large_tile(tiled_map *m, uint32_t gid) {
    tileset *set = locate_tileset(m, gid);
    if (set) try_to_load_tileset(m, set);
    if (!set || !set->tiles || set->tiles->fits_grid) return false;
    const tile_entry *found = find_tile(set, gid);
    return found && found->size.x >= 1 ? is_larger_than_cell(m, found->size)
                                       : set->tiles->has_large_tiles;
}

nav_point tile_image_size(const tiled_map *m, const tileset *set, uint32_t gid) {
    const tile_entry *found = find_tile(set, gid);
    const cJSON *node = set ? set->node : NULL;
    if (found && found->size.x >= 1 && found->size.y >= 1) return found->size;
    return (nav_point){
        fmax(1, member_number(m->im, node, "tilewidth", m->projection.tile_size.x)),
        fmax(1, member_number(m->im, node, "tileheight", m->projection.tile_size.y))};
}

const cJSON *tile_shapes(tiled_map *m, const tileset *set, uint32_t gid,
                         cell_properties properties) {
    const tile_entry *found =
        pass_reads_properties(m) && m->pass != PASS_UNLESS_DENIED ? find_tile(set, gid) : NULL;
    if (!found || !found->shapes) return NULL;
    if (m->pass == PASS_PROPERTY && !properties.solidity) m->has_unread_shapes = true;
    return m->pass == PASS_SHAPES || found->has_shape_properties ? found->shapes : NULL;
}
