// What an object takes from its template and from its tile.
#include "import/tiled/object.h"

bool resolve_object(object *o, const char *from, tileset *template_set) {
    importer *im = o->map->im;
    const char *reference = member_string(o->node, "template");
    const char *path = *reference ? resolve_path(im, from, reference) : NULL;
    sent_file *file = NULL;
    if (*reference && !importer_load(im, path, &file)) return false;
    if (path && !file) note_missing(o->map, path);
    if (file && !importer_charge(im, file->data.size)) return false;
    o->template_node = file ? member(file->document, "object") : NULL;
    if (file && !o->template_node)
        return fail_invalid(im->error, "\"%.100s\" is not a template", path);
    uint32_t flipped = (uint32_t)(int64_t)object_number(o, "gid", 0);
    o->gid = flipped & GID_MASK;
    o->flips = flipped & (FLIP_HORIZONTAL | FLIP_VERTICAL);
    o->set = NULL;
    if (!o->gid) return true;
    if (member(o->node, "gid") || !file) {
        o->set = find_tileset(o->map, o->gid);
    } else if (read_tileset_reference(o->map, path, member(file->document, "tileset"),
                                      template_set)) {
        load_tileset(o->map, template_set);
        o->set = template_set;
    }
    return !im->error->code;
}

uint32_t object_global_id(const object *o) {
    const tiled_map *m = o->map;
    if (!m->values.count || !o->set || !o->set->path || member(o->node, "gid")) return o->gid;
    importer_charge(m->im, m->tileset_count * 16);
    for (const tileset *set = m->tilesets; set < m->tilesets + m->tileset_count; set++)
        if (set->path && strcmp(set->path, o->set->path) == 0)
            return o->gid - o->set->first_gid + set->first_gid;
    return 0;
}

// An object has one class: its own, else its template's, else its tile's.
cell_properties object_properties(const object *o, cell_properties inherited) {
    tiled_map *m = o->map;
    if (*class_of(o->node))
        inherited = read_properties(m, member(o->template_node, "properties"), inherited);
    else
        inherited = read_cell_properties(m, o->template_node, inherited);
    return read_cell_properties(m, o->node, inherited);
}
