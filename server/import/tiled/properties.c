// Tiled's properties and classes. Before Tiled 1.2, JSON kept properties in objects by name; later
// it uses lists. The members of a class are in an object in JSON, and in a list in XML.
#include <math.h>

#include "import/tiled/tiled.h"

const char *property_name(const cJSON *item) {
    return item->string ? item->string : member_string(item, "name");
}

const cJSON *property_value(const cJSON *item) {
    return item->string ? item : member(item, "value");
}

const cJSON *property_members(const cJSON *item) {
    const cJSON *value = property_value(item);
    return cJSON_IsObject(value) ? value : member(item, "properties");
}

bool is_class_property(const cJSON *item) {
    return property_members(item) || strcmp(member_string(item, "type"), "class") == 0;
}

// Finds "collides" or "physics.collides" among the items, or else among their members.
static const cJSON *find_property(const cJSON *items, const char *path) {
    const cJSON *in_member = NULL;
    EACH_ITEM(item, *path ? items : NULL) {
        const char *name = property_name(item);
        size_t size = strlen(name);
        bool starts_path = strncasecmp(name, path, size) == 0;
        if (starts_path && !path[size] && !is_class_property(item)) return property_value(item);
        if (!in_member)
            in_member = find_property(property_members(item),
                                      starts_path && path[size] == '.' ? path + size + 1 : path);
    }
    return in_member;
}

static void read_cost(importer *im, const cJSON *value, cell_properties *result) {
    double cost;
    if (!node_number(value, &cost)) {
        fail_invalid(im->error, "costProperty: a \"%.64s\" is not a number",
                     im->options->cost_property);
    } else if (check_cost(im, cost)) {
        result->has_cost = true;
        result->cost = (float)cost;
    }
}

static void read_area(importer *im, const cJSON *value, cell_properties *result) {
    double area;
    if (!node_number(value, &area)) {
        fail_invalid(im->error, "areaProperty: a \"%.64s\" is not a number",
                     im->options->area_property);
    } else if (check_area(im, "areaProperty", area)) {
        result->has_area = true;
        result->area = (uint8_t)area;
    }
}

// The sides in the order of their bits, each with its direction in cells.
static const struct {
    const char *names;
    nav_point step;
} sides[] = {
    {"east right", {1, 0}}, {"south down", {0, 1}}, {"west left", {-1, 0}}, {"north up", {0, -1}}};

static bool add_side(text word, uint8_t *exits) {
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (!is_one_of(word, sides[i].names)) continue;
        *exits |= (uint8_t)(1 << i);
        return true;
    }
    return !word.size || text_is_any_case(word, "none");
}

static bool parse_exits(const char *words, uint8_t *exits) {
    for (const char *at = words; *at; at += *at != '\0') {
        text word = {at, strcspn(at, ",;| ")};
        if (!add_side(word, exits)) return false;
        at += word.size;
    }
    return true;
}

// Tiled saves an enum of flags as names with commas between them, or as a sum of bits. With nothing
// ticked that is "" or 0, which sets nothing.
static void read_exits(importer *im, const cJSON *value, cell_properties *result) {
    double sum;
    uint8_t exits = 0;
    if (node_number(value, &sum) && sum >= 0 && sum <= NAV_EXIT_ALL && sum == floor(sum)) {
        if (!(exits = (uint8_t)sum)) return;
    } else if (!cJSON_IsString(value) || !parse_exits(value->valuestring, &exits)) {
        fail_invalid(im->error,
                     "exitsProperty: a \"%.64s\" is not a list of EAST, SOUTH, WEST and NORTH, nor "
                     "NONE, nor a number up to 15",
                     im->options->exits_property);
        return;
    } else if (!*value->valuestring) {
        return;
    }
    result->has_exits = true;
    result->exits = exits;
}

cell_properties read_properties(tiled_map *m, const cJSON *items, cell_properties inherited) {
    const cJSON *wall = find_property(items, m->property);
    const cJSON *cost = find_property(items, m->im->options->cost_property);
    const cJSON *exits = find_property(items, m->im->options->exits_property);
    const cJSON *area = find_property(items, m->im->options->area_property);
    if (area) read_area(m->im, area, &inherited);
    if (wall) inherited.solidity = node_is_true(wall) ? SOLIDITY_WALL : SOLIDITY_GROUND;
    if (cost) read_cost(m->im, cost, &inherited);
    if (exits) read_exits(m->im, exits, &inherited);
    return inherited;
}

// The type of a layer or a tileset is not a class.
const char *class_of(const cJSON *node) {
    const char *name = member_string(node, "class"), *type = member_string(node, "type");
    bool is_layer = !strcmp(type, "tilelayer") || !strcmp(type, "objectgroup") ||
                    !strcmp(type, "imagelayer") || member(node, "layers");
    return *name || is_layer || member(node, "tilewidth") ? name : type;
}

bool has_rule_class(const tiled_map *m, const cJSON *node) {
    return strcasecmp(class_of(node), m->property) == 0;
}

cell_properties read_cell_properties(tiled_map *m, const cJSON *node, cell_properties inherited) {
    if (has_rule_class(m, node)) inherited.solidity = SOLIDITY_WALL;
    return read_properties(m, member(node, "properties"), inherited);
}

cell_properties inherit_properties(cell_properties own, cell_properties inherited) {
    const cell_properties *cost = own.has_cost ? &own : &inherited;
    const cell_properties *exits = own.has_exits ? &own : &inherited;
    const cell_properties *area = own.has_area ? &own : &inherited;
    return (cell_properties){own.solidity ? own.solidity : inherited.solidity,
                             cost->has_cost,
                             cost->cost,
                             exits->has_exits,
                             exits->exits,
                             area->has_area,
                             area->area};
}

// Flips and turns happen on the screen, where the sides of an isometric cell run diagonally.
static nav_point turn_step(bool is_isometric, nav_point p, uint32_t flips, nav_point rotation) {
    if (is_isometric) p = (nav_point){p.x - p.y, p.x + p.y};
    if (flips & FLIP_DIAGONAL) p = (nav_point){p.y, p.x};
    if (flips & FLIP_HORIZONTAL) p.x = -p.x;
    if (flips & FLIP_VERTICAL) p.y = -p.y;
    p = (nav_point){p.x * rotation.x - p.y * rotation.y, p.x * rotation.y + p.y * rotation.x};
    return is_isometric ? (nav_point){p.y + p.x, p.y - p.x} : p;
}

uint8_t turn_exits(const tiled_map *m, uint8_t exits, uint32_t flips, nav_point rotation) {
    uint8_t turned = 0;
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        if (!(exits >> i & 1)) continue;
        nav_point p = turn_step(m->projection.is_isometric, sides[i].step, flips, rotation);
        if (fabs(p.x) > fabs(p.y))
            turned |= p.x > 0 ? NAV_EXIT_EAST : NAV_EXIT_WEST;
        else
            turned |= p.y > 0 ? NAV_EXIT_SOUTH : NAV_EXIT_NORTH;
    }
    return turned;
}

static bool is_wall(const tiled_map *m, uint32_t gid, solidity given) {
    if (m->pass == PASS_EVERYTHING) return true;
    if (m->pass == PASS_UNLESS_DENIED) return given != SOLIDITY_GROUND;
    return (m->pass == PASS_VALUES || given == SOLIDITY_WALL) &&
           (!m->values.count || (gid && value_set_has(&m->values, gid)));
}

cell_brush choose_brush(tiled_map *m, uint32_t gid, cell_properties properties) {
    if (m->pass == PASS_GROUND)
        return (cell_brush){.has_cost = properties.has_cost,
                            .cost = properties.cost,
                            .has_exits = properties.has_exits,
                            .exits = properties.exits,
                            .has_area = properties.has_area,
                            .area = properties.area};
    if (is_wall(m, gid, properties.solidity)) return WALL_BRUSH;
    m->has_unread_parts |= properties.solidity != SOLIDITY_GROUND;
    return (cell_brush){0};
}
