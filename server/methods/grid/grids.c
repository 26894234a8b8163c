// Making, describing and deleting grids.
#include <stdlib.h>

#include "methods/grid/builder.h"
#include "methods/handlers.h"
#include "rpc/events.h"

// PutGrid

static const char *clashes_with_clone(const Navd__V1__PutGridRequest *request) {
    const struct {
        bool is_set;
        const char *name;
    } others[] = {{request->n_text, "text"},
                  {request->cost_bytes.len, "costBytes"},
                  {request->cost_floats.len, "costFloats"},
                  {request->area_bytes.len, "areaBytes"},
                  {request->heightfield, "heightfield"},
                  {request->mesh, "mesh"},
                  {request->cols, "cols"},
                  {request->rows, "rows"},
                  {request->has_cell_size_case, "cellSize"},
                  {request->origin, "origin"},
                  {request->first_cell, "firstCell"},
                  {request->layout, "layout"},
                  {request->has_line_spacing_case, "lineSpacing"},
                  {request->has_diagonal_case, "diagonal"},
                  {request->has_radius_case, "radius"}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i].is_set) return others[i].name;
    return NULL;
}

// The clone shares each field's latest version, and repairs it when it is first read.
static bool inherit(grid_builder *builder, const resource_slot *source) {
    builder->grid = nav_grid_clone(source->grid, builder->def.revision, builder->def.epoch);
    for (const table_item *item = NULL; (item = table_next(&source->fields, item));) {
        field_entry *copy =
            fields_add(&builder->fields, item->name, CONTAINER_OF(item, field_entry, item)->built);
        if (!copy) return false;
        copy->is_inherited = true;
        copy->is_evicted = CONTAINER_OF(item, field_entry, item)->is_evicted;
    }
    return builder->grid && name_map_copy(&builder->trees, &source->trees);
}

static void bake_and_install(call *c) {
    const Navd__V1__PutGridRequest *request = c->request;
    grid_builder_bake(c, request->bake, request->bake_level, grid_builder_install);
}

static void clone_grid(call *c) {
    const char *other = clashes_with_clone(c->request);
    c->slot->shares_data = c->source->shares_data = true;
    if (other)
        fail_invalid(&c->error, "cloneOf and %s are both set; a clone takes that from its source",
                     other);
    else if (!c->source->grid)
        fail(&c->error, CODE_NOT_FOUND, "cloneOf: there is no grid named \"%s\"", c->source->name);
    else if (!inherit(c->state, c->source))
        fail_memory(&c->error);
    else
        bake_and_install(c);
}

static nav_result begin_from_cells(task *t, nav_search *search) {
    const Navd__V1__PutGridRequest *request = t->call->request;
    ((grid_builder *)t->call->state)->areas = request->area_bytes;
    return grid_builder_begin_from(t, search, request);
}

void put_grid(call *c) {
    static const core_task build = {begin_from_cells, grid_builder_take};
    const Navd__V1__PutGridRequest *request = c->request;
    if (!grid_builder_start(c, sizeof(grid_builder), request->ttl_seconds)) return;
    if (c->source)
        clone_grid(c);
    else
        grid_builder_build(c, request->heightfield || request->mesh ? EFFORT_HIGH : 0, &build,
                           bake_and_install);
}

// The others

void get_grid(call *c) {
    describe_grid(c, c->slot->name, c->grid, c->slot->lease, c->reply);
}

void delete_grid(call *c) {
    ((Navd__V1__DeleteResponse *)c->reply)->deleted = c->grid != NULL;
    events_report_end(c->slot, NAVD__V1__EVENT__KIND__DELETED);
    world_delete(&c->service->world, c->slot);
}

static int compare_grids(const void *a, const void *b) {
    const Navd__V1__Grid *left = *(Navd__V1__Grid *const *)a, *right = *(Navd__V1__Grid *const *)b;
    if (left->owned_bytes != right->owned_bytes)
        return left->owned_bytes > right->owned_bytes ? -1 : 1;
    return strcmp(left->name, right->name);
}

static bool sort_grids(task *t, int64_t budget) {
    (void)budget;
    Navd__V1__ListGridsResponse *reply = t->call->reply;
    qsort(reply->grids, reply->n_grids, sizeof *reply->grids, compare_grids);
    return true;
}

void list_grids(call *c) {
    const world *w = &c->service->world;
    Navd__V1__ListGridsResponse *reply = c->reply;
    reply->grids =
        message_create_list(&c->arena, &navd__v1__grid__descriptor, w->counts[RESOURCE_GRID]);
    if (!reply->grids) {
        fail_memory(&c->error);
        return;
    }
    for (const resource_slot *slot = NULL; (slot = world_next(w, RESOURCE_GRID, slot));) {
        Navd__V1__Grid *out = reply->grids[reply->n_grids++];
        if (!describe_grid(c, slot->name, slot->grid, slot->lease, out)) return;
        if (((const Navd__V1__ListGridsRequest *)c->request)->by_memory)
            SET_OPTIONAL(out, owned_bytes, nav_grid_owned_bytes(slot->grid));
    }
    call_work(c, 0, sort_grids, NULL);
}
