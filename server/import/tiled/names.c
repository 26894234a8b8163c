// Lists the properties and classes of a Tiled map, for the messages about a rule.
#include <stdio.h>

#include "import/tiled/tiled.h"

enum { MAX_PROPERTY_PATH = 512 };

// "collides" and "physics.collides" both stand for the path "body.physics.collides".
static bool is_sought(const name_survey *s, const char *path) {
    size_t size = strlen(path), wanted = strlen(s->sought);
    return wanted && size >= wanted && strcasecmp(path + size - wanted, s->sought) == 0 &&
           (size == wanted || path[size - wanted - 1] == '.');
}

static void add_name(name_survey *s, const char *name, bool is_true) {
    if (!*name) return;
    name_list_add(&s->all, name);
    if (is_sought(s, name))
        s->is_found = true;
    else if (is_true && is_wall_name(name))
        name_list_add(&s->wall_like, name);
}

static void add_properties(name_survey *s, const cJSON *items, const char *parent) {
    EACH_ITEM(item, items) {
        char path[MAX_PROPERTY_PATH];
        snprintf(path, sizeof path, "%s%s%s", parent, *parent ? "." : "", property_name(item));
        if (is_sought(s, parent)) name_list_add(&s->members, path);
        if (is_class_property(item)) {
            s->is_found_as_class_property |= is_sought(s, path);
            add_properties(s, property_members(item), path);
        } else {
            add_name(s, path, node_is_true(property_value(item)));
        }
    }
}

static void add_node(name_survey *s, const cJSON *node) {
    static const char *const lists[] = {"layers", "objects", "tilesets", "tiles"};
    add_name(s, class_of(node), true);
    add_properties(s, member(node, "properties"), "");
    EACH_ITEM(tile, member(node, "tileproperties")) add_properties(s, tile, "");
    const cJSON *shapes = member(node, "objectgroup");
    if (shapes) {
        add_name(s, SHAPES_PROPERTY, false);
        add_node(s, shapes);
    }
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        EACH_ITEM(child, member(node, lists[i])) add_node(s, child);
    }
}

name_survey survey_names(tiled_map *m, const char *sought) {
    name_survey s = {.sought = sought};
    add_node(&s, m->im->document);
    for (size_t i = 0; i < m->im->file_count; i++) {
        const cJSON *document = m->im->files[i].document, *object = member(document, "object");
        add_node(&s, object ? object : document);
    }
    return s;
}
