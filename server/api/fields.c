// Flow fields. A reader pins its revision of the grid, then queues on the field; whoever is first
// and finds it out of date updates it for all who follow.
#include <stdlib.h>

#include "api/handlers.h"

// Rough costs in the units of a budget.
enum { CELL_COST = 2, SAMPLE_COST = 20 };

typedef struct field_use {
    hosted_field *hosted;
    const nav_field *version; // for the call's revision
    call_stage *then;
    size_t done; // rows or points
} field_use;

static void end_use(call *c) {
    field_use *use = c->state;
    world *w = &c->service->world;
    if (use->hosted && use->hosted->built == use->version)
        nav_field_release(use->version);
    else
        world_discard_field(w, use->version);
    if (use->hosted) world_release_field(w, use->hosted);
}

static void take_version(task *t, nav_search *search) {
    ((field_use *)t->call->state)->version = nav_field_result(search);
}

static void describe_field(const call *c, char *name, const nav_field *field,
                           Navd__V1__Field *out) {
    out->name = name;
    out->revision = revision_of(c->grid);
    out->goal_count = (uint32_t)nav_field_definition(field)->goal_count;
}

// PutField

static nav_result begin_build(task *t, nav_search *search) {
    const Navd__V1__PutFieldRequest *request = t->call->request;
    nav_goal *goals = task_allocate(t, request->n_goals, sizeof *goals);
    if (!goals) return NAV_NO_MEMORY;
    for (size_t i = 0; i < request->n_goals; i++) {
        goals[i].influence = request->goals[i]->influence;
        if (read_place("at", request->goals[i]->at, &goals[i].at, &t->error)) continue;
        failure_prefix(&t->error, "goals[%zu].", i);
        return NAV_INVALID;
    }
    nav_field_def def = {.goals = goals, .goal_count = request->n_goals};
    return nav_field_begin(search, t->call->grid, &def);
}

static void install_field(call *c) {
    char *name = ((Navd__V1__PutFieldRequest *)c->request)->field;
    const nav_field *built = ((field_use *)c->state)->version;
    if (!world_put_field(&c->service->world, c->slot, name, built)) fail_memory(&c->error);
    describe_field(c, name, built, c->reply);
}

void put_field(call *c) {
    static const core_task build = {begin_build, take_version};
    const char *name = ((Navd__V1__PutFieldRequest *)c->request)->field;
    size_t count = c->slot->fields.count + !world_find_field(c->slot, name);
    if (check_name("field", name, &c->error) &&
        check_limit("fields", count, c->service->settings->max_fields, "--max-fields", &c->error) &&
        call_state(c, sizeof(field_use), end_use))
        call_core(c, 0, &build, install_field);
}

// Getting a field's version for the call's revision

static nav_result begin_update(task *t, nav_search *search) {
    // Only the call whose turn it is changes `built`.
    const field_use *use = t->call->state;
    return nav_field_update_begin(search, t->call->grid, use->hosted->built);
}

static void proceed(call *c) {
    call_leave(c);
    ((field_use *)c->state)->then(c);
}

static void publish_update(call *c) {
    field_use *use = c->state;
    world_discard_field(&c->service->world, use->hosted->built);
    use->hosted->built = nav_field_retain(use->version);
    proceed(c);
}

static void update_if_stale(call *c) {
    static const core_task update = {begin_update, take_version};
    field_use *use = c->state;
    if (revision_of(nav_field_grid(use->hosted->built)) != revision_of(c->grid)) {
        call_core(c, 0, &update, publish_update);
        return;
    }
    use->version = nav_field_retain(use->hosted->built);
    proceed(c);
}

static void with_field(call *c, const char *name, call_stage *then) {
    if (!check_name("field", name, &c->error)) return;
    hosted_field *hosted = world_find_field(c->slot, name);
    if (!hosted) {
        fail(&c->error, CODE_NOT_FOUND, "the grid \"%s\" has no field named \"%s\"", c->slot->name,
             name);
        return;
    }
    field_use *use = call_state(c, sizeof *use, end_use);
    if (!use) return;
    *use = (field_use){.hosted = hosted, .then = then};
    hosted->users++;
    call_wait(c, &hosted->queue, update_if_stale);
}

// GetField

static bool copy_band(task *t, int64_t budget) {
    field_use *use = t->call->state;
    Navd__V1__GetFieldResponse *reply = t->call->reply;
    size_t rows = (size_t)budget / CELL_COST / reply->cols + 1, first = use->done * reply->cols;
    if (rows > reply->rows - use->done) rows = reply->rows - use->done;
    nav_rect band = {reply->col, reply->row + (int32_t)use->done, (int32_t)reply->cols,
                     (int32_t)rows};
    float *distances = reply->distances.len ? (float *)reply->distances.data + first : NULL;
    nav_field_read(use->version, band, reply->directions.data + first, distances);
    use->done += rows;
    return use->done == reply->rows;
}

static bool allocate_bytes(call *c, size_t size, ProtobufCBinaryData *bytes) {
    *bytes = (ProtobufCBinaryData){size, arena_allocate(&c->arena, size)};
    return bytes->data || fail_memory(&c->error);
}

static void copy_field(call *c) {
    const Navd__V1__GetFieldRequest *request = c->request;
    Navd__V1__GetFieldResponse *reply = c->reply;
    nav_rect area = grid_area(c->grid);
    reply->revision = revision_of(c->grid);
    WRITE_AREA(reply, area);
    size_t distances_size = request->distances ? area_cells(area) * sizeof(float) : 0;
    if (allocate_bytes(c, area_cells(area), &reply->directions) &&
        allocate_bytes(c, distances_size, &reply->distances))
        call_work(c, 0, copy_band, NULL);
}

void get_field(call *c) {
    with_field(c, ((Navd__V1__GetFieldRequest *)c->request)->field, copy_field);
}

// SampleField

static bool sample_some(task *t, int64_t budget) {
    field_use *use = t->call->state;
    const double *points = ((Navd__V1__SampleFieldRequest *)t->call->request)->points;
    Navd__V1__SampleFieldResponse *reply = t->call->reply;
    for (; use->done < reply->n_distances && budget > 0; use->done++, budget -= SAMPLE_COST) {
        size_t i = use->done;
        nav_sample sample =
            nav_field_sample(use->version, (nav_point){points[2 * i], points[2 * i + 1]}, false);
        reply->directions[2 * i] = sample.direction.x;
        reply->directions[2 * i + 1] = sample.direction.y;
        reply->distances[i] = sample.distance;
    }
    return use->done == reply->n_distances;
}

static void sample_points(call *c) {
    Navd__V1__SampleFieldResponse *reply = c->reply;
    reply->revision = revision_of(c->grid);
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
                    &c->error))
        with_field(c, request->field, sample_points);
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
        describe_field(c, name, CONTAINER_OF(item, hosted_field, item)->built,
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
    hosted_field *field = world_find_field(c->slot, name);
    ((Navd__V1__DeleteResponse *)c->reply)->deleted = field != NULL;
    if (field) world_remove_field(&c->service->world, c->slot, field);
}
