#include "import/ldtk/levels.h"

#include "import/document.h"
#include "import/rule.h"

// Linear layouts store no positions.
static bounds place_level(importer *im, const cJSON *node, const char *layout, bounds before) {
    nav_point at = {member_number(im, node, "worldX", 0), member_number(im, node, "worldY", 0)};
    if (strcmp(layout, "LinearHorizontal") == 0) at = (nav_point){before.right, 0};
    if (strcmp(layout, "LinearVertical") == 0) at = (nav_point){0, before.bottom};
    if (*im->options->level || node == im->document) at = (nav_point){0, 0};
    return (bounds){at.x, at.y, at.x + member_number(im, node, "pxWid", 0),
                    at.y + member_number(im, node, "pxHei", 0)};
}

static bool add_level(level_list *found, const cJSON *node, const char *layout) {
    importer *im = found->im;
    const char *name = member_string(node, "identifier"), *wanted = im->options->level;
    if (*wanted && strcasecmp(wanted, name) != 0 && strcmp(wanted, member_string(node, "iid")) != 0)
        return true;
    const char *reference = member_string(node, "externalRelPath");
    if (*reference && !member(node, "layerInstances")) {
        sent_file *file;
        if (!importer_load(im, resolve_path(im, "", reference), &file)) return false;
        if (!file) return fail_missing_file(im, reference);
        if (!importer_charge(im, file->data.size)) return false;
        if (!member(node = file->document, "layerInstances"))
            return fail_invalid(im->error, "\"%.100s\" is not a level", reference);
    }
    found->is_linear |= strncmp(layout, "Linear", strlen("Linear")) == 0;
    bounds before = found->level_count ? found->levels[found->level_count - 1].box : (bounds){0};
    found->levels[found->level_count++] =
        (level){node, name, place_level(im, node, layout, before)};
    return !im->error->code;
}

static bool check_one_plane(level_list *found, size_t world_count, const name_list *names) {
    importer *im = found->im;
    if (*im->options->level && found->level_count != 1)
        return fail_invalid(im->error, "level: %s named \"%.64s\"; its levels are %s",
                            found->level_count ? "give an iid, as several are" : "none is",
                            im->options->level, name_list_text(names));
    if (!found->level_count) return fail_invalid(im->error, "it has no levels");
    bool is_stacked = world_count > 1 && !*im->options->level;
    double depth = member_number(im, found->levels->node, "worldDepth", 0);
    for (size_t i = 1; i < found->level_count; i++)
        is_stacked |= member_number(im, found->levels[i].node, "worldDepth", 0) != depth;
    return !is_stacked ||
           fail_invalid(im->error, "it has several worlds or depths, so give a level: %s",
                        names->text);
}

// A project with one world holds that world's members itself.
bool read_levels(level_list *found) {
    const cJSON *root = found->im->document, *first = first_item(member(root, "worlds"));
    size_t most = 1, world_count = 0;
    if (!first) first = root;
    for (const cJSON *world = first; world; world = world->next, world_count++)
        most += (size_t)cJSON_GetArraySize(member(world, "levels"));
    if (!(found->levels = importer_allocate(found->im, most, sizeof *found->levels))) return false;
    name_list names = {0};
    if (member(root, "layerInstances")) {
        name_list_add(&names, member_string(root, "identifier"));
        if (!add_level(found, root, "")) return false;
    }
    for (const cJSON *world = first; world; world = world->next) {
        const char *layout = member_string(world, "worldLayout");
        EACH_ITEM(node, member(world, "levels")) {
            name_list_add(&names, member_string(node, "identifier"));
            if (!add_level(found, node, layout)) return false;
        }
    }
    return check_one_plane(found, world_count, &names);
}
