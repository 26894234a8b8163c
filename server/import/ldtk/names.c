// The names in an LDtk layer that a rule can pick walls by.
#include "import/ldtk/ldtk.h"

// What looking at a layer's definition, at a name and at a uid counts as, in bytes.
enum { DEFINITION_WORK = 64, NAME_WORK = 64, UID_WORK = 16 };

static const cJSON *definitions(const project *p, const char *kind) {
    return member(member(p->im->document, "defs"), kind);
}

const cJSON *layer_definition(project *p, const cJSON *layer) {
    const char *name = member_string(layer, "__identifier");
    EACH_ITEM(definition, definitions(p, "layers")) {
        if (!importer_charge(p->im, DEFINITION_WORK)) break;
        if (strcmp(member_string(definition, "identifier"), name) == 0) return definition;
    }
    return NULL;
}

static const cJSON *find_by_uid(project *p, const cJSON *items, const cJSON *uid) {
    EACH_ITEM(item, cJSON_IsNumber(uid) ? items : NULL) {
        if (!importer_charge(p->im, UID_WORK)) break;
        if (member_number(p->im, item, "uid", -1) == uid->valuedouble) return item;
    }
    return NULL;
}

const cJSON *tileset_definition(project *p, const cJSON *layer) {
    return find_by_uid(p, definitions(p, "tilesets"), member(layer, "__tilesetDefUid"));
}

static bool test_member(project *p, const cJSON *node, const char *key, name_test *test) {
    const char *name = member_string(node, key);
    return *name && test(p, name);
}

bool test_value(project *p, const cJSON *definition, const cJSON *value, name_test *test) {
    const cJSON *group =
        find_by_uid(p, member(definition, "intGridValuesGroups"), member(value, "groupUid"));
    bool passes = test_member(p, value, "identifier", test);
    return test_member(p, group, "identifier", test) || passes;
}

bool test_entity(project *p, const cJSON *entity, name_test *test) {
    bool passes = test_member(p, entity, "__identifier", test);
    EACH_ITEM(tag, member(entity, "__tags"))
    passes |= cJSON_IsString(tag) && test(p, tag->valuestring);
    EACH_ITEM(field, member(entity, "fieldInstances")) {
        passes |=
            cJSON_IsTrue(member(field, "__value")) && test_member(p, field, "__identifier", test);
    }
    return passes;
}

static bool test_each(project *p, const cJSON *items, const char *key, name_test *test) {
    bool passes = false;
    EACH_ITEM(item, items) {
        if (!importer_charge(p->im, NAME_WORK)) break;
        passes |= test_member(p, item, key, test);
    }
    return passes;
}

bool test_layer(project *p, const cJSON *layer, unsigned places, name_test *test) {
    const cJSON *definition =
        places & (IN_GROUPS | IN_VALUES) && is_int_grid(layer) ? layer_definition(p, layer) : NULL;
    bool passes = false;
    if (places & IN_GROUPS)
        passes |= test_each(p, member(definition, "intGridValuesGroups"), "identifier", test);
    if (places & IN_VALUES)
        passes |= test_each(p, member(definition, "intGridValues"), "identifier", test);
    if (places & IN_TAGS)
        passes |=
            test_each(p, member(tileset_definition(p, layer), "enumTags"), "enumValueId", test);
    EACH_ITEM(entity, places & IN_ENTITIES ? member(layer, "entityInstances") : NULL) {
        passes |= test_entity(p, entity, test);
    }
    return passes;
}
