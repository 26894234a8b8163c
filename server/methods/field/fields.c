// Making, sampling and deleting flow fields.
#include <stdlib.h>

#include "methods/field/field_use.h"
#include "methods/handlers.h"
#include "methods/path/links.h"

// Rough costs in the units of a budget.
enum { SAMPLE_COST = 20, SMOOTH_SAMPLE_COST = 100 };

static void describe_field(const call *c, char *name, const nav_field *field,
                           Navd__V1__Field *out) {
    out->name = name;
    out->revision = revision_of(c->grid);
    out->goal_count = (uint32_t)nav_field_definition(field)->goal_count;
    out->group = nav_field_definition(field)->group;
}

// PutField

static nav_result begin_build(task *t, nav_search *search) {
    nav_field_def def;
    if (!read_field_def(t->call->request, t->arena, &def, &t->error)) return NAV_INVALID;
    return nav_field_begin(search, t->call->grid, &def);
}

static void take_built(task *t, nav_search *search) {
    *(nav_field **)t->call->state = nav_field_result(search);
}

static void release_built(call *c) {
    const char *name = ((Navd__V1__PutFieldRequest *)c->request)->field;
    world_release_version(&c->service->world, c->slot, name, *(nav_field **)c->state);
}

static void install_field(call *c) {
    char *name = ((Navd__V1__PutFieldRequest *)c->request)->field;
    const nav_field *built = *(nav_field **)c->state;
    if (!world_put_field(&c->service->world, c->slot, name, built)) fail_memory(&c->error);
    describe_field(c, name, built, c->reply);
}

void put_field(call *c) {
    static const core_task build = {begin_build, take_built};
    const char *name = ((Navd__V1__PutFieldRequest *)c->request)->field;
    bool is_new = !fields_find(&c->slot->fields, name);
    size_t count = c->slot->fields.count + is_new;
    c->builds_fields = true;
    if (check_name("field", name, &c->error) &&
        check_limit("fields", count, c->service->settings->max_fields, "--max-fields", &c->error) &&
        (!is_new || call_may_grow(c, USE_GROWTH)) &&
        call_state(c, sizeof(nav_field *), release_built))
        call_core(c, 0, &build, install_field);
}

// SampleField

static bool sample_some(task *t, int64_t budget) {
    field_use *use = t->call->state;
    const Navd__V1__SampleFieldRequest *request = t->call->request;
    const nav_point *points = (const nav_point *)request->points;
    const nav_grid *grid = nav_field_grid(use->version);
    int32_t floors = nav_grid_floor_count(grid);
    int64_t cost =
        (request->smooth ? SMOOTH_SAMPLE_COST : SAMPLE_COST) + SAMPLE_COST * (floors - 1);
    Navd__V1__SampleFieldResponse *reply = t->call->reply;
    for (; use->done < reply->n_distances && budget > 0; use->done++, budget -= cost) {
        size_t i = use->done;
        nav_place place = nav_place_point(points[i].x, points[i].y);
        if (request->n_heights) place = nav_place_at_height(place, request->heights[i]);
        int32_t floor = floors > 1 ? nav_grid_floor_at(grid, place) : 0;
        nav_sample sample = nav_field_sample_floor(use->version, floor, points[i], request->smooth);
        reply->directions[2 * i] = sample.direction.x;
        reply->directions[2 * i + 1] = sample.direction.y;
        reply->distances[i] = sample.distance;
        if (sample.direction.x == 0 && sample.direction.y == 0 && sample.distance >= 0)
            write_sampled_link(t, use->version, floor, points[i], i, reply);
    }
    return use->done == reply->n_distances || t->error.code;
}

static void sample_points(call *c) {
    Navd__V1__SampleFieldResponse *reply = c->reply;
    reply->revision = revision_in_use(c->state);
    reply->n_directions = 2 * reply->n_distances;
    reply->directions = arena_array(&c->arena, reply->n_directions, sizeof(double));
    reply->distances = arena_array(&c->arena, reply->n_distances, sizeof(double));
    if (reply->directions && reply->distances)
        call_work(c, 0, sample_some, NULL);
    else
        fail_memory(&c->error);
}

void sample_field(call *c) {
    const Navd__V1__SampleFieldRequest *request = c->request;
    Navd__V1__SampleFieldResponse *reply = c->reply;
    const nav_point *points;
    if (read_points("points", request->points, request->n_points, &points, &reply->n_distances,
                    &c->error) &&
        read_point_heights(request->heights, request->n_heights, reply->n_distances,
                           &(const float *){NULL}, &c->error))
        with_field(c, request->field, request->allow_stale, sample_points);
}

// The others

static int compare_fields(const void *a, const void *b) {
    return strcmp((*(Navd__V1__Field *const *)a)->name, (*(Navd__V1__Field *const *)b)->name);
}

void list_fields(call *c) {
    const table *fields = &c->slot->fields;
    Navd__V1__ListFieldsResponse *reply = c->reply;
    reply->revision = revision_of(c->grid);
    reply->fields = message_create_list(&c->arena, &navd__v1__field__descriptor, fields->count);
    for (const table_item *item = NULL; reply->fields && (item = table_next(fields, item));) {
        char *name = arena_string(&c->arena, text_of(item->name));
        if (!name) break;
        describe_field(c, name, CONTAINER_OF(item, field_entry, item)->built,
                       reply->fields[reply->n_fields++]);
    }
    if (reply->fields && reply->n_fields == fields->count)
        qsort(reply->fields, reply->n_fields, sizeof *reply->fields, compare_fields);
    else
        fail_memory(&c->error);
}

void delete_field(call *c) {
    const char *name = ((Navd__V1__DeleteFieldRequest *)c->request)->field;
    if (!check_name("field", name, &c->error)) return;
    field_entry *field = fields_find(&c->slot->fields, name);
    ((Navd__V1__DeleteResponse *)c->reply)->deleted = field != NULL;
    if (field) world_remove_field(&c->service->world, c->slot, field);
}
