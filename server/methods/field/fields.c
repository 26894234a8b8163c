// Making, reading and deleting flow fields.
#include <stdlib.h>

#include "methods/field/field_use.h"
#include "methods/handlers.h"
#include "methods/path/links.h"

// Rough costs in the units of a budget.
enum { CELL_COST = 2, AIM_COST = 40, LINK_COST = 200, SAMPLE_COST = 20, SMOOTH_SAMPLE_COST = 100 };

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

// GetField

static int32_t floor_asked_for(const call *c) {
    return (int32_t)((Navd__V1__GetFieldRequest *)c->request)->floor;
}

static bool copy_band(task *t, int64_t budget) {
    field_use *use = t->call->state;
    Navd__V1__GetFieldResponse *reply = t->call->reply;
    size_t cost = reply->shut_steps.len ? 4 * CELL_COST : CELL_COST;
    if (reply->aims.len) cost += AIM_COST;
    size_t rows = (size_t)budget / cost / reply->cols + 1, first = use->done * reply->cols;
    if (rows > reply->rows - use->done) rows = reply->rows - use->done;
    nav_rect band = {reply->col, reply->row + (int32_t)use->done, (int32_t)reply->cols,
                     (int32_t)rows};
    band = nav_floor_area(nav_field_grid(use->version), floor_asked_for(t->call), band);
    float *distances = reply->distances.len ? (float *)reply->distances.data + first : NULL;
    nav_field_read(use->version, band, reply->directions.data + first, distances);
    if (reply->shut_steps.len)
        nav_field_read_shut_steps(use->version, band, reply->shut_steps.data + first);
    if (reply->aims.len)
        nav_field_read_aims(use->version, band, (float *)reply->aims.data + 2 * first);
    use->done += rows;
    return use->done == reply->rows;
}

static bool copy_links(task *t, int64_t budget) {
    (void)budget;
    write_field_links(t, ((field_use *)t->call->state)->version, floor_asked_for(t->call),
                      t->call->reply);
    return true;
}

static void add_links(call *c) {
    size_t count = nav_grid_statistics(nav_field_grid(((field_use *)c->state)->version)).links;
    if (count) call_work(c, count * LINK_COST, copy_links, NULL);
}

static bool allocate_bytes(call *c, size_t size, ProtobufCBinaryData *bytes) {
    *bytes = (ProtobufCBinaryData){size, arena_allocate(&c->arena, size)};
    return bytes->data || fail_memory(&c->error);
}

static nav_rect area_asked_for(const call *c) {
    const Navd__V1__GetFieldRequest *request = c->request;
    const field_use *use = c->state;
    char epoch[EPOCH_SIZE];
    write_epoch(c->grid, epoch);
    bool is_same_field = request->has_since_case && request->since >= use->first_revision &&
                         (!*request->epoch || strcmp(request->epoch, epoch) == 0);
    return is_same_field ? nav_field_changed_since(use->version, request->since)
                         : grid_area(nav_field_grid(use->version));
}

static uint64_t revision_in_use(const call *c) {
    return revision_of(nav_field_grid(((field_use *)c->state)->version));
}

static void copy_field(call *c) {
    const Navd__V1__GetFieldRequest *request = c->request;
    Navd__V1__GetFieldResponse *reply = c->reply;
    if (!read_floor(nav_field_grid(((field_use *)c->state)->version), request->floor, &(int32_t){0},
                    &c->error))
        return;
    nav_rect area = area_asked_for(c);
    reply->revision = revision_in_use(c);
    WRITE_AREA(reply, area);
    size_t distances_size = request->distances ? area_cells(area) * sizeof(float) : 0;
    const nav_field *field = ((field_use *)c->state)->version;
    bool has_shut_steps = request->shut_steps && nav_field_has_shut_steps(field);
    bool has_aims = request->aims && nav_field_definition(field)->any_angle;
    if (has_aims) reply->corner_clearance = nav_field_corner_clearance(field);
    if (!area_cells(area))
        add_links(c);
    else if (allocate_bytes(c, area_cells(area), &reply->directions) &&
             allocate_bytes(c, distances_size, &reply->distances) &&
             allocate_bytes(c, has_aims ? area_cells(area) * 2 * sizeof(float) : 0, &reply->aims) &&
             allocate_bytes(c, has_shut_steps ? area_cells(area) : 0, &reply->shut_steps))
        call_work(c, 0, copy_band, add_links);
}

void get_field(call *c) {
    const Navd__V1__GetFieldRequest *request = c->request;
    with_field(c, request->field, request->allow_stale, copy_field);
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
    reply->revision = revision_in_use(c);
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
