// Tiled's properties, classes and tilesets. Before Tiled 1.2, JSON kept properties in objects by
// name, and tiles in objects by id; later it uses lists.
#include <math.h>
#include <stdlib.h>

#include "import/tiled/tiled.h"

typedef struct tile_entry {
    uint32_t id;
    cell_properties properties;
    nav_point size; // of its own image; 0 in a sheet of tiles
    const cJSON *shapes;
    bool has_shape_properties; // some shape has a solidity or a cost of its own
} tile_entry;

// The tiles of one tileset that it describes, by id.
typedef struct tile_table {
    size_t count;
    tile_entry entries[];
} tile_table;

static const char *property_name(const cJSON *item) {
    return item->string ? item->string : member_string(item, "name");
}

static const cJSON *find_property(const cJSON *nodes, const char *name) {
    EACH_ITEM(item, *name ? nodes : NULL) {
        if (strcasecmp(property_name(item), name) == 0)
            return item->string ? item : member(item, "value");
    }
    return NULL;
}

static cell_properties read_properties(tiled_map *m, const cJSON *nodes, cell_properties result) {
    const char *cost_name = m->im->options->cost_property;
    const cJSON *wall = find_property(nodes, m->property);
    const cJSON *cost = find_property(nodes, cost_name);
    if (wall) result.solidity = node_is_true(wall) ? SOLIDITY_WALL : SOLIDITY_GROUND;
    if (!cost) return result;
    double value;
    if (!node_number(cost, &value))
        fail_invalid(m->im->error, "costProperty: a \"%.64s\" is not a number", cost_name);
    else if (check_cost(m->im, value))
        return (cell_properties){result.solidity, true, (float)value};
    return result;
}

// A layer's type is not a class.
static const char *class_of(const cJSON *node) {
    const char *name = member_string(node, "class"), *type = member_string(node, "type");
    bool is_layer = !strcmp(type, "tilelayer") || !strcmp(type, "objectgroup") ||
                    !strcmp(type, "imagelayer") || member(node, "layers");
    return *name || is_layer ? name : type;
}

cell_properties read_cell_properties(tiled_map *m, const cJSON *node, cell_properties inherited) {
    if (strcasecmp(class_of(node), m->property) == 0) inherited.solidity = SOLIDITY_WALL;
    return read_properties(m, member(node, "properties"), inherited);
}

static cell_properties inherit(cell_properties own, cell_properties inherited) {
    if (own.solidity) inherited.solidity = own.solidity;
    return own.has_cost ? (cell_properties){inherited.solidity, true, own.cost} : inherited;
}

cell_brush choose_brush(const tiled_map *m, uint32_t gid, cell_properties properties) {
    if (m->pass == PASS_COSTS)
        return (cell_brush){.has_cost = properties.has_cost, .cost = properties.cost};
    bool is_wall = (m->pass == PASS_EVERYTHING || properties.solidity == SOLIDITY_WALL) &&
                   (!m->values.count || (gid && value_set_has(&m->values, gid)));
    return is_wall ? WALL_BRUSH : (cell_brush){0};
}

// Tilesets

// A tile may be a part of its image. XML has the image's size in an element, and JSON in the tile.
static double image_side(importer *im, const cJSON *tile, const char *side, const char *in_json) {
    double whole = member_number(im, member(tile, "image"), side, 0);
    return member_number(im, tile, side, member_number(im, tile, in_json, whole));
}

static tile_entry read_tile(tiled_map *m, const cJSON *node) {
    tile_entry entry = {.properties = read_cell_properties(m, node, (cell_properties){0}),
                        .size = {image_side(m->im, node, "width", "imagewidth"),
                                 image_side(m->im, node, "height", "imageheight")}};
    const cJSON *group = member(node, "objectgroup");
    cell_properties shared = read_cell_properties(m, group, (cell_properties){0});
    EACH_ITEM(shape, member(group, "objects")) {
        cell_properties properties = read_cell_properties(m, shape, shared);
        entry.shapes = group;
        entry.has_shape_properties |=
            properties.solidity || properties.has_cost || member(shape, "template");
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
    kept->properties = inherit(other.properties, kept->properties);
    if (other.size.x > 0) kept->size = other.size;
    if (other.shapes) kept->shapes = other.shapes;
    kept->has_shape_properties |= other.has_shape_properties;
}

static int compare_tiles(const void *left, const void *right) {
    const tile_entry *a = left, *b = right;
    return (a->id > b->id) - (a->id < b->id);
}

static tile_table *read_tiles(tiled_map *m, const cJSON *set) {
    const cJSON *tiles = member(set, "tiles"), *old = member(set, "tileproperties");
    size_t most = (size_t)cJSON_GetArraySize(tiles) + (size_t)cJSON_GetArraySize(old);
    tile_table *table = importer_allocate(m->im, 1, sizeof *table + most * sizeof(tile_entry));
    if (!table) return NULL;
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
    return table;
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

tileset *find_tileset(tiled_map *m, uint32_t gid) {
    size_t low = 0, high = m->tileset_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (m->tilesets[middle].first_gid <= gid)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low) return NULL;
    load_tileset(m, &m->tilesets[low - 1]);
    return &m->tilesets[low - 1];
}

void note_missing(tiled_map *m, const char *path) {
    if (!m->missing) m->missing = path;
}

static const tile_entry *find_tile(const tileset *set, uint32_t gid) {
    if (!set || !set->tiles) return NULL;
    tile_entry key = {.id = gid - set->first_gid};
    return bsearch(&key, set->tiles->entries, set->tiles->count, sizeof key, compare_tiles);
}

cell_properties tile_properties(tiled_map *m, const tileset *set, uint32_t gid,
                                cell_properties inherited) {
    if (set && !set->tiles && m->pass != PASS_EVERYTHING) note_missing(m, set->path);
    const tile_entry *found = find_tile(set, gid);
    return found ? inherit(found->properties, inherited) : inherited;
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
    const tile_entry *found = m->pass == PASS_EVERYTHING ? NULL : find_tile(set, gid);
    if (!found || !found->shapes) return NULL;
    if (m->pass == PASS_PROPERTY && !properties.solidity) m->has_unread_shapes = true;
    return m->pass == PASS_SHAPES || found->has_shape_properties ? found->shapes : NULL;
}

// Listing

static bool add_name(const char *name, const char *sought, name_list *names) {
    if (*name) name_list_add(names, name);
    return *name && strcasecmp(name, sought) == 0;
}

static bool list_names(const cJSON *nodes, const char *sought, name_list *names) {
    bool is_found = false;
    EACH_ITEM(item, nodes) is_found |= add_name(property_name(item), sought, names);
    return is_found;
}

static bool list_below(const cJSON *parent, const char *sought, name_list *names) {
    static const char *const lists[] = {"layers", "objects", "tilesets", "tiles"};
    bool is_found = list_names(member(parent, "properties"), sought, names);
    EACH_ITEM(tile, member(parent, "tileproperties")) is_found |= list_names(tile, sought, names);
    const cJSON *shapes = member(parent, "objectgroup");
    if (shapes) {
        is_found |= add_name(SHAPES_PROPERTY, sought, names);
        is_found |= list_below(shapes, sought, names);
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        EACH_ITEM(node, member(parent, lists[i])) {
            is_found |= add_name(class_of(node), sought, names);
            is_found |= list_below(node, sought, names);
        }
    }
    return is_found;
}

bool list_properties(tiled_map *m, const char *sought, name_list *names) {
    bool is_found = list_below(m->im->document, sought, names);
    for (size_t i = 0; i < m->tileset_count; i++) load_tileset(m, &m->tilesets[i]);
    for (const sent_file *file = m->im->files; file && file < m->im->files + m->im->file_count;
         file++) {
        const cJSON *object = member(file->document, "object");
        is_found |= add_name(class_of(object), sought, names);
        is_found |= list_below(object ? object : file->document, sought, names);
    }
    return is_found;
}
